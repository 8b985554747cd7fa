// The panel that shows how far the learner has come.

import { serverNow } from "../shared/api.js";
import { FEW_TOPICS, STATE_NAMES, conceptName } from "../shared/course.js";
import { $, count, element, percent, when } from "../shared/dom.js";

// `asked` holds the concepts of the task on the screen.
export function showProgress({ concepts, earned_share: share }, asked) {
  const states = Object.values(concepts);
  const earned = Math.round(share * states.length);
  $("progress").value = share;
  $("#mastered").textContent = `${earned} of ${count(states.length, "topic")} mastered`;

  // A long course shows the work in hand, and folds the rest away.
  const isInSight = ({ concept, mastery_state: state }) =>
    states.length <= FEW_TOPICS || asked.includes(concept) || state === "in_progress";
  const others = states.filter((state) => !isInSight(state));
  $("#topics").replaceChildren(...states.filter(isInSight).map(topic));
  $("#other-topics").hidden = !others.length;
  $("#other-topics summary").textContent = count(others.length, "other topic");
  $("#other-topics ul").replaceChildren(...others.map(topic));
}

function topic({ concept, mastery_state: state }) {
  const badge = element("span", { className: `badge ${state}` }, STATE_NAMES[state]);
  return element("li", {}, conceptName(concept), badge);
}

const isFinished = (work) => work.earned_share === 1 && work.exams_passed;
const isPast = (time) => Boolean(time) && Date.parse(time) <= serverNow();
const isOpen = (work) => !work.opens || isPast(work.opens);

// A year has many assignments. Shown are the open ones, until they are both finished and past
// their date, and the next one to open.
export function showAssignments(all) {
  const current = all.filter((work) => isOpen(work) && !(isFinished(work) && isPast(work.due)));
  const coming = all.filter((work) => !isOpen(work));
  coming.sort((a, b) => Date.parse(a.opens) - Date.parse(b.opens));
  const shown = [...current, ...coming.slice(0, 1)];
  $("#assignments").hidden = !shown.length;
  $("#assignments ul").replaceChildren(...shown.map(assignment));
}

function assignment(work) {
  const date = isOpen(work) ? work.due && `Due ${when(work.due)}` : `Opens ${when(work.opens)}`;
  const about = element("div", {}, work.title, element("p", { className: "quiet" }, date));
  const [state, text] = standing(work);
  return element("li", {}, about, element("span", { className: `badge ${state}` }, text));
}

function standing(work) {
  if (isFinished(work)) return ["mastered", "Finished"];
  if (!isOpen(work)) return ["unstarted", "Not open"];
  if (isPast(work.due)) return ["stuck", "Late"];
  return ["in_progress", work.earned_share === 1 ? "Exam to pass" : percent(work.earned_share)];
}
