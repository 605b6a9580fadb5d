// Marking one problem across the class. An edit is saved before the screen leaves its answer, or the screen stays.
import { ask, button, byId, element, fromHtml, notice } from "./dom.js";
import { showAnswer } from "./answer.js";

const [mark, comment, form] = ["mark", "comment", "marking"].map(byId);
const start = await ask("start.json");
let [place, student, listing] = [0, -1, null];
let shownAs = ["", ""]; // The mark and the comment as they were filled in, or last saved.
let turn = Promise.resolve();

const isWaiting = (answer) => answer.score === "";
const isListed = (answer) => byId("everyone").checked || answer.doubted || answer.decided || answer.student === student;
const answers = () => listing.groups.flatMap((group) => group.answers);
const current = () => answers().find((answer) => answer.student === student);
const isEdited = () => mark.value !== shownAs[0] || comment.value !== shownAs[1];
const twins = () => answers().filter((own) => own.same && own.same === current().same && (own.student === student || isWaiting(own)));

// Jobs run in order, so that a quick second key cannot overtake a save.
function act(job) {
  turn = turn.then(job).then(() => (notice("server"), (byId("refusal").hidden = true)), (error) => {
    if (error.stopped) notice("server", "betahat has stopped, so the mark in the box is not saved. All earlier marks are in review.csv.");
    else Object.assign(byId("refusal"), { hidden: false, textContent: error.message });
  });
}

async function save(students = [student]) {
  const entered = [mark.value, comment.value];
  listing = await ask(`problem/${place}`, { students, mark: entered[0], comment: entered[1] });
  shownAs = entered;
  showListing();
}

async function leave() {
  if (isEdited()) await save();
}

function showProblems() {
  const tab = ({ name }, number) => {
    const count = listing.waiting[number];
    const made = button(name, () => act(() => openProblem(number)));
    if (count) made.append(element("span", { className: "status undecided", title: "for review" }, `${count}`));
    return Object.assign(made, { ariaCurrent: number === place ? "page" : null });
  };
  const left = listing.waiting.reduce((sum, count) => sum + count);
  byId("problems").replaceChildren(...start.problems.map(tab));
  byId("waiting").textContent = left ? `${left} left to mark` : "✓ All are marked, and the gradebook is complete";
}

function groupOf({ outcome, mistakes, ending, answers: members }) {
  const row = (answer) => {
    const said = isWaiting(answer) ? "?" : `${answer.decided ? "✎ " : ""}${answer.score}`;
    const ariaLabel = isWaiting(answer) ? "for review" : `${answer.score}, by ${answer.decided ? "you" : "betahat"}`;
    const made = button(element("span", { className: "grow" }, answer.name), () => act(() => openAnswer(answer.student)));
    made.append(element("span", { className: `status ${answer.tone}`, ariaLabel }, said));
    return Object.assign(made, answer.student === student ? { ariaCurrent: "true" } : { tabIndex: -1 });
  };
  const rows = members.filter(isListed).map(row);
  const title = element("h3", {}, `${[outcome, mistakes].filter(Boolean).join(": ")} (${rows.length})`);
  return rows.length ? [title, ending && element("div", { className: "ending" }, fromHtml(ending)), ...rows] : [];
}

function showComments() {
  const reusable = ({ text, html, score }, number) => {
    const made = button(number < 9 && element("kbd", {}, `${number + 1}`), () => reuse(text, score));
    made.append(element("span", { className: "grow" }, fromHtml(html)), element("span", { className: "status" }, score));
    return made;
  };
  const made = listing.comments.map(reusable);
  byId("comments").replaceChildren(made.length ? element("h3", {}, "Use a comment again") : "", ...made);
}

// A first comment brings its mark along, unless one has been typed.
function reuse(text, score) {
  if (!comment.value && (mark.value === shownAs[0] || !mark.value)) mark.value = score;
  if (!comment.value.includes(text)) comment.value = [comment.value, text].filter(Boolean).join("\n");
  preview();
  mark.focus();
  mark.select();
}

function showListing() {
  showProblems();
  showComments();
  byId("groups").replaceChildren(...listing.groups.flatMap(groupOf));
  if (student < 0) return;
  const count = twins().length;
  Object.assign(byId("same"), { hidden: count < 2, textContent: `Save for all ${count} identical answers` });
  byId("withdraw").hidden = !current().decided;
}

