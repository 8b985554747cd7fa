// The learner's page: which screen follows which. Every tutoring decision comes from the server.

import { andThen, pressed, run } from "../shared/actions.js";
import { Refusal, newId } from "../shared/api.js";
import { currentGoal, loadCourse, offerGoals } from "../shared/course.js";
import { $, notify } from "../shared/dom.js";
import { isOver } from "./exam.js";
import { clearFeedback, say, showGrade } from "./feedback.js";
import * as memory from "./memory.js";
import * as outbox from "./outbox.js";
import { showAssignments, showProgress } from "./progress.js";
import * as screens from "./screens.js";
import * as server from "./server.js";

const LATE = "Your answer came after the time was up, so it does not count in the exam.";

let task;
let readAnswer;
// It changes only once its hint is on the screen. So asking again after a lost reply costs nothing.
let hintId;

async function start() {
  await loadCourse();
  const noGoal = (await server.assignments()).length ? "My assignments" : "The whole course";
  offerGoals({ noGoal, onChange: () => run(moveOn) });
  const leftovers = await outbox.sendLeftovers();
  notify([...new Set(leftovers.map(fateOf))].join(" "));

  const place = memory.place.read();
  const view = place?.goal === currentGoal() ? await viewIfKnown(place.task.id) : null;
  if (view?.is_open) await present(place.task, view);
  else await moveOn();
}

function fateOf({ result, error }) {
  if (error) return `An answer that was kept on this device was not taken. ${error.message}`;
  if (!result.counted) return LATE;
  const sent = "An answer that was kept on this device has now been sent.";
  return result.grade ? `${sent} It was ${result.grade.correct ? "right" : "not right"}.` : sent;
}

// A remembered task may have left the course since.
async function viewIfKnown(id) {
  try {
    return await server.show(id);
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

async function moveOn() {
  const examTask = memory.examTask.read();
  const exam = examTask && (await viewIfKnown(examTask))?.exam;
  if (isOver(exam)) {
    screens.showExamResult(exam, leaveExam);
    return refreshProgress();
  }
  const next = await server.next();
  await present(next, next.kind === "done" ? null : await server.show(next.id));
}

function leaveExam() {
  memory.examTask.clear();
  return moveOn();
}

async function present(served, view) {
  task = served;
  hintId = newId();
  const place = memory.place.read();
  const kept = place?.task.id === task.id ? place : {};
  memory.place.write({ ...kept, task, goal: currentGoal() });
  if (view?.exam) memory.examTask.write(task.id);

  if (!view) screens.showDone(task, await server.progress());
  else if (kept.introduced) ask(view);
  else if (view.exam?.answered === 0) screens.showExamRules(view.exam, () => ask(view));
  else if (view.lesson) screens.showLesson(view.lesson, () => ask(view));
  else ask(view);
  await refreshProgress();
}

function ask(view) {
  remember({ introduced: true });
  if (view.question) readAnswer = screens.showQuestion(task, view, memory.place.read().draft);
  else screens.showNoQuestion(task, skip);
}

function remember(changes) {
  memory.place.write({ ...memory.place.read(), ...changes });
}

function refreshProgress() {
  return andThen(async () => {
    const [progress, assignments] = await Promise.all([server.progress(), server.assignments()]);
    showProgress(progress, task?.concepts ?? []);
    showAssignments(assignments);
  });
}

async function takeHint() {
  if ($("#hint").ariaDisabled === "true") return;
  screens.showHints(await server.hint(task.id, hintId));
  hintId = newId();
  $("#hint").focus();
}

function submit(response) {
  const submission = { task: task.id, ...response };
  // "Try again" sends this very submission, even if the pupil has typed on since.
  return andThen(explained(async () => react(await outbox.send(submission), response)));
}

async function react(result, response) {
  if (!result.counted) notify(LATE);
  // A test keeps its marks secret, so there is nothing to show.
  if (!result.grade) return andThen(moveOn);
  showGrade(result, { gaveUp: response.give_up });
  if (result.can_retry) screens.offerRetry();
  else screens.closeQuestion();
  await refreshProgress();
}

async function skip() {
  await server.skip(task.id);
  await andThen(moveOn);
}

// Shows the server's refusal of an action beside the question.
function explained(action) {
  return async () => {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say("neutral", error.message);
      if (error.status === 409) screens.closeQuestion();
    }
  };
}

$("#asking").oninput = () => {
  remember({ draft: readAnswer() });
  clearFeedback();
};
$("#asking").onsubmit = pressed(() => submit({ answer: readAnswer() }));
$("#give-up").onclick = pressed(() => submit({ give_up: true }));
$("#hint").onclick = pressed(explained(takeHint));
$("#skip").onclick = pressed(explained(skip));
$("#next").onclick = pressed(moveOn);
run(start);
