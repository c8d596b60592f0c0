/** Go's names for this machine, which Terraform and the makers' releases use. */
const OS = process.platform === "win32" ? "windows" : process.platform;
const ARCH = process.arch === "x64" ? "amd64" : process.arch;
export const PLATFORM = `${OS}_${ARCH}`;
const EXE = process.platform === "win32" ? ".exe" : "";

/** A program that the tests or the demo need, at the version that we test with. */
export interface Tool {
  name: string;
  version: string;
  condaPackage: string;
  /** The executable's file name starts with this. */
  executable: string;
  /** Where copies of the executable go, inside the tool's own folder. */
  paths: [string, ...string[]];
  release: { url: string; file: string; checksums: string };
}

function program(name: string, version: string, condaPackage: string, release: Tool["release"]): Tool {
  return { name, version, condaPackage, executable: name, paths: [name + EXE], release };
}

function zipRelease(url: string, name: string, version: string): Tool["release"] {
  return { url, file: `${name}_${version}_${PLATFORM}.zip`, checksums: `${name}_${version}_SHA256SUMS` };
}

function hashicorpRelease(name: string, version: string): Tool["release"] {
  return zipRelease(`https://releases.hashicorp.com/${name}/${version}`, name, version);
}

export const TERRAFORM: Tool = program("terraform", "1.15.5", "terraform", hashicorpRelease("terraform", "1.15.5"));

export const TOFU: Tool = program(
  "tofu",
  "1.11.5",
  "opentofu",
  zipRelease("https://github.com/opentofu/opentofu/releases/download/v1.11.5", "tofu", "1.11.5"),
);

export const TERRAGRUNT: Tool = program("terragrunt", "1.0.6", "terragrunt", {
  url: "https://github.com/gruntwork-io/terragrunt/releases/download/v1.0.6",
  file: `terragrunt_${PLATFORM}${EXE}`,
  checksums: "SHA256SUMS",
});

export const OFFICIAL_VERSION = "4.74.0";

/** The official provider. Its folder is a filesystem mirror for both CLIs. */
export function officialProvider(version: string = OFFICIAL_VERSION): Tool {
  const executable = "terraform-provider-azurerm";
  const path = (host: string): string =>
    `${host}/hashicorp/azurerm/${version}/${PLATFORM}/${executable}_v${version}${EXE}`;
  return {
    name: "azurerm",
    version,
    condaPackage: executable,
    executable,
    paths: [path("registry.terraform.io"), path("registry.opentofu.org")],
    release: hashicorpRelease(executable, version),
  };
}
