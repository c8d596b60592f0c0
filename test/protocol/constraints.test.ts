import { expect, test } from "vitest";
import { admits, constraintsIn } from "../../src/provider/routing/constraints.ts";

test("constraints mean what they mean to Terraform", () => {
  const met = ["~> 4.0", "~>4.74.0", ">= 3.0, < 5.0", "> 4", "4.74", "= 4.74.0", "!= 4.73.0"];
  const unmet = ["~> 3.0", "~> 5.0", "~> 4.10.0", ">= 3, < 4", "<= 4", "4", ">= 4.80", "!= 4.74"];
  expect([...met, ...unmet].filter((constraint) => admits(constraint, "4.74.0"))).toEqual(met);
});

test("only azurerm's constraints are found, under any name and in either syntax", () => {
  const native = `terraform {\r
    required_providers {\r
      random = { source = "hashicorp/random", version = "1" }\r
      # azurerm = { version = "2" }\r
      arm = {\r
        version = "3" // not }\r
        source  = "HashiCorp/azurerm"\r
      }\r
      azurerm = "4"\r
    }\r
  }\r
  locals { azurerm = "no" }`;
  const json = JSON.stringify({ terraform: { required_providers: { azurerm: { version: "5" } } } });
  expect(constraintsIn(`${native}\n${json}`)).toEqual(["3", "4", "5"]);
});
