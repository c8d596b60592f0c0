import { once } from "node:events";
import type { Http2SecureServer, Http2Server } from "node:http2";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type GrpcConnection, serveGrpc } from "../../protocol/grpc-server.ts";
import type { PluginAddress } from "../../protocol/handshake.ts";
import type { OfficialBinary } from "../official/installation.ts";
import { OfficialPool } from "../official/pool.ts";
import { Connection } from "./connection.ts";
import { Provider, type ProviderOptions } from "./provider.ts";
import { createSocketDirectory } from "./socket-directory.ts";

export interface HostOptions extends Omit<ProviderOptions, "openPool"> {
  /** Lets the plugin executable add its own methods. */
  extend?(connection: GrpcConnection): GrpcConnection;
}

export interface Host extends PluginAddress {
  close(): Promise<void>;
}

/** Serves the provider on a server that is not yet listening. Nothing is loaded until Terraform's first call. */
export async function hostProvider(server: Http2Server | Http2SecureServer, options: HostOptions): Promise<Host> {
  const directory = createSocketDirectory();
  let pool: OfficialPool | undefined;
  let provider: Promise<Provider> | undefined;

  function openPool(binary: OfficialBinary): OfficialPool {
    pool = new OfficialPool({ binary, run: options.run, socketDirectory: directory.path });
    return pool;
  }

  const stopServing = serveGrpc(server, () => {
    const connection = new Connection(() => {
      provider ??= Provider.load({ ...options, openPool });
      return provider;
    });
    return options.extend?.(connection) ?? connection;
  });

  async function close(): Promise<void> {
    stopServing();
    await pool?.close();
    // A load that was still checking the binary opens its pool only now.
    await provider?.catch(() => {});
    await pool?.close();
    directory.remove();
  }

  // Node has no Unix sockets on Windows.
  if (process.platform === "win32") {
    await once(server.listen(0, "127.0.0.1"), "listening");
    return { network: "tcp", address: `127.0.0.1:${(server.address() as AddressInfo).port}`, close };
  }
  const address = join(directory.path, "provider");
  await once(server.listen(address), "listening");
  return { network: "unix", address, close };
}