function showMilestones(met) {
  const boxes = start.problems[place].milestones.map(({ html, points }, number) => {
    const box = element("input", { type: "checkbox", checked: met.includes(number), value: points });
    box.onchange = () => {
      const ticked = [...byId("milestones").querySelectorAll(":checked")];
      mark.value = +ticked.reduce((sum, own) => sum + +own.value, 0).toFixed(2);
    };
    return element("label", {}, box, element("span", { className: "grow" }, fromHtml(html)), `${points}`);
  });
  byId("milestones").hidden = !boxes.length;
  byId("milestones").lastChild.replaceChildren(...boxes);
}

async function preview() {
  const text = comment.value;
  const html = text.includes("$") ? await ask("preview", { text }).catch(() => "") : "";
  if (text === comment.value) byId("preview").replaceChildren(fromHtml(html));
}

async function openAnswer(number) {
  await leave();
  const found = await ask(`problem/${place}/${number}`);
  await leave();
  student = number;
  const own = current();
  const doubts = found.doubts.map((doubt) => element("p", { className: "notice undecided" }, `For review: ${doubt}.`));
  byId("why").replaceChildren(...doubts, element("p", { className: "quiet" }, found.notes.join(" ")));
  byId("points").textContent = `of ${start.problems[place].points}`;
  byId("suggested").textContent = own.suggested && `${own.suggested} ${own.doubted ? "suggested" : "by betahat"}`;
  // A suggestion of nothing is not filled in, as it says only that no work could be checked.
  shownAs = [mark.value, comment.value] = [own.score || (+own.suggested ? own.suggested : ""), own.comment];
  history.replaceState(null, "", `#${place}/${student}`);
  form.hidden = false;
  showMilestones(found.met);
  showListing();
  showAnswer(own, found);
  preview();
  if (matchMedia("(min-width: 60rem)").matches) byId("groups").querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
  mark.focus({ preventScroll: true });
  mark.select();
}

async function openProblem(number, wanted = -1) {
  await leave();
  const found = await ask(`problem/${number}`);
  await leave();
  [listing, place, student, form.hidden] = [found, number, -1, true];
  byId("heading").textContent = start.problems[place].heading;
  byId("statement").replaceChildren(fromHtml(start.problems[place].html));
  if (!answers().some(isListed)) byId("everyone").checked = true;
  const first = answers().find((own) => own.student === wanted) ?? answers().find(isWaiting) ?? answers().find(isListed);
  await openAnswer(first.student);
}

const neighbour = (by) => {
  const listed = answers().filter(isListed);
  return listed[listed.indexOf(current()) + by];
};

// To the next answer that waits, here or in another problem. Among those that need no review, to the very next.
async function moveOn(wasWaiting) {
  const later = answers().slice(answers().indexOf(current()) + 1);
  const next = (!wasWaiting && neighbour(1)) || later.find(isWaiting) || answers().find(isWaiting);
  const problem = listing.waiting.findIndex(Boolean);
  if (next) await openAnswer(next.student);
  else if (problem >= 0) await openProblem(problem);
}

function submit(students) {
  const shown = `${place}/${student}`;
  act(async () => {
    if (shown !== `${place}/${student}`) return; // The key was meant for an answer that has since been saved.
    const wasWaiting = isWaiting(current());
    if (!mark.value.trim() && wasWaiting) throw new Error("Enter a mark, or move on with Alt+↓.");
    if (wasWaiting || isEdited() || students) await save(students);
    await moveOn(wasWaiting);
  });
}

form.onsubmit = (event) => (event.preventDefault(), submit());
form.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.localName === "button") return;
  event.preventDefault();
  if (!event.repeat) submit();
};
addEventListener("keydown", (event) => {
  const by = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const reused = event.altKey && listing.comments[/^Digit(\d)$/.exec(event.code)?.[1] - 1];
  if (by || reused) event.preventDefault();
  if (by) act(() => neighbour(by) && openAnswer(neighbour(by).student));
  if (reused) reuse(reused.text, reused.score);
});
addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
comment.oninput = preview;
byId("everyone").onchange = showListing;
byId("same").onclick = () => submit(twins().map((own) => own.student));
byId("withdraw").onclick = () => act(() => ((mark.value = comment.value = ""), openAnswer(student)));
byId("title").textContent = start.title;
const [problem, wanted] = location.hash.slice(1).split("/").map((part) => parseInt(part));
act(() => openProblem(start.problems[problem] ? problem : Math.max(start.waiting.findIndex(Boolean), 0), wanted));
