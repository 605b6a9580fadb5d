// Typeset blocks with a mark on each step, and what there is to say of one step.
import { button, element, fromHtml } from "./dom.js";

// A status is never shown by colour alone.
export const GLYPHS = {
  proved: "✓", tested: "(✓)", wrong: "✗", carried: "↳", given: "•", undecided: "?", unreadable: "!", correct: "✓", incomplete: "?",
};
export const ATTENTION = ["wrong", "unreadable", "undecided", "carried"]; // The gravest first.
const BUSY = 30; // Milliseconds.
const MOVES = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export const badge = (status) =>
  element("span", { className: `status ${status}` }, element("span", { ariaHidden: "true" }, `${GLYPHS[status]} `), status);

function marked(sign) {
  const glyph = GLYPHS[sign.classList[1]];
  if (sign.localName !== "mo") return Object.assign(sign, { textContent: glyph });
  const [over, label] = ["mover", "mtext"].map((tag) => document.createElementNS(sign.namespaceURI, tag));
  over.classList.add(...sign.classList);
  sign.removeAttribute("class");
  sign.replaceWith(over);
  label.append(glyph);
  over.append(sign, label);
  return over;
}

function built(block) {
  const node = fromHtml(block.html).firstElementChild;
  const marks = [];
  for (const sign of node.querySelectorAll(".step")) marks[sign.dataset.step] = marked(sign);
  return { node, marks };
}

// The marks are one stop for Tab, and the arrow keys move among them. `onPick` gets the number of a step.
export class Typeset {
  #blocks = new Map();
  #marks = [];
  #current = null;

  constructor(root, onPick) {
    this.root = root;
    const numberOf = (event) => this.#marks.indexOf(event.target.closest(".step"));
    root.addEventListener("click", (event) => numberOf(event) >= 0 && onPick(numberOf(event)));
    root.addEventListener("keydown", (event) => {
      const number = numberOf(event);
      const next = number + { ...MOVES, Enter: 0, " ": 0 }[event.key];
      if (number < 0 || !this.#marks[next] || event.altKey) return;
      event.preventDefault();
      onPick(next);
      this.#marks[next].focus();
    });
  }

  // Blocks that have not changed keep their elements. Keys are heard while the others are built, and if the text is
  // then no longer wanted, nothing is shown and it resolves to false.
  async show(blocks, steps, isWanted) {
    const now = new Map();
    let pause = performance.now() + BUSY;
    for (const block of blocks) {
      now.set(block.key, this.#blocks.get(block.key) ?? built(block));
      if (performance.now() < pause) continue;
      await new Promise((resume) => setTimeout(resume));
      if (!isWanted()) return false;
      pause = performance.now() + BUSY;
    }
    for (const [key, { node }] of this.#blocks) if (!now.has(key)) node.remove();
    this.#blocks = now;
    this.#marks = [];
    let next = this.root.firstChild;
    for (const block of blocks) {
      const { node, marks } = now.get(block.key);
      if (node === next) next = next.nextSibling;
      else this.root.insertBefore(node, next);
      if (block.steps.length) node.dataset.line = steps[block.steps[0]].line;
      block.steps.forEach((number, place) => {
        const { status, line, read_as, source } = steps[number];
        const ariaLabel = `${status}, line ${line}: ${read_as || source}`;
        this.#marks[number] = Object.assign(marks[place], { role: "button", ariaLabel, tabIndex: number ? -1 : 0 });
      });
    }
    return true;
  }

  select(number) {
    for (const mark of [this.#current, this.#marks[0]]) if (mark) Object.assign(mark, { ariaCurrent: null, tabIndex: -1 });
    this.#current = this.#marks[number];
    if (this.#current) this.#current.ariaCurrent = "true";
    (this.#current ?? this.#marks[0] ?? {}).tabIndex = 0;
    return this.#current;
  }

  reveal(block) {
    this.#blocks.get(block?.key)?.node.scrollIntoView({ block: "nearest" });
  }
}

const formula = (html, text) => (html || text) && element("div", { className: "formula" }, html ? fromHtml(html) : text);

// The repair is not in the page until it is asked for. `onFix` gets the fix that was pressed.
export function detailsOf(step, onFix = null) {
  const { repair, fixes = [] } = step;
  const hidden = element("details", {}, element("summary", {}, "Show the repair"));
  const reveal = () => hidden.append(element("div", {}, repair.message), formula(repair.html, repair.text));
  hidden.addEventListener("toggle", reveal, { once: true });
  const rows = {
    "Read as": formula(step.read_as_html, step.read_as) || element("code", {}, step.source),
    Why: step.message,
    "Rests on": step.facts.join("; "),
    Counterexample: step.counterexample,
    Needs: step.needs,
    Repair: repair && hidden,
    "Or tell betahat": onFix && fixes.length && element("div", {}, ...fixes.map((fix) => button(fix.title, () => onFix(fix)))),
  };
  const shown = Object.entries(rows).filter(([, value]) => value);
  const pairs = shown.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  const where = step.where ?? [step.file, `line ${step.line}`, step.problem].filter(Boolean).join(", ");
  return [element("h2", {}, badge(step.status), ` ${where}`), element("dl", { className: "details" }, ...pairs)];
}
