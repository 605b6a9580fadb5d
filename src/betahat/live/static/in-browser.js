// The checker in a worker of this browser, in place of the server. It answers as `live.worker` does.
import { byId } from "./dom.js";

const FIRST_SLICE = 0.5; // Seconds. Each further attempt has twice as long.
const LIMIT = 60;
const GRACE = 10; // For an unwanted check to come to its next formula.

function progress(text, share) {
  const [words, bar] = byId("loading").firstChild.children;
  byId("loading").hidden = !text;
  words.textContent = text;
  share < 1 ? (bar.value = share) : bar.removeAttribute("value");
}

export function checker({ runtime }) {
  let worker, ready, latest, place, hurry;
  let turn = Promise.resolve();

  // Resolves to undefined if it is given up.
  const exchange = (message, seconds) =>
    new Promise((resolve, reject) => {
      const timers = seconds ? [setTimeout(resolve, seconds * 1000)] : [];
      hurry = () => seconds && timers.push(setTimeout(resolve, GRACE * 1000));
      worker.onerror = () => reject(new Error("betahat could not be loaded. Check the connection, and reload the page."));
      worker.onmessage = ({ data }) => {
        const share = data.loaded / runtime.bytes;
        if (share) progress(share < 1 ? `Loading betahat: ${Math.round(data.loaded / 1e6)} of ${Math.round(runtime.bytes / 1e6)} MB. You can type already.` : "Starting Python…", share);
        if (data.place) place = JSON.parse(data.place);
        if (data.failure) reject(new Error(`betahat failed in this browser: ${data.failure}`));
        if ("reply" in data) timers.forEach(clearTimeout), resolve(data.reply);
      };
      worker.postMessage(message);
    });

  function start() {
    worker?.terminate();
    worker = new Worker(new URL("python.js", import.meta.url), { type: "module" });
    progress("Loading betahat…", 0);
    ready = exchange({ runtime }, 0).finally(() => progress(""));
    ready.catch(() => {}); // The next request reports it.
  }

  async function answer(request, isWanted) {
    await ready;
    const end = performance.now() + LIMIT * 1000;
    const left = () => Math.max(end - performance.now(), 1) / 1000;
    place = null;
    for (let seconds = FIRST_SLICE; isWanted(); seconds = Math.min(2 * seconds, GRACE / 2)) {
      const reply = await exchange({ request: JSON.stringify({ ...request, ...runtime.fixed }), seconds }, left());
      if (reply) return JSON.parse(reply);
      if (reply !== undefined) continue;
      start();
      return answer({ ...request, gave_up: `undecided: took too long (over ${LIMIT} s)`, place }, isWanted);
    }
    return null;
  }

  start();
  return (request) => {
    if (!request.declare) (latest = request), hurry();
    const job = turn.then(() => answer(request, () => request.declare || request === latest));
    turn = job.catch(() => {});
    return job;
  };
}
