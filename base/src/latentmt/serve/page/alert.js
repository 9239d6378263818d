// The message at the top of the page. Each part of the page has its own place in it.

import { element } from "./elements.js";

const messages = new Map();

export function showError(place, message = "") {
  if (message === (messages.get(place) ?? "")) return; // so that one that was closed stays closed
  messages.set(place, message);
  element("error").textContent = [...new Set(messages.values())].filter(Boolean).join(" ");
  element("alert").hidden = !element("error").textContent;
}

element("dismiss").onclick = () => (element("alert").hidden = true);
