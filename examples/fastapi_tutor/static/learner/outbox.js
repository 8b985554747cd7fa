// Keeps each answer on the device until the server has stored it or refused it.

import { Outage, Refusal, newId } from "../shared/api.js";
import * as server from "./server.js";

const PREFIX = `unsent ${JSON.stringify(server.learner)} `;
// Tabs share the storage. Each has keys of its own, so that none overwrites another's answer.
const TAB = newId();

export async function send(submission) {
  const key = `${PREFIX}${TAB} ${submission.task}`;
  localStorage.setItem(key, JSON.stringify({ submission, keptAt: Date.now() }));
  try {
    return await deliver(key, submission);
  } catch (error) {
    if (error instanceof Outage) error.message += " Your answer is kept on this device.";
    throw error;
  }
}

// Send what earlier visits left behind, oldest first. Each comes back with its result or error.
export async function sendLeftovers() {
  const leftovers = Object.entries(localStorage)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, text]) => ({ key, ...JSON.parse(text) }))
    .sort((one, other) => one.keptAt - other.keptAt);

  const outcomes = [];
  for (const { key, submission } of leftovers) {
    try {
      outcomes.push({ task: submission.task, result: await deliver(key, submission) });
    } catch (error) {
      outcomes.push({ task: submission.task, error });
    }
  }
  return outcomes;
}

async function deliver(key, submission) {
  try {
    const result = await server.submit(submission);
    localStorage.removeItem(key);
    return result;
  } catch (error) {
    // Any other refusal, such as a login that has run out, is not about the answer itself.
    const isFinal = error instanceof Refusal && [400, 409, 422].includes(error.status);
    if (isFinal) localStorage.removeItem(key);
    throw error;
  }
}
