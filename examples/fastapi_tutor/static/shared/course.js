// The course's names, and the header with its list of goals.

import { get } from "./api.js";
import { $ } from "./dom.js";

export const STATE_NAMES = {
  unstarted: "Not started",
  in_progress: "Learning",
  mastered: "Mastered",
  needs_review: "To review",
};

// More topics than this do not fit in one list or table.
export const FEW_TOPICS = 12;

export const course = { name: "", goals: [], concepts: [] };

export const conceptName = (id) => course.concepts.find((concept) => concept.id === id)?.name ?? id;

// The goal is kept in the address, so a teacher can send a link to it.
export const currentGoal = () => new URLSearchParams(location.search).get("goal") ?? "";

export async function loadCourse() {
  Object.assign(course, await get("course"));
  document.title = $("h1").textContent = course.name;
}

// `noGoal` is the name of the choice that sets no goal, if that is offered.
export function offerGoals({ noGoal, onChange }) {
  const goals = [...(noGoal ? [{ id: "", name: noGoal }] : []), ...course.goals];
  const goal = currentGoal() || goals[0].id;
  // A link may name a single concept as its goal.
  if (!goals.some(({ id }) => id === goal)) goals.push({ id: goal, name: conceptName(goal) });

  const list = $("#goal");
  list.replaceChildren(...goals.map(({ id, name }) => new Option(name, id)));
  list.value = goal;
  keepInAddress(goal);
  list.onchange = () => {
    keepInAddress(list.value);
    onChange();
  };
}

function keepInAddress(goal) {
  const address = new URL(location);
  if (goal) address.searchParams.set("goal", goal);
  else address.searchParams.delete("goal");
  history.replaceState(null, "", address);
}
