// The learner's calls to the server.

import { get, post } from "../shared/api.js";
import { currentGoal } from "../shared/course.js";

export const learner = new URLSearchParams(location.search).get("learner") || "ada";

export const next = () => get("next", { learner, goal: currentGoal() });
export const progress = () => get("progress", { learner, goal: currentGoal() });
export const assignments = () => get("assignments", { learner });
export const show = (task) => get("show", { learner, task });
export const hint = (task, eventId) => post("hint", { learner }, { task, event_id: eventId });
export const submit = (submission) => post("submit", { learner }, submission);
export const skip = (task) => post("skip", { learner }, { task });
