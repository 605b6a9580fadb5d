// Checking as one types. A view is acted on only while the source is the very text that it was made from.
import { ask, byId, element, notice } from "./dom.js";
import { goTo, markLines, selectLine, source, type } from "./editor.js";
import { current, failed, useFiles } from "./files.js";
import { showMarks, showSheet } from "./problems.js";
import { showTable } from "./table.js";
import { ATTENTION, Typeset, badge, detailsOf } from "./typeset.js";

const PAUSE = 120; // Milliseconds without a key, before a check.
const start = await ask("start.json");
const answer = start.runtime ? (await import("./in-browser.js")).checker(start) : (request) => ask("check", request);
const typeset = new Typeset(byId("typeset"), (number) => select(number, true));
let view = { steps: [], blocks: [] };
let [asked, selected, timer] = [null, -1, 0];
let visited = -1; // The step from which F8 goes on.

const isCurrent = () => view.request === asked;
const needsAttention = (step) => ATTENTION.includes(step.status);

async function declare(declaration) {
  if (!isCurrent()) return;
  const request = asked;
  const made = await answer({ ...request, declare: declaration }).catch(failed);
  notice("declaration", made?.error);
  if (!made?.edit || request !== asked) return;
  type(made.edit.range, made.edit.text);
  if (made.blank) goTo(made.blank);
}

function overview() {
  const said = ({ text, stated }) => element("li", {}, text, !stated && element("span", { className: "quiet" }, " (a default)"));
  const hint = view.steps.length ? "Pick a marked sign to see how its step was read." : "No equation has been found yet.";
  const assumes = view.assumes.length ? ["The accepted steps rest on:", element("ul", {}, ...view.assumes.map(said))] : [];
  return [element("p", { className: "quiet" }, hint), ...assumes];
}

function select(number, scroll) {
  const step = view.steps[(selected = number)];
  const mark = typeset.select(number);
  if (scroll) visited = number;
  if (scroll) mark?.scrollIntoView({ block: "nearest" });
  selectLine(step && !step.file ? step.line : 0, scroll);
  byId("step").replaceChildren(...(step ? detailsOf(step, (fix) => declare(fix.declare)) : overview()));
}

const holds = (range, at) => range && range[0] <= at && at <= range[1];
const stepAt = (at) => view.steps.findLastIndex(({ sign, range }) => holds([sign[0], range[1]], at));

function followCaret() {
  if (!isCurrent() || document.activeElement !== source) return;
  const number = stepAt(source.selectionStart);
  if (number >= 0 && number !== selected) select((visited = number), false);
  if (matchMedia("(min-width: 50rem)").matches) typeset.reveal(view.blocks.find(({ range }) => holds(range, source.selectionStart)));
}

async function check(request) {
  const known = new Map([...view.blocks, ...view.steps].map((part) => [part.key, part]));
  let found = null;
  // Another tab's check may take the place of this one.
  while (!found && request === asked) found = await answer({ ...request, have: [...known.keys()] });
  if (request !== asked) return;
  for (const kind of ["blocks", "steps"]) found[kind] = found[kind].map((part) => ({ ...known.get(part.key), ...part }));
  notice("server");
  if (!(await typeset.show(found.blocks, found.steps, () => request === asked))) return;
  view = { ...found, request };
  document.body.classList.remove("stale");
  notice("error", view.error);
  notice("declaration");
  byId("verdict").replaceChildren(...(view.steps.length ? [badge(view.verdict), element("span", { className: "quiet" }, view.tally)] : []));
  byId("next").disabled = !view.steps.some(needsAttention);
  markLines(view.steps);
  showTable(view.table, declare);
  showMarks(view.assignment);
  visited = -1;
  select(view.steps.findIndex(needsAttention), false);
  followCaret();
}

function changed() {
  const request = (asked = current());
  document.body.classList.add("stale");
  clearTimeout(timer);
  if (request.text.length > start.limit) notice("error", `The text is larger than the limit of ${start.limit / 1e6} MB.`);
  else timer = setTimeout(() => check(request).catch(failed), PAUSE);
}

function next(backwards) {
  const numbers = view.steps.flatMap((step, number) => (needsAttention(step) ? [number] : []));
  const number = backwards ? (numbers.findLast((own) => own < visited) ?? numbers.at(-1)) : (numbers.find((own) => own > visited) ?? numbers[0]);
  if (number === undefined) return;
  if (isCurrent()) source.selectionStart = source.selectionEnd = view.steps[number].sign[0];
  select(number, true);
}

document.addEventListener("selectionchange", followCaret);
addEventListener("keydown", (event) => event.key === "F8" && (event.preventDefault(), next(event.shiftKey)));
byId("next").onclick = () => next(false);
byId("help").onclick = () => byId("helping").showModal();
for (const [status, meaning] of Object.entries(start.legend)) byId("legend").append(element("dt", {}, badge(status)), element("dd", {}, meaning));
if (start.sheet) showSheet(start.sheet);
await useFiles(start, changed).catch(failed);
