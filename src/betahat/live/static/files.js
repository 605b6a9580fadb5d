// The open text: opening, saving, and following the served file. A text that another replaces stays among the drafts.
import { ask, button, byId, element, notice } from "./dom.js";
import { discard, drafts, keep, newId, remember, remembered, useDrafts } from "./drafts.js";
import { setText, source } from "./editor.js";

const FILE = "file"; // The id of the served file's draft.
const POLL = 1500;
let start, onChange, draft, disk;
let turn = Promise.resolve(); // Reads and writes of the file go one at a time.

export const current = () => ({ text: draft.text, name: draft.name, file: draft.id === FILE });
const inTurn = (job) => (turn = turn.then(job).catch(failed));

export function failed(error) {
  const advice = "Your text is kept in this browser. Start betahat again and open the address that it prints.";
  if (error.stopped) notice("server", `betahat has stopped. ${advice}`, button("Download the text", download));
  else notice("file", error.message, button("Dismiss", () => notice("file")));
}

function label() {
  const isSaved = draft.id === FILE ? disk.stamp && draft.text === disk.text : !draft.typed;
  byId("name").textContent = draft.name;
  byId("saved").textContent = isSaved ? "" : draft.id === FILE ? "not saved" : "kept in this browser";
  document.title = `${draft.name} – betahat`;
}

function show(next) {
  if (draft && draft.id !== next.id && !draft.typed) discard(draft.id);
  draft = next;
  setText(draft.text);
  draft.text = source.value;
  remember(draft.id);
  notice("disk");
  label();
  onChange();
  if (draft.id === FILE) reconcile();
}

function open(name, text) {
  show({ id: newId(), name, text });
  keep(draft);
}

const setAside = (text) => text && keep({ id: newId(), name: start.file, text, typed: true });
const onDisk = () => ({ id: FILE, name: start.file, ...disk });
const fileDraft = () => drafts().find(({ id }) => id === FILE) ?? onDisk();

function takeDisk() {
  if (draft.typed) setAside(draft.text);
  discard(FILE);
  show(onDisk());
}

function rebase() {
  keep(Object.assign(draft, { stamp: disk.stamp, unsaved: draft.text !== disk.text }));
  notice("disk");
  label();
}

// The file on disk may no longer be the one that the draft was edited from.
function reconcile() {
  if (draft.stamp === disk.stamp) return;
  if (!disk.stamp || draft.text === disk.text) return rebase();
  if (!draft.unsaved) return takeDisk();
  const mine = button("Keep my text", () => (setAside(disk.text), rebase()));
  const said = `${start.file} has changed on disk. Whichever you choose, the other version stays under Open.`;
  notice("disk", said, mine, button("Load the file", takeDisk));
}

async function poll() {
  disk = (await ask(`file?stamp=${disk.stamp}`)) ?? disk;
  notice("server");
  if (draft.id === FILE) reconcile();
}

function download() {
  const href = URL.createObjectURL(new Blob([draft.text]));
  element("a", { href, download: draft.name }).click();
  URL.revokeObjectURL(href);
}

async function save() {
  if (draft.id !== FILE) return download();
  await poll();
  const saving = draft;
  const { text, stamp } = saving;
  if (saving.id !== FILE || stamp !== disk.stamp) return;
  disk = { text, stamp: await ask("file", { text, stamp }) };
  keep(Object.assign(saving, { stamp: disk.stamp, unsaved: saving.text !== text }));
  notice("file");
  label();
}

async function chosen(file) {
  if (file.size > start.limit) throw new Error(`${file.name} is larger than the limit of ${start.limit / 1e6} MB.`);
  if (/\.(docx?|typ|ipynb|pdf|html?)$/i.test(file.name)) throw new Error("This page opens LaTeX, Markdown and plain text.");
  const [bytes, refusal] = [await file.arrayBuffer(), `${file.name} is not a text file in UTF-8; save it as UTF-8.`];
  const text = new TextDecoder().decode(bytes);
  if (/[\0\ufffd]/.test(text)) throw new Error(refusal);
  open(file.name, text);
}

function offer() {
  const choice = (label, act, ...rest) =>
    element("li", {}, button(label, () => (byId("opening").close(), act()), "plain"), ...rest);
  const kept = (own) => {
    const about = `${new Date(own.time).toLocaleString()} · ${own.text.trim().slice(0, 80)}`;
    const drop = button("Discard", () => confirm(`Discard this draft of ${own.name}?`) && (discard(own.id), offer()), "plain");
    return choice(own.name, () => show(own), element("span", { className: "quiet grow" }, about), drop);
  };
  const others = drafts().filter(({ id, typed }) => typed && ![FILE, draft.id].includes(id)).map(kept);
  if (start.file && draft.id !== FILE) others.unshift(choice(`Back to ${start.file}`, () => show(fileDraft())));
  const list = [element("h3", {}, "Your texts"), element("ul", { className: "choices" }, ...others)];
  byId("drafts").replaceChildren(...(others.length ? list : []));
  byId("examples").replaceChildren(...start.examples.map((own) => choice(own.title, () => open(own.name, own.text))));
  byId("opening").showModal();
}

function wire() {
  source.addEventListener("input", () => {
    keep(Object.assign(draft, { text: source.value, typed: true, unsaved: source.value !== disk?.text }));
    label();
    onChange();
  });
  byId("open").onclick = offer;
  byId("save").onclick = () => inTurn(save);
  byId("blank").onclick = () => (byId("opening").close(), open("untitled.txt", ""));
  byId("choose").onclick = () => byId("chooser").click();
  byId("chooser").onchange = async ({ target }) => {
    byId("opening").close();
    await chosen(target.files[0]).catch(failed);
    target.value = "";
  };
  addEventListener("keydown", (event) => {
    const pressed = (event.ctrlKey || event.metaKey) && byId({ s: "save", o: "open" }[event.key]);
    if (pressed) event.preventDefault(), pressed.click();
  });
}

// `changed` is called whenever the open text is another.
export async function useFiles(opening, changed) {
  [start, onChange] = [opening, changed];
  const follow = (other) => inTurn(async () => (start.file && (await poll()), other.id === draft.id && show(other)));
  useDrafts(start.place ?? location.pathname.replace(/index\.html$/, ""), (other) => {
    if (other.id !== draft?.id) return;
    other.stamp === draft.stamp ? show(other) : follow(other);
  });
  disk = start.file && (await ask("file"));
  const last = drafts().find(({ id }) => id === remembered()) ?? (start.file ? fileDraft() : drafts()[0]);
  last ? show(last) : open(start.examples[0].name, start.examples[0].text);
  wire();
  const watch = () => setTimeout(() => inTurn(poll).then(watch), POLL);
  if (start.file) watch();
}
