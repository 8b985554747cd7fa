// An exam's rules, clock and result.

import { serverNow } from "../shared/api.js";
import { $, count, courseText, element, percent } from "../shared/dom.js";

export const isOver = (exam) => typeof exam?.passed === "boolean";

export function examRules(exam) {
  const limit = exam.time_limit_minutes;
  const rules = [
    `It has ${count(exam.question_count, "question")}.`,
    `You need ${percent(exam.passing_score)} to pass.`,
    limit ? `You have ${count(limit, "minute")}, from your first answer.` : "There is no time limit.",
    "There are no hints. You have one try at each question, and a skipped one counts as wrong.",
    "You will see your result at the end.",
  ];
  const items = rules.map((rule) => element("li", {}, rule));
  return [courseText(exam.instructions), element("ul", {}, ...items)];
}

export function examResult(exam) {
  const className = exam.passed ? "score passed" : "score";
  const advice = exam.passed ? "Well done." : "Continue to see what comes next.";
  return [
    element("p", { className }, `Your score: ${percent(exam.score)}`),
    element("p", {}, `The pass mark is ${percent(exam.passing_score)}. ${advice}`),
  ];
}

let ticking;

// This clock only informs. The server decides whether an answer came in time.
export function showTimeLeft(exam) {
  clearInterval(ticking);
  $("#time-left").textContent = "";
  if (!exam?.expires_at) return;

  function tick() {
    const minutes = (Date.parse(exam.expires_at) - serverNow()) / 60_000;
    $("#time-left").textContent = timeInWords(minutes);
  }
  tick();
  ticking = setInterval(tick, 1000);
}

function timeInWords(minutes) {
  if (minutes <= 0) return "Time is up";
  if (minutes < 1) return "Less than a minute left";
  return `${count(Math.round(minutes), "minute")} left`;
}
