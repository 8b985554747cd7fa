// Runs what the user asks for, one thing at a time, and offers another go after an outage.

import { Outage, Refusal } from "./api.js";
import { $, notify } from "./dom.js";

let queue = Promise.resolve();
let waiting = 0;
let failedAction = null;

// Run an action once those before it have ended.
export function run(action) {
  setWaiting(waiting + 1);
  queue = queue
    .then(() => attempt(action))
    .catch(reportError)
    .finally(() => setWaiting(waiting - 1));
}

// An event handler that ignores a press while the page is busy.
// Buttons are not disabled for this, because a disabled button loses the keyboard's focus.
export function pressed(action) {
  return (event) => {
    event.preventDefault();
    // With a quick server, the second half of a double click would land on the next question.
    const isSecondClick = event.detail > 1;
    if (!waiting && !isSecondClick) run(action);
  };
}

async function attempt(action) {
  notify();
  showTrouble(null, "");
  try {
    await action();
  } catch (error) {
    if (error instanceof Outage) showTrouble(error.resume ?? action, error.message);
    else if (error instanceof Refusal) notify(error.message);
    else throw error;
  }
}

// Run the rest of an action. After an outage, "Try again" repeats only this part.
export async function andThen(rest) {
  try {
    await rest();
  } catch (error) {
    error.resume ??= () => andThen(rest);
    throw error;
  }
}

function showTrouble(action, message) {
  failedAction = action;
  $("#trouble").hidden = !action;
  $("#trouble p").textContent = message;
  if (action) $("#trouble button").focus();
}

function setWaiting(number) {
  waiting = number;
  document.body.classList.toggle("busy", waiting > 0);
}

$("#trouble button").onclick = (event) => pressed(failedAction)(event);
addEventListener("online", () => {
  if (failedAction && !waiting) run(failedAction);
});
