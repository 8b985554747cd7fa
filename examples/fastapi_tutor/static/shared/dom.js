// Small helpers for building the page.

export const $ = (selector) => document.querySelector(selector);

// Strings among the children go in as text, so a name such as "<b>" stays a name.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Only for course text, which the server has made safe with `graspkit.render.to_html`.
export function courseText(html) {
  return element("div", { className: "text", innerHTML: html ?? "" });
}

export function notify(...parts) {
  $("#notice").replaceChildren(...parts);
}

export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export const percent = (share) => `${Math.round(share * 100)}%`;

// A time from the server, in the device's own time zone.
export function when(time) {
  const style = { weekday: "short", day: "numeric", month: "short", hour: "numeric", minute: "2-digit" };
  return new Date(time).toLocaleString([], style);
}
