import { toBinary } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import * as pb from "./generated/plugin_pb.ts";
import { isError } from "./messages.ts";

const SERVICE = "/tfplugin5.Provider/";

/** Every method of the provider service, with the field in which its response carries diagnostics. */
const DIAGNOSTICS_FIELD = {
  GetMetadata: 2,
  GetSchema: 4,
  GetResourceIdentitySchemas: 2,
  GetFunctions: 2,
  PrepareProviderConfig: 2,
  Configure: 1,
  Stop: undefined,
  ValidateResourceTypeConfig: 1,
  UpgradeResourceState: 2,
  UpgradeResourceIdentity: 2,
  ReadResource: 2,
  PlanResourceChange: 4,
  ApplyResourceChange: 3,
  ImportResourceState: 2,
  MoveResourceState: 2,
  GenerateResourceConfig: 2,
  ValidateDataSourceConfig: 1,
  ReadDataSource: 2,
  ValidateEphemeralResourceConfig: 1,
  OpenEphemeralResource: 1,
  RenewEphemeralResource: 1,
  CloseEphemeralResource: 1,
  ValidateListResourceConfig: 1,
  ListResource: 4,
  CallFunction: undefined,
  ValidateActionConfig: 1,
  PlanAction: 1,
  InvokeAction: undefined,
} as const;

export type Method = keyof typeof DIAGNOSTICS_FIELD;

export function methodPath(method: Method): string {
  return SERVICE + method;
}

export function methodAt(path: string): Method | undefined {
  const name = path.slice(SERVICE.length);
  return path.startsWith(SERVICE) && Object.hasOwn(DIAGNOSTICS_FIELD, name) ? (name as Method) : undefined;
}

/** Adds diagnostics to a response without decoding it: two protobuf messages, joined, are their merge. */
export function withDiagnostics(method: Method, response: Uint8Array, diagnostics: pb.Diagnostic[]): Uint8Array {
  const number = DIAGNOSTICS_FIELD[method];
  if (number === undefined || diagnostics.length === 0) return response;
  return Buffer.concat([response, ...diagnostics.map((each) => field(number, toBinary(pb.DiagnosticSchema, each)))]);
}

/** A response that holds nothing but what went wrong. */
export function errorResponse(method: Method, diagnostics: pb.Diagnostic[]): Uint8Array {
  const errors = diagnostics.filter(isError).map(({ summary, detail }) => `${summary}: ${detail}`);
  const asText = field(1, Buffer.from(errors.join("\n")));
  if (method === "Stop") return asText;
  if (method === "CallFunction") return field(2, asText);
  // The event "completed", which has the shape of a validation's response.
  if (method === "InvokeAction") return field(2, errorResponse("ValidateActionConfig", diagnostics));
  return withDiagnostics(method, new Uint8Array(), diagnostics);
}

function field(number: number, bytes: Uint8Array): Uint8Array {
  return new BinaryWriter().tag(number, WireType.LengthDelimited).bytes(bytes).finish();
}
