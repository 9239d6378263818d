// Translating files, one after another. Each has a row, which holds its result.

import { element } from "./elements.js";
import { Unavailable, checkKey, languages, patiently, request } from "./server.js";

const rows = element("files");
let queue = Promise.resolve();

const number = (value) => value.toLocaleString("en");

function summary({ doubtful, untranslated }) {
  const doubts = ["No sentence is", "1 sentence is"][doubtful] ?? `${number(doubtful)} sentences are`;
  const left = ["none was", "1 was"][untranslated] ?? `${number(untranslated)} were`;
  return `${doubts} doubtful, and ${left} left untranslated.`;
}

// A browser reports a file that it cannot read, or a refusal in mid-upload, as a failure of the network.
async function contentOf(file, limit) {
  if (file.size > limit) throw new Error(`The file is larger than ${number(limit)} bytes. Split it.`);
  try {
    return new File([await file.arrayBuffer()], file.name);
  } catch {
    throw new Error("This cannot be read. If it is a folder, drop the files that are in it.");
  }
}

async function translated(file, pair, signal) {
  await checkKey(signal); // or the file would go up again at each letter of the key
  const body = new FormData();
  for (const field of Object.entries({ ...pair, api_key: element("key").value, file })) body.append(...field);
  const { answer: counts } = await request("translate_file", { method: "POST", body, signal });
  // A relative address also holds behind a proxy that hides its own from the server.
  const address = `download_file/${counts.translatedFileUrl.split("/").pop()}`;
  const { answer: content, response } = await request(address, { signal }, (whole) => whole.blob()).catch((error) => {
    throw error.status === 404 ? new Unavailable("The server has lost the file. Trying again…") : error;
  });
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
  return { name, content, counts };
}

function addFile(file, limit) {
  const row = rows.appendChild(element("file-row").content.firstElementChild.cloneNode(true));
  const [name, progress, link, note, button] = [".name", "progress", "a", ".note", "button"].map((part) =>
    row.querySelector(part),
  );
  const [job, pair] = [new AbortController(), languages()];
  const cancelled = new Promise((resolve) => job.signal.addEventListener("abort", resolve));
  name.textContent = file.name;
  button.onclick = () => {
    job.abort();
    URL.revokeObjectURL(link.href);
    row.remove();
  };

  async function run() {
    try {
      const content = await contentOf(file, limit);
      const result = await patiently(() => translated(content, pair, job.signal), job.signal);
      const href = URL.createObjectURL(result.content);
      Object.assign(link, { href, download: result.name, textContent: `Download ${result.name}`, hidden: false });
      name.hidden = true;
      note.textContent = summary(result.counts);
    } catch (error) {
      row.className = "failed";
      Object.assign(note, { role: "alert", textContent: error.message });
    }
    progress.hidden = true;
    button.textContent = "Close";
    if (document.activeElement !== element("source") || row.className) row.scrollIntoView({ block: "nearest" });
  }

  row.scrollIntoView({ block: "nearest" });
  queue = queue.then(() => Promise.race([run(), cancelled]));
}

export function translateFiles(files, settings) {
  clearFailures();
  for (const file of files) addFile(file, settings.fileSizeLimit);
}

export function clearFailures() {
  for (const row of rows.querySelectorAll(".failed")) row.remove();
}
