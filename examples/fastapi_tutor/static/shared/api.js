// Talks to the server, and says truly what went wrong when that fails.

const PATIENCE_MS = 15_000;

// The server understood the request and said no. Sending it again would not help.
export class Refusal extends Error {
  constructor(status, detail) {
    super(typeof detail === "string" ? detail : "The server could not accept that.");
    this.status = status;
  }
}

// No usable reply came. The request may or may not have been stored.
export class Outage extends Error {}

let clockError = 0;

// The time on the server. A device's own clock can be wrong by hours.
export const serverNow = () => Date.now() - clockError;

// A write with an id is stored once, however often it is sent.
// `crypto.randomUUID` would not do, because a page served over plain HTTP lacks it.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const get = (path, query) => request(path, query, {});

export function post(path, query, body) {
  const headers = { "content-type": "application/json" };
  return request(path, query, { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(path, query, options) {
  const given = Object.entries(query ?? {}).filter(([, value]) => value);
  const { response, text } = await exchange(`api/${path}?${new URLSearchParams(given)}`, options);
  const reply = parse(text);
  // A reply that is not JSON comes from something in between, such as a proxy or a Wi-Fi login.
  if (response.status >= 500 || reply === undefined) {
    throw new Outage("Something went wrong on the server.");
  }
  if (!response.ok) throw new Refusal(response.status, reply.detail);
  clockError = Date.now() - Date.parse(response.headers.get("date")) || 0;
  return reply;
}

async function exchange(url, options) {
  const waiting = new AbortController();
  const timer = setTimeout(() => waiting.abort(), PATIENCE_MS);
  try {
    const response = await fetch(url, { ...options, cache: "no-store", signal: waiting.signal });
    return { response, text: await response.text() };
  } catch {
    if (waiting.signal.aborted) throw new Outage("The server is taking too long to reply.");
    throw new Outage("The server cannot be reached.");
  } finally {
    clearTimeout(timer);
  }
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
