// The table of symbols and assumptions. Changing a row writes a declaration into the source.
import { button, byId, element, fromHtml } from "./dom.js";
import { goTo } from "./editor.js";

const MOST_ROWS = 300;
const ORIGINS = { declared: "declared", written: "the text", guessed: "guessed", usual: "usual meaning" };

function changing(row, node, declare) {
  const input = element("input", { value: row.declare.text, ariaLabel: `Declaration for ${row.name}`, spellcheck: false });
  const cancel = () => (editing.replaceWith(node), node.lastChild.firstChild.focus());
  const form = element("form", {}, input, element("button", { className: "primary" }, "Write it"), button("Cancel", cancel));
  const editing = element("tr", {}, element("td", { colSpan: 5 }, form));
  form.onsubmit = (event) => (event.preventDefault(), declare({ ...row.declare, text: input.value }));
  form.addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  node.replaceWith(editing);
  input.focus();
}

function rowOf(row, declare) {
  const isSymbol = row.kind === "symbol";
  const origin = row.origin === "usual" && !isSymbol ? "a default" : ORIGINS[row.origin];
  const from = row.words ? `${origin} from “${row.words}”` : origin;
  const change = row.declare && button("Change", () => changing(row, node, declare), "plain");
  if (change) change.ariaLabel = `Change ${row.name}`;
  const cells = isSymbol
    ? [element("td", {}, fromHtml(row.name_html)), element("td", {}, row.meaning), element("td", { className: "shape" }, row.shape)]
    : [element("td", { colSpan: 3 }, [row.name, row.origin !== "usual" && row.meaning].filter(Boolean).join(": "))];
  const place = element("td", { className: "quiet" }, row.range ? button(from, () => goTo(row.range), "plain") : from);
  const node = element("tr", { title: row.problem }, ...cells, place, element("td", {}, change));
  return node;
}

export function showTable(rows, declare) {
  const more = rows.length > MOST_ROWS && element("tr", {}, element("td", { colSpan: 5 }, `and ${rows.length - MOST_ROWS} more`));
  byId("table").replaceChildren(...rows.slice(0, MOST_ROWS).map((row) => rowOf(row, declare)), more || "");
}
