// One student's answer on the marking screen, with their pictures and PDFs.
import { byId, element } from "./dom.js";
import { ATTENTION, Typeset, detailsOf } from "./typeset.js";

const typeset = new Typeset(byId("typeset"), select);
let found, view, attachedFor;

function select(number) {
  typeset.select(number);
  byId("step").replaceChildren(...(view.steps[number] ? detailsOf(view.steps[number]) : []));
}

async function show() {
  const isElsewhere = !found.view.blocks.length && found.whole.blocks.length > 0;
  const shown = (view = byId("whole").checked || isElsewhere ? found.whole : found.view);
  const remarks = [
    isElsewhere && "Nothing stands under this problem's heading, so this is the whole submission.",
    view.cut && "It is too long to show in full, or with its steps.",
    !view.blocks.length && !found.attachments.length && "Nothing that was handed in could be read.",
  ];
  byId("empty").textContent = remarks.filter(Boolean).join(" ");
  if (await typeset.show(view.blocks, view.steps, () => view === shown)) select(view.steps.findIndex(({ status }) => ATTENTION.includes(status)));
}

function attached(student, { name, kind }, number) {
  const src = `attachment/${student}/${number}`;
  const content = kind === "pdf" ? element("iframe", { src: `${src}#navpanes=0&view=FitH`, title: name }) : element("img", { src, alt: name });
  return element("figure", {}, content, element("figcaption", {}, element("a", { href: src, target: "_blank" }, name)));
}

export function showAnswer({ name, student }, answer) {
  found = answer;
  byId("student").textContent = name;
  if (attachedFor !== student) byId("attachments").replaceChildren(...found.attachments.map((own, number) => attached(student, own, number)));
  attachedFor = student;
  byId("paper").scrollTop = 0;
  show();
}

byId("whole").onchange = show;
