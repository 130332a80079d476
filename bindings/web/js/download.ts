// Files from a server.

function failure(status: number): Error {
  return new Error(`the server answered ${status}`);
}

/** The bytes at an address, and where that has led after any redirects. */
export async function download(url: URL): Promise<{ bytes: ArrayBuffer; address: URL }> {
  const response = await fetch(url);
  if (!response.ok) throw failure(response.status);
  return { bytes: await response.arrayBuffer(), address: new URL(response.url || url) };
}

/** The same bytes without a promise. It waits, which only a worker may. */
export function downloadNow(url: URL): ArrayBuffer {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw failure(request.status);
  return request.response;
}
