// The controls for each kind of input. Each kind gives its nodes and a way to read the answer.
// Options may hold maths or pictures, which a <select> cannot show, so none is used.

import { courseText, element } from "../shared/dom.js";

const KINDS = { text: typed, choice, choices, order: ordering, match: matching, blanks };

// `draft` is an earlier value of `read()`, to start from.
export function answerFields(question, draft) {
  return (KINDS[question.input] ?? choice)(question, draft);
}

function typed(question, draft) {
  const input = element("input", {
    value: draft ?? "",
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
  });
  const nodes = [element("label", { className: "field" }, "Your answer", input)];
  if (question.type === "expression") {
    nodes.push(element("p", { className: "quiet" }, "You can type maths like 3/4, x^2 or sqrt(x)."));
  }
  return { nodes, read: () => input.value };
}

function choice(question, draft, name = "answer") {
  const radios = question.options.map((_, index) =>
    element("input", { type: "radio", name, required: true, checked: index === draft }),
  );
  const nodes = radios.map((radio, index) =>
    element("label", { className: "option" }, radio, courseText(question.options[index])),
  );
  return { nodes, read: () => radios.findIndex((radio) => radio.checked) };
}

function choices(question, draft) {
  const boxes = question.options.map((_, index) =>
    element("input", { type: "checkbox", checked: draft?.includes(index) ?? false }),
  );
  const nodes = boxes.map((box, index) =>
    element("label", { className: "option" }, box, courseText(question.options[index])),
  );
  const how = element("p", { className: "quiet" }, "Choose all that are right.");
  const read = () => [...boxes.keys()].filter((index) => boxes[index].checked);
  return { nodes: [how, ...nodes], read };
}

function blanks(question, draft) {
  const rows = question.blanks.map((blank, row) =>
    KINDS[blank.input](blank, draft?.[row], `answer-${row}`),
  );
  const nodes = rows.map((row, index) => {
    const legend = element("legend", {}, `Blank ${index + 1}`);
    return element("fieldset", { className: "match" }, legend, ...row.nodes);
  });
  return { nodes, read: () => rows.map((row) => row.read()) };
}

function matching(question, draft) {
  const rows = question.left.map((_, row) => choice(question, draft?.[row], `answer-${row}`));
  const nodes = rows.map((row, index) => {
    const legend = element("legend", {}, courseText(question.left[index]));
    return element("fieldset", { className: "match" }, legend, ...row.nodes);
  });
  return { nodes, read: () => rows.map((row) => row.read()) };
}

function ordering(question, draft) {
  const list = element("ol", { className: "ordering" });
  const moved = element("p", { className: "unseen", role: "status" });

  function move(item, step) {
    // The neighbour moves and the item stays, so its button keeps the keyboard's focus.
    const neighbour = step < 0 ? item.previousElementSibling : item.nextElementSibling;
    if (!neighbour) return;
    if (step < 0) item.after(neighbour);
    else item.before(neighbour);
    moved.textContent = `Now in place ${[...list.children].indexOf(item) + 1}.`;
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  for (const index of draft ?? question.options.keys()) {
    const text = courseText(question.options[index]);
    const item = element("li", {}, text);
    item.dataset.index = index;
    for (const [arrow, word, step] of [["↑", "up", -1], ["↓", "down", 1]]) {
      const ariaLabel = `Move ${text.textContent.trim()} ${word}`;
      const onclick = () => move(item, step);
      item.append(element("button", { type: "button", ariaLabel, onclick }, arrow));
    }
    list.append(item);
  }
  const read = () => [...list.children].map((item) => Number(item.dataset.index));
  return { nodes: [list, moved], read };
}
