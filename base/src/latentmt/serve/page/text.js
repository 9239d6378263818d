// Translating the text as it is typed.

import { showError } from "./alert.js";
import { element, pause } from "./elements.js";
import { appendSentences, clearSentences, forgetChoices, offerAlternatives, withdrawAlternatives } from "./sentences.js";
import { checkKey, languages, patiently, translate } from "./server.js";

const PART_CHARACTERS = 4000; // a long text is sent in parts, which shows how far it has come
const BUSY_AFTER_MS = 150; // or the sign of work would flicker at each key
const COPIED_MS = 1500;

const [key, source, translation, progress, copy] = ["key", "source", "translation", "progress", "copy"].map(element);
let job = new AbortController();

// Each line is translated on its own, so cutting between lines changes nothing.
function parts(text, limit) {
  const found = [""];
  for (const line of text.split(/(?<=\n)/)) {
    if (line.length > limit) {
      throw new Error(`A paragraph has more than ${limit.toLocaleString("en")} characters. Split it.`);
    }
    if (found.at(-1) && found.at(-1).length + line.length > PART_CHARACTERS) found.push("");
    found[found.length - 1] += line;
  }
  return found;
}

function clear() {
  clearSentences();
  element("time").textContent = "";
}

function showBusy(isBusy) {
  progress.hidden = !isBusy;
  translation.setAttribute("aria-busy", isBusy);
}

async function translateParts(text, limit, signal) {
  let [done, milliseconds] = [0, 0];
  const clearEarlierText = () => done || clear();
  for (const q of parts(text, limit)) {
    const answer = await patiently(() => translate({ q }, signal), signal, clearEarlierText);
    clearEarlierText();
    appendSentences(answer);
    [done, milliseconds] = [done + q.length, milliseconds + answer.milliseconds];
    progress.value = done / text.length;
    element("time").textContent = `${milliseconds.toFixed(1)} ms`;
  }
}

export async function translateText(settings) {
  job.abort();
  const { signal } = (job = new AbortController());
  ({ source: source.lang, target: translation.lang } = languages());
  Object.assign(copy, { disabled: true, textContent: "Copy" });
  withdrawAlternatives();
  showError("text");
  progress.removeAttribute("value");
  const slow = setTimeout(() => signal.aborted || showBusy(true), BUSY_AFTER_MS);
  try {
    if (source.value.trim()) {
      await translateParts(source.value, settings.charLimit, signal);
      copy.disabled = false;
      offerAlternatives();
    } else {
      clear();
      forgetChoices();
      if (key.value || key.ariaInvalid === "true") patiently(() => checkKey(signal), signal).catch(() => {});
    }
  } catch (error) {
    if (signal.aborted) return;
    clear();
    showError("text", error.message);
  } finally {
    clearTimeout(slow);
  }
  showBusy(false);
}

copy.onclick = async () => {
  try {
    await navigator.clipboard.writeText(translation.textContent);
  } catch {
    // Browsers offer that only over HTTPS and on localhost.
    getSelection().selectAllChildren(translation);
    if (!document.execCommand("copy")) return;
  }
  copy.textContent = "Copied";
  await pause(COPIED_MS);
  copy.textContent = "Copy";
};
