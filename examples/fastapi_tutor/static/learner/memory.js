// What the page remembers across a reload. None of it is trusted by the server.

import { learner } from "./server.js";

function slot(storage, name) {
  const key = JSON.stringify([name, learner]);
  return {
    read: () => JSON.parse(storage.getItem(key)),
    write: (value) => storage.setItem(key, JSON.stringify(value)),
    clear: () => storage.removeItem(key),
  };
}

// This tab's task, with its goal, whether its introduction was read, and the answer so far.
// The server's `next` moves on after a miss, so a second try needs the task from here.
export const place = slot(sessionStorage, "place");

// A task of the exam whose result is still to be shown. It outlives the tab, as the exam does.
export const examTask = slot(localStorage, "exam");
