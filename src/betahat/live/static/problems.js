// An assignment's problems, with the marks so far.
import { byId, element, fromHtml } from "./dom.js";

const slots = [];

export function showSheet(sheet) {
  const problems = sheet.problems.map(({ heading, html }) => {
    const [result, why] = [element("span", { className: "status", hidden: true }), element("p", { className: "quiet" })];
    const statement = element("div", { className: "typeset" }, fromHtml(html));
    const node = element("details", { className: "problem", open: true }, element("summary", {}, heading, result), statement, why);
    slots.push({ node, result, why });
    return node;
  });
  const rule = element("ul", {}, ...sheet.rule.map((sentence) => element("li", {}, sentence)));
  byId("problems").append(...problems, element("details", {}, element("summary", {}, "How it is marked"), rule));
  byId("sheet").hidden = false;
  byId("sheet").firstElementChild.firstChild.data = `${sheet.title} `;
  byId("symbols").open = false;
}

export function showMarks(marked) {
  byId("total").textContent = marked ? `so far ${marked.result}` : "";
  slots.forEach(({ node, result, why }, place) => {
    const mark = marked?.marks[place];
    node.className = `problem ${mark?.tone ?? ""}`;
    Object.assign(result, { hidden: !mark, textContent: mark?.result });
    why.textContent = mark?.why.join(" ") ?? "";
  });
}
