// Stand-ins on loopback for the services that the server calls: a push service, and speech engines.
import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export async function loopback(answer: (request: IncomingMessage, body: Buffer, response: ServerResponse) => unknown) {
  const server = createServer((request, response) =>
    buffer(request).then(
      (body) => answer(request, body, response),
      () => response.destroy(),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function formOf(request: IncomingMessage, body: Buffer) {
  return new Response(body, { headers: { "Content-Type": request.headers["content-type"] ?? "" } }).formData();
}

/** A device and its push service. It decrypts what it is sent as RFC 8291 says. */
export async function pushDevice() {
  const [ecdh, auth] = [createECDH("prime256v1"), randomBytes(16)];
  const p256dh = ecdh.generateKeys();
  const decrypt = (body: Buffer) => {
    const [salt, sender, sealed] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), p256dh, sender]);
    const secret = Buffer.from(hkdfSync("sha256", ecdh.computeSecret(sender), auth, info, 32));
    const derive = (what: string, size: number) =>
      Buffer.from(hkdfSync("sha256", secret, salt, `Content-Encoding: ${what}\0`, size));
    const cipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
    const padded = Buffer.concat([
      cipher.setAuthTag(sealed.subarray(-16)).update(sealed.subarray(0, -16)),
      cipher.final(),
    ]);
    return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
  };
  const device = {
    status: 201,
    refused: 0,
    authorization: "",
    got: [] as { title: string; body: string; path: string }[],
  };
  const url = await loopback(({ headers }, body, response) => {
    device.authorization = headers.authorization ?? "";
    if (device.status === 201) device.got.push(decrypt(body));
    else device.refused++;
    response.writeHead(device.status).end();
  });
  const keys = { p256dh: p256dh.toString("base64url"), auth: auth.toString("base64url") };
  return Object.assign(device, { subscription: { endpoint: `${url}/device`, keys } });
}
