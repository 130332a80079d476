// Files from a server.

function failure(status: number): Error {
  return new Error(`the server answered ${status}`);
}

/** The bytes at an address, and where that has led after any redirects. */
export async function download(url: URL): Promise<{ bytes: ArrayBuffer; address: URL }> {
  const response = await fetch(url);
  if (!response.ok) throw failure(response.status);
  // As many do for an address that they do not know.
  if (response.headers.get("Content-Type")?.startsWith("text/html")) throw new Error("the server sent a web page");
  return { bytes: await response.arrayBuffer(), address: new URL(response.url || url) };
}

/** The same bytes without a promise. The thread waits for them. */
export function downloadNow(url: URL): Uint8Array<ArrayBuffer> {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  // A page's own thread may wait only for text. In this encoding, the low byte of each letter is one of the file.
  const isText = "document" in globalThis;
  if (isText) request.overrideMimeType("text/plain; charset=x-user-defined");
  else request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw failure(request.status);
  const { response } = request;
  return isText ? new Uint8Array(response.length).map((_, at) => response.charCodeAt(at)) : new Uint8Array(response);
}

/** The path of an address as a file has it. A percent sign that starts no escape stands for itself. */
export function pathOf(address: URL): string {
  return new URLSearchParams(`path=${address.pathname.replace(/[&+]/g, encodeURIComponent)}`).get("path") ?? "";
}
