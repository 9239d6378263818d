// The two language pickers, and the button that swaps them.

import { element } from "./elements.js";

const [from, to, swap] = ["from", "to", "swap"].map(element);
let offered = new Map(); // each language's name and targets, by its code
let chosen = {};

export const languages = () => chosen;

const leads = (source, target) => Boolean(offered.get(source)?.targets.includes(target));

function fill(picker, codes, wanted) {
  const options = codes.map((code) => new Option(offered.get(code).name, code));
  picker.replaceChildren(...options.sort((one, other) => one.text.localeCompare(other.text, "en")));
  picker.value = codes.includes(wanted) ? wanted : options[0].value;
}

// Takes the first of the targets that the source leads to.
function choose(source, ...targets) {
  from.value = source;
  fill(to, offered.get(source).targets, targets.find((target) => leads(source, target)));
  chosen = { source, target: to.value };
  swap.disabled = !leads(chosen.target, source);
  swap.title = swap.disabled ? "The server has no model for the other direction." : "Swap the languages";
}

function remembered() {
  try {
    const { source, target } = JSON.parse(localStorage.getItem("languages"));
    return leads(source, target) ? [source, target] : null;
  } catch {
    return null; // nothing is stored yet, or the browser stores nothing
  }
}

export function offerLanguages(listed, first, onChange) {
  offered = new Map(listed.map((language) => [language.code, language]));
  fill(from, listed.filter(({ targets }) => targets.length).map(({ code }) => code));
  choose(...(remembered() ?? [first.source.code, first.target.code]));

  function change(...wanted) {
    choose(...wanted);
    onChange();
    localStorage.setItem("languages", JSON.stringify(chosen));
  }

  from.oninput = () => change(from.value, chosen.target, chosen.source, "en");
  to.oninput = () => change(chosen.source, to.value);
  swap.onclick = () => {
    // Only a finished translation takes the text's place, so that nothing that was typed is lost.
    if (!element("copy").disabled) element("source").value = element("translation").textContent;
    change(chosen.target, chosen.source);
  };
}
