const ALTERNATIVES = 3;
const ALTERNATIVES_AFTER_MS = 150; // a search costs many translations, so it waits for a pause
const ALTERNATIVES_UP_TO = 500; // characters
const PART_CHARACTERS = 4000; // a long text is sent in parts, which shows how far it has come
const BUSY_AFTER_MS = 150; // or the sign of work would flicker at each key
const RETRY_MS = 2000;
const COPIED_MS = 1500;
const DOUBTFUL_UNDER = 0.5;

const element = (id) => document.getElementById(id);
const [pair, key, source, translation, progress, copy, file, download] = [
  "pair", "key", "source", "translation", "progress", "copy", "file", "download",
].map(element);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const errors = { server: "", text: "", file: "" };
let settings;
let textJob = new AbortController();
let fileJob = new AbortController();

class Unavailable extends Error {}

function showError(place, message) {
  errors[place] = message;
  element("error").textContent = [...new Set(Object.values(errors))].filter(Boolean).join(" ");
}

// Failures are thrown in words for people, not for the authors of API clients.
async function request(path, options = {}) {
  const response = await fetch(path, options).catch(() => null);
  const answer = await response?.json().catch(() => null);
  options.signal?.throwIfAborted();
  if (response?.ok && answer) return { answer, response };
  if (response?.status === 403) {
    element("key-field").hidden = false;
    throw new Error(key.value ? "This API key is wrong." : "This server needs an API key. Enter it above.");
  }
  if (response?.status === 413) throw new Error("This is too large for the server. Split it.");
  if (response?.status === 429) throw new Unavailable("The server is busy. Trying again…");
  throw answer?.error ? new Error(answer.error) : new Unavailable("The server does not answer. Trying again…");
}

// Repeats the attempt for as long as the server is away.
async function patiently(place, attempt) {
  for (;;) {
    try {
      const result = await attempt();
      showError(place, "");
      return result;
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      showError(place, error.message);
      await pause(RETRY_MS);
    }
  }
}

function fields() {
  const [from, to] = pair.value.split(" ");
  return { source: from, target: to, api_key: key.value };
}

async function ask(q, alternatives, signal) {
  const body = JSON.stringify({ q, alternatives, sentences: true, ...fields() });
  const headers = { "Content-Type": "application/json" };
  const { answer, response } = await request("translate", { method: "POST", headers, body, signal });
  return { ...answer, milliseconds: Number(response.headers.get("Server-Timing")?.split("dur=")[1] ?? 0) };
}

// Each line is translated on its own, so cutting between lines changes nothing.
function parts(text) {
  const found = [""];
  for (const line of text.split(/(?<=\n)/)) {
    if (line.length > settings.charLimit) {
      throw new Error(`A paragraph has more than ${settings.charLimit.toLocaleString("en")} characters. Split it.`);
    }
    if (found.at(-1) && found.at(-1).length + line.length > PART_CHARACTERS) found.push("");
    found[found.length - 1] += line;
  }
  return found;
}

// The text as nodes, with a mark around each doubtful sentence.
function marked(text, sentences = []) {
  const nodes = [];
  let position = 0;
  for (const { translation: sentence, confidence } of sentences) {
    const start = text.indexOf(sentence, position);
    if (start < 0) continue;
    const mark = Object.assign(document.createElement("mark"), {
      textContent: sentence,
      title: `Confidence ${confidence.toFixed(2)}`,
    });
    nodes.push(text.slice(position, start), confidence < DOUBTFUL_UNDER ? mark : sentence);
    position = start + sentence.length;
  }
  return [...nodes, text.slice(position)];
}

function show(nodes = [], milliseconds = 0) {
  translation.replaceChildren(...nodes);
  element("doubts").hidden = !translation.querySelector("mark");
  element("time").textContent = milliseconds ? `${milliseconds.toFixed(1)} ms` : "";
  copy.disabled = !translation.textContent;
}

function showBusy(isBusy) {
  progress.hidden = !isBusy;
  translation.setAttribute("aria-busy", isBusy);
}

