// The panel that shows how far the learner has come.

import { FEW_TOPICS, STATE_NAMES, conceptName } from "../shared/course.js";
import { $, count, element } from "../shared/dom.js";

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
