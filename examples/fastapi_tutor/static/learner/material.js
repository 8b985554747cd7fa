// Lessons, and the pictures, links and callouts that go with them or with a question.

import { conceptName } from "../shared/course.js";
import { courseText, element } from "../shared/dom.js";

export function lessonTitle(lesson) {
  return [...new Set(lesson.parts.map((part) => conceptName(part.concept)))].join(", ");
}

export function lessonBody(lesson) {
  return lesson.parts.flatMap((part) => [
    courseText(part.instruction),
    ...part.instruction_content.map(contentBlock),
    ...workedExample(part),
  ]);
}

function workedExample({ worked_example: text, worked_example_content: blocks }) {
  if (!text && !blocks.length) return [];
  return [callout("Worked example", courseText(text), ...blocks.map(contentBlock))];
}

export function contentBlock({ type, url, alt, title, body, caption, description }) {
  if (type === "callout") return callout(title, courseText(body));
  const note = caption ?? description;
  const shown = type === "image" ? element("img", { src: url, alt }) : link(url, title);
  return element("figure", {}, shown, note && element("figcaption", { className: "quiet" }, note));
}

function callout(title, ...body) {
  return element("div", { className: "callout" }, element("h3", {}, title), ...body);
}

function link(url, title) {
  // Any other kind of address could run a script.
  if (!/^https?:/i.test(url)) return title;
  return element("a", { href: url, target: "_blank", rel: "noreferrer" }, title);
}
