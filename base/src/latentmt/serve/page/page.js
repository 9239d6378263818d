// Learns what the server offers, and then ties the controls to their work.

import { showError } from "./alert.js";
import { element } from "./elements.js";
import { clearFailures, translateFiles } from "./files.js";
import { patiently, request } from "./server.js";
import { translateText } from "./text.js";

const [pair, key, source, file] = ["pair", "key", "source", "file"].map(element);

async function connect() {
  const languages = (await request("languages")).answer;
  const settings = (await request("frontend/settings")).answer;
  const names = new Map(languages.map(({ code, name }) => [code, name]));
  for (const { code, name, targets } of languages) {
    pair.append(...targets.map((target) => new Option(`${name} → ${names.get(target)}`, `${code} ${target}`)));
  }
  pair.value = `${settings.language.source.code} ${settings.language.target.code}`;
  file.accept = settings.supportedFilesFormat.join(",");
  element("formats").textContent = `Or drop files here: ${settings.supportedFilesFormat.join(" ")}`;
  element("choose").disabled = false;
  element("key-field").hidden = !settings.keyRequired;
  if (settings.keyRequired && !key.value && !source.value) key.focus();
  return settings;
}

try {
  key.value = localStorage.getItem("api_key") ?? "";
} catch {
  // A browser that is set to store nothing still translates.
}
const connected = patiently(connect);
const withSettings = (work) => connected.then(work, (error) => showError("settings", error.message));

function update() {
  element("growing").dataset.text = source.value;
  withSettings(translateText);
}

function take([...files]) {
  withSettings((settings) => translateFiles(files, settings));
}

for (const control of [pair, key, source]) control.addEventListener("input", update);
source.addEventListener("input", clearFailures);
key.addEventListener("input", () => localStorage.setItem("api_key", key.value));
element("choose").onclick = () => file.click();
file.onchange = () => {
  take(file.files);
  file.value = ""; // so that the same file can be chosen again
};
document.ondragover = (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  take(event.dataTransfer.files);
};
update();
