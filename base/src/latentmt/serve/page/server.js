// Requests, which outlast a server that is away and a key that is not yet right.

import { showError } from "./alert.js";
import { element, pause } from "./elements.js";

const RETRY_MS = 2000;
const PATIENCE_MS = 2000; // a request may rightly take minutes, so after this the server's health is asked
const HEALTH_MS = 4000;
const SILENT = "The server does not answer. Trying again…";

const [pair, key] = ["pair", "key"].map(element);
let pending = 0;
let isWatching = false;

export class Unavailable extends Error {}
class KeyRefused extends Error {}

// A suspended server takes a request and says nothing, so the request itself never fails.
async function watch() {
  isWatching = true;
  await pause(PATIENCE_MS);
  while (pending) {
    const isUp = await fetch("health", { signal: AbortSignal.timeout(HEALTH_MS) }).catch(() => false);
    showError("health", isUp || !pending ? "" : SILENT);
    await pause(PATIENCE_MS);
  }
  isWatching = false;
}

// Failures are thrown in words for people, not for the authors of API clients.
export async function request(path, options = {}, read = (response) => response.json()) {
  pending += 1;
  if (!isWatching) watch();
  const response = await fetch(path, options).catch(() => null);
  const answer = await (response?.ok ? read(response) : response?.json())?.catch(() => null);
  pending -= 1;
  options.signal?.throwIfAborted();
  if (response || !pending) showError("health");
  if (response?.ok && answer) return { answer, response };
  throw failure(response?.status, answer?.error);
}

function failure(status, message) {
  if (status === 403 && message?.startsWith("api_key")) return new KeyRefused();
  if (status === 429) return new Unavailable("The server is busy. Trying again…");
  if (message) return Object.assign(new Error(message), { status });
  // These come from a proxy.
  if (status === 413) return new Error("This is too large for the server. Split it.");
  return status >= 400 && status < 500 ? new Error(`The server refused this (${status}).`) : new Unavailable(SILENT);
}

function showKeyRefused(isRefused) {
  if (isRefused) element("key-field").hidden = false;
  key.setAttribute("aria-invalid", isRefused);
  const message = key.value ? "This API key is wrong." : "This server needs an API key. Enter it above.";
  showError("key", isRefused ? message : "");
}

// Repeats the attempt for as long as the server is away, and with each new key while the key is refused.
export async function patiently(attempt, signal, onDelay = () => {}) {
  const place = Symbol();
  signal?.addEventListener("abort", () => showError(place));
  try {
    for (;;) {
      const tried = key.value;
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Unavailable || error instanceof KeyRefused)) throw error;
        onDelay();
        showError(place, error.message);
        if (error instanceof Unavailable) {
          await pause(RETRY_MS);
        } else if (key.value === tried) {
          showKeyRefused(true);
          await new Promise((resolve) => key.addEventListener("input", resolve, { once: true }));
        }
      }
    }
  } finally {
    showError(place);
  }
}

export function languages() {
  const [source, target] = pair.value.split(" ");
  return { source, target };
}

export async function translate(fields, signal) {
  const tried = key.value;
  const body = JSON.stringify({ ...languages(), api_key: tried, sentences: true, ...fields });
  const headers = { "Content-Type": "application/json" };
  const { answer, response } = await request("translate", { method: "POST", headers, body, signal });
  if (key.value === tried) showKeyRefused(false);
  return { ...answer, milliseconds: Number(response.headers.get("Server-Timing")?.split("dur=")[1] ?? 0) };
}

export const checkKey = (signal) => translate({ q: " " }, signal);
