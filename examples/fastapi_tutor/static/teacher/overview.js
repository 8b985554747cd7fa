// Draws what a teacher looks at first: who is stuck, who may miss a date, and exam results.

import { conceptName } from "../shared/course.js";
import { $, count, element, percent, when } from "../shared/dom.js";

const REASONS = {
  wheel_spinning: "Much practice, no mastery",
  repeated_misses: "Many misses in a row",
  repeated_skips: "Keeps skipping",
  failed_exams: "Keeps failing the exam",
};

// A learner whose chance of finishing in time is below the first is listed. Below the second,
// they are more likely to miss the date than to make it.
const ON_TRACK = 0.8;
const EVEN = 0.5;

const quiet = (text) => element("p", { className: "quiet" }, text);
const badge = (className, text) => element("span", { className: `badge ${className}` }, text);

// `decideButton` makes the button that opens the dialog for a learner and a concept.
export function showStuck(cases, decideButton) {
  const items = cases.map(({ learner, reason, concepts: [first, ...others], summary }) => {
    const more = others.length ? ` Also on ${others.map(conceptName).join(", ")}.` : "";
    const heading = element("h3", {}, `${learner} `, badge("stuck", REASONS[reason] ?? reason));
    const covered = `The exam covers ${[first, ...others].map(conceptName).join(", ")}.`;
    const where = quiet(reason === "failed_exams" ? covered : `Stuck on ${conceptName(first)}.${more}`);
    const about = element("div", {}, heading, where, element("p", { className: "why" }, summary));
    return element("li", {}, about, decideButton(learner, first));
  });
  const nobody = element("li", { className: "quiet" }, "Nobody is stuck.");
  $("#stuck").replaceChildren(...(items.length ? items : [nobody]));
}

export function showDates(outlooks) {
  $("#dates").hidden = $("#to-dates").hidden = !outlooks.length;
  $("#dates div").replaceChildren(...outlooks.map(outlook));
}

function outlook({ title, due, is_past: isPast, minutes_per_day: minutesPerDay, forecasts }) {
  const all = Object.entries(forecasts);
  const behind = all.filter(([, { chance }]) => chance < ON_TRACK);
  behind.sort(([, a], [, b]) => a.chance - b.chance || b.minutes - a.minutes);
  const finished = all.filter(([, { minutes }]) => minutes === 0).length;
  const onTrack = all.length - behind.length - finished;
  const totals = isPast
    ? `It was due on ${when(due)}. ${finished} of ${all.length} finished.`
    : `Due on ${when(due)}. ${finished} of ${all.length} finished, and ${onTrack} on track ` +
      `at ${count(minutesPerDay, "minute")} a day.`;
  const items = behind.map(([learner, forecast]) => atRisk(learner, forecast, isPast));
  const list = element("ul", { className: "rows" }, ...items);
  return element("section", {}, element("h3", {}, title), quiet(totals), list);
}

function atRisk(learner, { chance, minutes }, isPast) {
  const work = `About ${count(Math.ceil(minutes), "minute")} of work left.`;
  let verdict = chance < EVEN ? badge("stuck", "Likely to miss") : badge("needs_review", "May miss");
  if (isPast) verdict = badge("stuck", "Late");
  const detail = quiet(isPast ? work : `${percent(chance)} chance to finish in time. ${work}`);
  return element("li", {}, element("div", {}, element("b", {}, learner), detail), verdict);
}

export function showExams(exams) {
  $("#exams").hidden = $("#to-exams").hidden = !exams.length;
  $("#exams div").replaceChildren(...exams.map(exam));
}

function exam({ name, results }) {
  const all = Object.entries(results);
  const sat = all.filter(([, { sittings }]) => sittings);
  sat.sort(([, a], [, b]) => a.passed - b.passed);
  const passed = sat.filter(([, result]) => result.passed).length;
  const totals = `${passed} of ${all.length} passed, and ${all.length - sat.length} not yet sat.`;
  const list = element("ul", { className: "rows" }, ...sat.map(examResult));
  return element("section", {}, element("h3", {}, name), quiet(totals), list);
}

function examResult([learner, { passed, score, sittings }]) {
  const scored = score === null ? "No score" : percent(score);
  const detail = quiet(`${scored}, after ${count(sittings, "sitting")}.`);
  const verdict = passed ? badge("mastered", "Passed") : badge("stuck", "Not passed");
  return element("li", {}, element("div", {}, element("b", {}, learner), detail), verdict);
}
