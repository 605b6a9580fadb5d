// Texts kept in the browser's storage, each under its own key. Nothing that was typed is dropped unasked.
// A draft has an id, a name, a text, a time, and `typed` once it is edited. That of the served file has its `stamp`.
import { notice } from "./dom.js";

let prefix = "";
const unkept = new Map(); // What the storage refused, by id.

export const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`;

// `onChange` gets each draft that another tab writes.
export function useDrafts(place, onChange) {
  prefix = `betahat ${place} `;
  addEventListener("storage", ({ key, newValue }) => key?.startsWith(prefix) && newValue && onChange(JSON.parse(newValue)));
  addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());
}

// A browser may refuse storage altogether.
function attempt(action) {
  try {
    return action() ?? true;
  } catch {
    return false;
  }
}

export function keep(draft) {
  draft.time = Date.now();
  if (attempt(() => localStorage.setItem(prefix + draft.id, JSON.stringify(draft)))) unkept.delete(draft.id);
  else unkept.set(draft.id, draft);
  notice("storage", unkept.size && "This browser has no room to keep the text. Save it before you leave the page.");
}

export function discard(id) {
  unkept.delete(id);
  attempt(() => localStorage.removeItem(prefix + id));
}

// The newest first.
export function drafts() {
  const stored = attempt(() => Object.entries(localStorage).filter(([key]) => key.startsWith(prefix))) || [];
  const all = stored.map(([, value]) => JSON.parse(value)).filter(({ id }) => !unkept.has(id));
  return [...all, ...unkept.values()].sort((one, other) => other.time - one.time);
}

export const remember = (id) => attempt(() => sessionStorage.setItem(prefix, id));
export const remembered = () => attempt(() => sessionStorage.getItem(prefix));
