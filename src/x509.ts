// The library needs this polyfill to have run. Only imports of one module keep their order in a split bundle.
import "reflect-metadata";

export * from "@peculiar/x509";
