// A worker that loads Python and betahat, and then makes one attempt at each request that it is sent.
import createPyodideModule from "../runtime/pyodide.asm.js";
import { loadPyodide } from "../runtime/pyodide.js";

const indexURL = new URL("../runtime/", import.meta.url).href;
const plainFetch = fetch;
let attempt;
let loaded = 0;

// Every download counts towards the progress. Not every web host knows the type of WebAssembly.
self.fetch = async (address, options) => {
  const response = await plainFetch(address, options);
  if (!response.ok) postMessage({ failure: `${address} could not be loaded (${response.status})` });
  const transform = (chunk, onward) => (postMessage({ loaded: (loaded += chunk.length) }), onward.enqueue(chunk));
  const headers = String(address).endsWith(".wasm") ? { "content-type": "application/wasm" } : {};
  return new Response(response.body.pipeThrough(new TransformStream({ transform })), { headers });
};

async function load({ root, archives }) {
  const downloads = archives.map(async (name) => (await fetch(indexURL + name)).arrayBuffer());
  const [python, ...contents] = await Promise.all([loadPyodide({ indexURL, createPyodideModule }), ...downloads]);
  for (const content of contents) python.unpackArchive(content, "zip", { extractDir: root });
  python.pyimport("sys").path.append(root);
  attempt = python.pyimport("betahat.live.in_browser").attempt;
  return true;
}

onmessage = async ({ data: { runtime, request, seconds } }) => {
  try {
    postMessage({ reply: runtime ? await load(runtime) : attempt(request, seconds, (place) => postMessage({ place })) });
  } catch (error) {
    postMessage({ failure: error.message.trim().split("\n").at(-1) });
  }
};
