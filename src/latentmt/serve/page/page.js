const ALTERNATIVES = 3;
const ALTERNATIVES_AFTER_MS = 150; // a search costs many translations, so it waits for a pause
const ALTERNATIVES_UP_TO = 500; // characters

const element = (id) => document.getElementById(id);
const [pair, key, source, translation] = ["pair", "key", "source", "translation"].map(element);
let busy = false;
let newest = 0; // counts the edits, so that the answer to an earlier one can be told apart

async function ask(alternatives) {
  const [from, to] = pair.value.split(" ");
  const response = await fetch("translate", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ q: source.value, source: from, target: to, alternatives, api_key: key.value }),
  });
  const answer = await response.json();
  if (response.status === 403) element("key-field").hidden = false;
  const milliseconds = Number(response.headers.get("Server-Timing")?.split("dur=")[1]);
  return { ...answer, milliseconds };
}

const askOrExplain = (alternatives) => ask(alternatives).catch(() => ({ error: "The server does not answer." }));

function show({ translatedText = "", error = "", milliseconds }) {
  translation.textContent = translatedText;
  element("error").textContent = error;
  element("time").textContent = milliseconds ? `${milliseconds.toFixed(1)} ms` : "";
  showAlternatives([]);
}

function showAlternatives(texts) {
  element("others").hidden = !texts.length;
  element("alternatives").replaceChildren(
    ...texts.map((text) => {
      const item = document.createElement("li");
      const button = item.appendChild(document.createElement("button"));
      button.textContent = text;
      button.lang = translation.lang;
      button.onclick = () => {
        [translation.textContent, button.textContent] = [button.textContent, translation.textContent];
      };
      return item;
    }),
  );
}

// One request at a time: edits made meanwhile are sent together once it returns.
async function update() {
  if (busy || !pair.value) return;
  [source.lang, translation.lang] = pair.value.split(" ");
  const edit = newest;
  busy = true;
  const answer = source.value.trim() ? await askOrExplain(0) : {};
  busy = false;
  if (edit !== newest) return update();
  show(answer);
  if (!answer.translatedText || source.value.length > ALTERNATIVES_UP_TO) return;
  await new Promise((resolve) => setTimeout(resolve, ALTERNATIVES_AFTER_MS));
  if (edit !== newest) return;
  const { alternatives = [] } = await askOrExplain(ALTERNATIVES);
  if (edit === newest) showAlternatives(alternatives);
}

for (const control of [pair, key, source]) {
  control.addEventListener("input", () => {
    newest += 1;
    update();
  });
}

try {
  const languages = await (await fetch("languages")).json();
  const names = new Map(languages.map(({ code, name }) => [code, name]));
  for (const { code, name, targets } of languages) {
    pair.append(...targets.map((target) => new Option(`${name} → ${names.get(target)}`, `${code} ${target}`)));
  }
  update();
} catch {
  show({ error: "The server does not answer." });
}
