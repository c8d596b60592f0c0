import { WriteQueue } from "../azure/documents/write-queue.ts";
import { DATA_SOURCES, RESOURCES } from "../resources/families.ts";
import { Catalog } from "./lifecycle/catalog.ts";
import { Ledger } from "./lifecycle/ledger.ts";
import { openSession } from "./lifecycle/session.ts";
import type { NativeOptions, NativeProvider } from "./native.ts";

export { ownSchemas } from "./lifecycle/catalog.ts";

export function createNativeProvider({ run, major, served }: NativeOptions): NativeProvider {
  const catalog = new Catalog(major, served);
  const process = { run, catalog, ledger: new Ledger(run, catalog), queue: new WriteQueue() };
  return {
    hasResource: (type) => RESOURCES.has(type),
    hasDataSource: (type) => DATA_SOURCES.has(type),
    openSession: () => openSession(process),
  };
}
