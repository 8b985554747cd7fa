// What the page says about an answer.

import { $, courseText, element } from "../shared/dom.js";

export function clearFeedback() {
  $("#feedback").replaceChildren();
}

export function say(tone, headline, ...more) {
  const first = element("p", { className: "headline" }, headline);
  $("#feedback").replaceChildren(element("div", { className: `${tone} prose` }, first, ...more));
}

export const askForAnotherTry = () => say("wrong", "Not quite. Have another go.");

export function showGrade({ grade, assistance, can_retry: canRetry }, { gaveUp }) {
  if (canRetry && grade.score > 0) return say("wrong", "Partly right. Have another go.");
  if (canRetry) return askForAnotherTry();
  const explanation = courseText(grade.explanation);
  if (grade.correct) {
    const note = assistance === "retry" ? "You got there in the end." : "You got there with help.";
    return say("right", assistance === "none" ? "Right." : `Right. ${note}`, explanation);
  }
  const headline = gaveUp ? "The answer is:" : "Not quite. The answer is:";
  say(gaveUp ? "neutral" : "wrong", headline, rightAnswer(grade.expected), explanation);
}

function rightAnswer(expected) {
  const row = (...parts) => element("li", {}, ...parts);
  const pair = ([left, right]) => row(courseText(left), " → ", courseText(right));
  let shown;
  if (Array.isArray(expected)) {
    shown = element("ol", {}, ...expected.map((item) => row(oneAnswer(item))));
  } else if (typeof expected === "object") {
    shown = element("ul", {}, ...Object.entries(expected ?? {}).map(pair));
  } else {
    shown = oneAnswer(expected);
  }
  return element("div", { className: "expected" }, shown);
}

function oneAnswer(expected) {
  if (typeof expected === "boolean") return expected ? "True" : "False";
  return courseText(expected);
}
