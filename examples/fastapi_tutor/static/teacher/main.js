// The teacher's page: an overview, and then the class, one goal at a time.

import { pressed, run } from "../shared/actions.js";
import { get } from "../shared/api.js";
import * as names from "../shared/course.js";
import { $, element } from "../shared/dom.js";
import { offerDecision } from "./decision.js";
import { showDates, showExams, showStuck } from "./overview.js";

const { conceptName, course } = names;

async function start() {
  await names.loadCourse();
  // A table of a long course is too wide to read, so it is shown only by goal.
  const wholeCourse = course.concepts.length <= names.FEW_TOPICS || !course.goals.length;
  names.offerGoals({ noGoal: wholeCourse && "The whole course", onChange: () => run(refresh) });
  await refresh();
}

async function refresh() {
  const [view, stuck] = await Promise.all([get("class", { goal: names.currentGoal() }), get("stuck")]);
  const focused = document.activeElement;
  showStuck(stuck, decideButton);
  showClass(view);
  // The button that had the focus was drawn anew, or has gone.
  if (!focused.isConnected) (document.getElementById(focused.id) ?? $("#class-title")).focus();

  // These take longer for a large class, so the rest is drawn first.
  const [dates, exams] = await Promise.all([get("dates"), get("exams")]);
  showDates(dates);
  showExams(exams);
}

function decideButton(learner, concept) {
  const label = `Decide for ${learner} on ${conceptName(concept)}`;
  return opener("stuck", learner, concept, "Decide", label);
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
