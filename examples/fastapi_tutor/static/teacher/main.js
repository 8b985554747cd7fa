// The teacher's page: who is stuck, and the class, one goal at a time.

import { pressed, run } from "../shared/actions.js";
import { get } from "../shared/api.js";
import * as names from "../shared/course.js";
import { $, element } from "../shared/dom.js";
import { offerDecision } from "./decision.js";

const { conceptName, course } = names;

async function start() {
  await names.loadCourse();
  // A table of a long course is too wide to read, so it is shown only by goal.
  const wholeCourse = course.concepts.length <= names.FEW_TOPICS || !course.goals.length;
  names.offerGoals({ wholeCourse, onChange: () => run(refresh) });
  await refresh();
}

async function refresh() {
  const [view, stuck] = await Promise.all([get("class", { goal: names.currentGoal() }), get("stuck")]);
  const focused = document.activeElement;
  showStuck(stuck);
  showClass(view);
  // The button that had the focus was drawn anew, or has gone.
  if (!focused.isConnected) (document.getElementById(focused.id) ?? $("#class-title")).focus();
}

function showStuck(rows) {
  const items = rows.map(({ learner, concept }) => {
    const topic = conceptName(concept);
    const button = opener("stuck", learner, concept, "Decide", `Decide for ${learner} on ${topic}`);
    const why = element("p", { className: "quiet" }, `Stuck on ${topic}.`);
    return element("li", {}, element("div", {}, element("h3", {}, learner), why), button);
  });
  const nobody = element("li", { className: "quiet" }, "Nobody is stuck.");
  $("#stuck").replaceChildren(...(items.length ? items : [nobody]));
}

function showClass({ concepts, learners }) {
  const titles = ["Learner", ...concepts.map(conceptName)];
  const rows = Object.entries(learners).map(([learner, states]) => {
    const cells = concepts.map((concept) => cell(learner, states[concept]));
    return element("tr", {}, element("th", { scope: "row" }, learner), ...cells);
  });
  const headings = titles.map((title) => element("th", { scope: "col" }, title));
  $("thead").replaceChildren(element("tr", {}, ...headings));
  $("tbody").replaceChildren(...rows);
  $("#scroller").hidden = !rows.length;
  $("#class-help").textContent = rows.length
    ? "Choose a cell to see or change it."
    : "Nobody has started yet.";
}

function cell(learner, { concept, mastery_state: state, wheel_spinning: isStuck, basis }) {
  let text = names.STATE_NAMES[state];
  if (basis === "teacher") text = "Set by teacher";
  if (isStuck) text = "Stuck";
  const label = `${learner}, ${conceptName(concept)}: ${text}`;
  const button = opener("cell", learner, concept, text, label);
  button.className = `badge ${isStuck ? "stuck" : state}`;
  return element("td", {}, button);
}

function opener(place, learner, concept, text, ariaLabel) {
  const id = encodeURIComponent(JSON.stringify([place, learner, concept]));
  const onclick = pressed(() => offerDecision(learner, concept, refresh));
  return element("button", { id, ariaLabel, onclick }, text);
}

run(start);
