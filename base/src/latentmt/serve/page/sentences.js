// The translation's sentences: their marks of doubt, their alternatives, and the choices among these.

import { withDifferences } from "./differences.js";
import { created, element, pause } from "./elements.js";
import { patiently, translate } from "./server.js";

const ALTERNATIVES = 3;
const ALTERNATIVES_AFTER_MS = 150; // a search costs many translations, so it waits for a pause in the typing
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const [translation, list, hint] = ["translation", "alternatives", "hint"].map(element);
const choices = new Map(); // by a sentence's identity, so that they outlast edits elsewhere
let sentences = [];
let occurrences = new Map();
let selected;
let search = null; // while no alternatives are on offer

export function clearSentences() {
  [sentences, occurrences] = [[], new Map()];
  translation.replaceChildren();
  element("doubts").hidden = true;
}

export const forgetChoices = () => choices.clear();

export function appendSentences(answer) {
  const text = answer.translatedText;
  let position = 0;
  for (const sentence of answer.sentences) {
    const start = text.indexOf(sentence.translation, position);
    if (start < 0) continue;
    translation.append(text.slice(position, start), nodeOf(sentence));
    position = start + sentence.translation.length;
  }
  translation.append(text.slice(position));
  element("doubts").hidden = !translation.querySelector("mark");
}

function nodeOf({ source, translation: first, confidence, doubtful }) {
  occurrences.set(source, (occurrences.get(source) ?? 0) + 1);
  const identity = `${element("pair").value} ${occurrences.get(source)} ${source}`;
  const node = created(doubtful ? "mark" : "span", {
    className: "sentence",
    role: "button",
    tabIndex: sentences.length ? -1 : 0, // one stop for Tab; the arrows lead to the others
    textContent: choices.get(identity) ?? first,
    title: doubtful ? `Confidence ${confidence.toFixed(2)}` : "",
  });
  const sentence = { identity, source, first, node };
  const at = sentences.push(sentence) - 1;
  node.onclick = () => getSelection().isCollapsed && select(sentence);
  node.onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") select(sentence);
    else if (event.key in STEPS) sentences[at + STEPS[event.key]]?.node.focus();
    else return;
    event.preventDefault();
  };
  return node;
}

// For as long as the translation is not that of the text.
export function withdrawAlternatives() {
  search?.abort();
  search = null;
  showAlternatives([]);
}

export function offerAlternatives() {
  search = new AbortController();
  if (sentences.length === 1) loadAlternatives(sentences[0], ALTERNATIVES_AFTER_MS);
  else if (sentences.length) hint.textContent = "Click a sentence for alternatives.";
}

async function select(sentence) {
  if (!search) return;
  selected?.node.removeAttribute("aria-current");
  (selected = sentence).node.setAttribute("aria-current", true);
  if (await loadAlternatives(sentence, 0)) element("others").scrollIntoView({ block: "nearest" });
}

// Returns whether some are now shown.
async function loadAlternatives(sentence, delay) {
  search.abort();
  const { signal } = (search = new AbortController());
  showAlternatives([]);
  await pause(delay);
  try {
    const fields = { q: sentence.source, alternatives: ALTERNATIVES };
    const texts = new Set([sentence.first, ...cores(await patiently(() => translate(fields, signal), signal))]);
    showAlternatives([...texts].filter((text) => text !== sentence.node.textContent), sentence);
    if (!list.children.length) hint.textContent = "The model has no other wording for this sentence.";
  } catch (error) {
    if (!signal.aborted) hint.textContent = `There are no alternatives. ${error.message}`;
  }
  return !signal.aborted && list.children.length > 0;
}

// The alternatives without the quotation marks or tags around the sentence, which the page shows already.
function cores({ translatedText: text, sentences: own, alternatives }) {
  if (!own.length) return [];
  const last = own.at(-1).translation;
  const [before, after] = [text.indexOf(own[0].translation), text.length - text.lastIndexOf(last) - last.length];
  return alternatives.map((other) => other.slice(before, other.length - after));
}

function showAlternatives(texts, sentence) {
  hint.textContent = "";
  element("others").hidden = !texts.length;
  const buttons = texts.map((_, at) => {
    const onclick = (event) => {
      if (event.detail > 1) return; // the second click of a double click
      [sentence.node.textContent, texts[at]] = [texts[at], sentence.node.textContent];
      choices.set(sentence.identity, sentence.node.textContent);
      label();
    };
    return created("button", { type: "button", lang: translation.lang, dir: "auto", onclick });
  });
  const label = () =>
    buttons.forEach((button, at) => button.replaceChildren(...withDifferences(texts[at], sentence.node.textContent)));
  label();
  list.replaceChildren();
  for (const button of buttons) list.appendChild(created("li")).append(button);
}
