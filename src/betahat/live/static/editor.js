// The text area, with a number and a mark beside each line.
import { byId, element } from "./dom.js";
import { ATTENTION, GLYPHS } from "./typeset.js";

const MOST_LINES = 5000; // Beyond these, it is a plain text area.
const MOST_LETTERS = 400_000;
const GRAVITY = [...ATTENTION, "tested", "proved", "given"];
export const source = byId("source");
const gutter = byId("lines");
let lines = [];

// Only the lines between the unchanged start and end are made anew.
function mirror() {
  let now = source.value.length > MOST_LETTERS ? [] : source.value.split("\n");
  if (now.length > MOST_LINES) now = [];
  const shared = Math.min(now.length, lines.length);
  let [start, end] = [0, 0];
  while (start < shared && now[start] === lines[start]) start++;
  while (end < shared - start && now.at(-1 - end) === lines.at(-1 - end)) end++;
  const nodes = [...gutter.children];
  const fresh = now.slice(start, now.length - end).map((line) => element("div", {}, line));
  if (fresh.length === 1 && lines.length === now.length) nodes[start].textContent = now[start];
  else {
    for (const node of nodes.slice(start, lines.length - end)) node.remove();
    end ? nodes.at(-end).before(...fresh) : gutter.append(...fresh);
  }
  lines = now;
  if (now.length) source.scrollTop = 0;
}
source.addEventListener("input", mirror);

export function setText(text) {
  const caret = source.selectionStart;
  Object.assign(source, { value: text, readOnly: false, selectionStart: caret, selectionEnd: caret });
  mirror();
}

export function markLines(steps) {
  const statuses = new Map();
  for (const { line, status, file } of steps) {
    const known = GRAVITY.indexOf(statuses.get(line));
    if (!file && (known < 0 || GRAVITY.indexOf(status) < known)) statuses.set(line, status);
  }
  [...gutter.children].forEach((node, number) => {
    const status = statuses.get(number + 1) ?? "";
    if (node.className === status) return;
    node.className = status;
    status ? (node.dataset.mark = GLYPHS[status]) : delete node.dataset.mark;
  });
}

export function selectLine(line, scroll) {
  gutter.querySelector(".selected")?.classList.remove("selected");
  const node = gutter.children[line - 1];
  node?.classList.add("selected");
  if (scroll && matchMedia("(min-width: 50rem)").matches) node?.scrollIntoView({ block: "nearest" });
}

export function goTo([start, end]) {
  source.focus({ preventScroll: true });
  source.setSelectionRange(start, end);
  gutter.children[source.value.slice(0, start).split("\n").length - 1]?.scrollIntoView({ block: "nearest" });
}

// As if it were typed, so that Ctrl+Z takes it back.
export function type(range, text) {
  goTo(range);
  document.execCommand(text ? "insertText" : "delete", false, text);
}
