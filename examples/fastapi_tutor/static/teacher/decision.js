// The dialog in which a teacher overrides the tutor, or takes an override back.

import { andThen, pressed } from "../shared/actions.js";
import { get, newId, post } from "../shared/api.js";
import { $, element, notify } from "../shared/dom.js";

const DONE = { set_mastery: "marked as mastered", reset: "started afresh" };

export async function offerDecision(learner, concept, onChange) {
  const { explanation, override_id: lastId } = await get("standing", { learner, concept });
  const subject = `${learner}: ${explanation.name}`;
  const eventId = newId();

  async function save() {
    const { action, reason } = Object.fromEntries(new FormData($("form")));
    $("dialog").close();
    await post("override", {}, { learner, concept, action, reason: reason || null, event_id: eventId });
    const undo = element("button", { onclick: pressed(() => takeBack(eventId)) }, "Undo");
    notify(element("span", {}, `${subject} is ${DONE[action]}.`), undo);
    await andThen(onChange);
  }

  async function takeBack(id) {
    $("dialog").close();
    await post("undo", {}, { learner, event_id: id });
    notify(`${subject}. The change was taken back.`);
    await andThen(onChange);
  }

  $("#decision-title").textContent = subject;
  describe(explanation);
  $("form").reset();
  $("form").onsubmit = pressed(save);
  $("#take-back").onclick = pressed(() => takeBack(lastId));
  $("dialog").showModal();
  // The browser would focus "Take it back", where a stray Enter would act.
  $("input[name=action]").focus();
}

function describe({ summary, evidence, override }) {
  $("#summary").textContent = summary;
  $("#answers").textContent =
    `Without help: ${evidence.unaided_right} right and ${evidence.unaided_wrong} wrong. ` +
    `With help or more than one try: ${evidence.assisted}.`;
  $("#last-decision").hidden = !override;
  if (!override) return;
  const day = new Date(override.at).toLocaleDateString([], { dateStyle: "long" });
  const reason = override.reason ? ` Reason: ${override.reason}` : "";
  $("#last-decision p").textContent =
    `It was ${DONE[override.action]} by ${override.by} on ${day}.${reason}`;
}

$("#cancel").onclick = () => $("dialog").close();
