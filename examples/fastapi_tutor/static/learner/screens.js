// Draws the main card: a question, or something to read. It never calls the server.

import { pressed } from "../shared/actions.js";
import { $, courseText, element, when } from "../shared/dom.js";
import { examResult, examRules, showTimeLeft } from "./exam.js";
import { askForAnotherTry, clearFeedback } from "./feedback.js";
import { answerFields } from "./fields.js";
import { contentBlock, lessonBody, lessonTitle } from "./material.js";

export function showLesson(lesson, onward) {
  showReading("Lesson", lessonTitle(lesson), lessonBody(lesson), "Try a question", onward);
}

export function showExamRules(exam, onward) {
  showReading("Exam", exam.name, examRules(exam), "Start the exam", onward);
}

export function showExamResult(exam, onward) {
  const title = exam.passed ? "You passed" : "Not passed this time";
  showReading(`Exam: ${exam.name}`, title, examResult(exam), "Continue", onward);
}

export function showDone({ concepts: stuckOn, reason, next_review_at: back }, progress) {
  const awaitsExam = Object.values(progress.exam_results).some((exam) => exam.sittings && !exam.passed);
  let title = "All done for now";
  if (awaitsExam) title = "Your exam must wait";
  if (stuckOn.length) title = "Time to ask for help";
  const lines = [reason, back && `There is more for you on ${when(back)}.`].filter(Boolean);
  showReading("", title, lines.map((line) => element("p", {}, line)));
}

export function showNoQuestion(task, onward) {
  const advice = element("p", {}, "There is no question for this here. Ask your teacher for one.");
  showReading("", task.reason, [advice], "Skip", onward);
}

function showReading(eyebrow, title, body, buttonText, onward) {
  $("#reading .eyebrow").textContent = eyebrow;
  $("#reading h2").textContent = title;
  $("#reading .body").replaceChildren(...body);
  $("#reading .actions").hidden = !onward;
  $("#continue").textContent = buttonText ?? "";
  $("#continue").onclick = pressed(onward);
  switchTo("#reading");
}

// Gives a function that reads the answer as it stands.
export function showQuestion(task, view, draft) {
  const { question, exam } = view;
  const step = question.step_count > 1 ? ` Step ${question.step + 1} of ${question.step_count}.` : "";
  $("#reason").textContent = exam
    ? `Exam: question ${exam.answered + 1} of ${exam.question_count}`
    : task.reason + step;
  showTimeLeft(exam);
  showReminder(view);
  $("#stem").replaceChildren(courseText(question.stem));
  $("#question").replaceChildren(courseText(question.question));
  $("#content").replaceChildren(...question.content.map(contentBlock));

  const fields = answerFields(question, draft);
  $("#fields").replaceChildren(...fields.nodes);
  $("#fields").disabled = false;
  $("#check").textContent = exam ? "Send answer" : "Check";
  $("#skip").textContent = exam ? "Skip (counts as wrong)" : "Skip";
  $("#check").hidden = $("#skip").hidden = false;
  $("#next").hidden = true;

  $("#hints").replaceChildren();
  showHints(view);
  $("#unaided").hidden = !task.wants_unaided;
  if (view.tries) askForAnotherTry();
  else clearFeedback();
  switchTo("#asking");
  return fields.read;
}

function showReminder({ exam, lesson }) {
  $("#reminder").hidden = !exam && !lesson;
  $("#reminder").open = false;
  $("#reminder summary").textContent = exam ? "The rules" : "Read the lesson again";
  const body = exam ? examRules(exam) : lesson && lessonBody(lesson);
  $("#reminder div").replaceChildren(...(body ?? []));
}

export function showHints({ hints, hints_left: left, tries }) {
  // Only new hints are added, so that a screen reader does not repeat the earlier ones.
  for (const hint of hints.slice($("#hints").children.length)) {
    const title = element("h3", {}, `Hint ${$("#hints").children.length + 1}`);
    $("#hints").append(element("li", { className: "prose" }, title, courseText(hint.text)));
  }
  // The button stays after the last hint, because it may hold the keyboard's focus.
  const offer = hints.length ? "Another hint" : "Get a hint";
  $("#hint").textContent = left ? offer : "No more hints";
  $("#hint").ariaDisabled = String(!left);
  $("#help").hidden = !left && !hints.length;
  $("#give-up").hidden = !tries && !hints.length;
}

export function offerRetry() {
  $("#give-up").hidden = false;
  const input = $("#fields .field input");
  (input ?? $("#check")).focus();
  input?.select();
}

export function closeQuestion() {
  $("#fields").disabled = true;
  for (const control of ["#help", "#check", "#give-up", "#skip"]) $(control).hidden = true;
  $("#next").hidden = false;
  $("#next").focus();
}

function switchTo(selector) {
  for (const screen of document.querySelectorAll(".screen")) {
    screen.hidden = !screen.matches(selector);
  }
  // Someone who is going through the goals with the arrow keys must stay in that list.
  if (document.activeElement === $("#goal")) return;
  // The heading takes the focus: a screen reader starts there, and a phone's keyboard stays shut.
  $(`${selector} h2`).focus({ preventScroll: true });
  scrollTo(0, 0);
}