function showAlternatives(texts) {
  element("others").hidden = !texts.length;
  element("alternatives").replaceChildren(
    ...texts.map((text) => {
      const item = document.createElement("li");
      const button = item.appendChild(document.createElement("button"));
      button.textContent = text;
      button.lang = translation.lang;
      button.onclick = (event) => {
        if (event.detail > 1) return; // the second click of a double click
        [translation.textContent, button.textContent] = [button.textContent, translation.textContent];
        element("doubts").hidden = true;
      };
      return item;
    }),
  );
}

async function translateText(text, signal) {
  let [translated, done, total] = [[], 0, 0];
  for (const part of parts(text)) {
    const { translatedText, sentences, milliseconds } = await patiently("text", () => ask(part, 0, signal));
    translated.push(...marked(translatedText, sentences));
    [done, total] = [done + part.length, total + milliseconds];
    progress.value = done / text.length;
    show(translated, total);
    copy.disabled = done < text.length;
  }
}

async function update() {
  element("growing").dataset.text = source.value;
  if (!settings) return;
  textJob.abort();
  const { signal } = (textJob = new AbortController());
  const text = source.value;
  [source.lang, translation.lang] = pair.value.split(" ");
  showAlternatives([]);
  progress.removeAttribute("value");
  const slow = setTimeout(() => signal.aborted || showBusy(true), BUSY_AFTER_MS);
  try {
    if (text.trim()) {
      await translateText(text, signal);
    } else {
      show();
      showError("text", "");
    }
  } catch (error) {
    if (signal.aborted) return;
    show();
    showError("text", error.message);
  } finally {
    clearTimeout(slow);
  }
  showBusy(false);
  if (!translation.textContent || text.length > ALTERNATIVES_UP_TO) return;
  await pause(ALTERNATIVES_AFTER_MS);
  // The translation stands whether or not alternatives follow.
  ask(text, ALTERNATIVES, signal).then(({ alternatives = [] }) => showAlternatives(alternatives), () => {});
}

function showFileBusy(isBusy) {
  element("file-progress").hidden = element("cancel").hidden = !isBusy;
}

function cancelFile() {
  fileJob.abort();
  download.hidden = true;
  showFileBusy(false);
  showError("file", "");
}

async function translateFile(chosen) {
  cancelFile();
  const { signal } = (fileJob = new AbortController());
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields(), file: chosen })) body.append(name, value);
  showFileBusy(true);
  try {
    const { answer } = await patiently("file", () => request("translate_file", { method: "POST", body, signal }));
    // A relative link also holds behind a proxy that hides its own address from the server.
    download.href = `download_file/${answer.translatedFileUrl.split("/").pop()}`;
    download.textContent = `Download the translation of ${chosen.name}`;
    download.hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    showError("file", error.message);
  }
  showFileBusy(false);
}

async function copyTranslation() {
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
}

async function connect() {
  const [languages, given] = await Promise.all(["languages", "frontend/settings"].map((path) => request(path))).catch(
    () => Promise.reject(new Unavailable("The server does not answer. Trying again…")),
  );
  settings = given.answer;
  const names = new Map(languages.answer.map(({ code, name }) => [code, name]));
  for (const { code, name, targets } of languages.answer) {
    pair.append(...targets.map((target) => new Option(`${name} → ${names.get(target)}`, `${code} ${target}`)));
  }
  pair.value = `${settings.language.source.code} ${settings.language.target.code}`;
  file.accept = settings.supportedFilesFormat.join(",");
  element("formats").textContent = `Or drop one here: ${settings.supportedFilesFormat.join(" ")}`;
  element("choose").disabled = false;
  element("key-field").hidden = !settings.keyRequired;
  if (settings.keyRequired && !key.value && !source.value) key.focus();
}

for (const control of [pair, key, source]) control.addEventListener("input", update);
pair.addEventListener("input", cancelFile);
key.addEventListener("input", () => {
  showError("file", "");
  localStorage.setItem("api_key", key.value);
});
copy.onclick = copyTranslation;
element("choose").onclick = () => file.click();
element("cancel").onclick = cancelFile;
file.onchange = () => {
  if (file.files.length) translateFile(file.files[0]);
  file.value = ""; // so that the same file can be chosen again
};
document.ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (settings) translateFile(event.dataTransfer.files[0]);
};

try {
  key.value = localStorage.getItem("api_key") ?? "";
} catch {
  // A browser that is set to store nothing still translates.
}
await patiently("server", connect);
update();
