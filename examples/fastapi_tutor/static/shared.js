export const $ = (selector) => document.querySelector(selector);
export const query = new URLSearchParams(location.search);
export const spoken = (state) => state.replace("_", " ");

// Course text and learners' names only ever go in as text, never as markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A GET, or with a body a POST. It tries until the server answers, which is safe because
// sending a write twice stores it once.
export async function call(name, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" } };
  for (let wait = 500; ; wait = Math.min(wait * 2, 10000)) {
    const response = await fetch(`/api/${name}?${query}`, body && { ...post, body: JSON.stringify(body) })
      .catch(() => null);
    const reply = response?.status < 500 && (await response.json().catch(() => null));
    $("#offline").hidden = Boolean(reply);
    if (reply && response.ok) return reply;
    if (reply) throw Object.assign(new Error(reply.detail), { status: response.status });
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

export const guarded = (action) => (event) => {
  event?.preventDefault();
  return action(event).catch((error) => ($("#feedback").textContent = error.message));
};

// Fills in the header. The goal is kept in the address, so a teacher can link to it.
export async function showCourse() {
  const { name, goals } = await call("course");
  document.title = $("h1").textContent = name;
  $("#goal").append(...Object.entries(goals).map(([id, text]) => new Option(text, id)));
  $("#goal").value = query.get("goal") ?? "";
  $("#goal").onchange = ({ target }) => {
    if (target.value) query.set("goal", target.value);
    else query.delete("goal");
    location.search = query;
  };
}
