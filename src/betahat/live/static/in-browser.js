// The checker in a worker of this browser, in place of the server. It answers as `live.worker` does.
import { byId } from "./dom.js";

const FIRST_SLICE = 0.5; // Seconds. Each further attempt has twice as long, in case the last could keep nothing.
const LIMIT = 60; // For one attempt.
const GRACE = 10; // For an unwanted check to come to its next formula.

const megabytes = (bytes) => Math.round(bytes / 1e6);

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
  const exchange = (message) =>
    new Promise((resolve, reject) => {
      const giveUpIn = (seconds) => message.request && setTimeout(resolve, seconds * 1000);
      giveUpIn(LIMIT);
      hurry = () => giveUpIn(GRACE);
      worker.onerror = () => reject(new Error("betahat could not be loaded. Check the connection, and reload the page."));
      worker.onmessage = ({ data }) => {
        const share = data.loaded / runtime.bytes;
        const said = `Loading betahat: ${megabytes(data.loaded)} of ${megabytes(runtime.bytes)} MB. You can type already.`;
        if (share) progress(share < 1 ? said : "Starting Python…", share);
        if (data.place) place = JSON.parse(data.place);
        if (data.failure) reject(new Error(`betahat failed in this browser: ${data.failure}`));
        if ("reply" in data) resolve(data.reply);
      };
      worker.postMessage(message);
    });

  function start() {
    worker?.terminate();
    worker = new Worker(new URL("python.js", import.meta.url), { type: "module" });
    progress("Loading betahat…", 0);
    ready = exchange({ runtime }).finally(() => progress(""));
    ready.catch(() => {}); // The next request reports it.
  }

  async function answer(request, isWanted) {
    await ready;
    place = null;
    for (let seconds = FIRST_SLICE; isWanted(); seconds *= 2) {
      const reply = await exchange({ request: JSON.stringify({ ...request, ...runtime.fixed }), seconds });
      if (reply) return JSON.parse(reply);
      if (reply === "") continue;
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
