// Which words of an alternative differ from the sentence that is shown.

import { created } from "./elements.js";

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const tokens = (text) => [...segmenter.segment(text)].filter(({ segment }) => segment.trim());

// common[i][j] is the length of the longest subsequence that the lists share from i and j on.
function commonLengths(first, second) {
  const common = Array.from({ length: first.length + 1 }, () => new Array(second.length + 1).fill(0));
  for (let i = first.length - 1; i >= 0; i--) {
    for (let j = second.length - 1; j >= 0; j--) {
      const isSame = first[i].segment === second[j].segment;
      common[i][j] = isSame ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  return common;
}

// Where words are only left out, the word after the gap stands for them.
function differing(words, others) {
  const common = commonLengths(words, others);
  const found = [];
  let [i, j, hasGap] = [0, 0, false];
  while (i < words.length) {
    if (words[i].segment === others[j]?.segment) {
      if (hasGap && found.at(-1) !== words[Math.max(i - 1, 0)]) found.push(words[i]);
      [i, j, hasGap] = [i + 1, j + 1, false];
    } else if (j < others.length && common[i][j + 1] > common[i + 1][j]) {
      [j, hasGap] = [j + 1, true];
    } else {
      found.push(words[i++]);
    }
  }
  return found.length ? found : words.slice(-1);
}

export function withDifferences(text, shown) {
  const nodes = [];
  let position = 0;
  for (const { segment, index } of differing(tokens(text), tokens(shown))) {
    nodes.push(text.slice(position, index), created("strong", { textContent: segment }));
    position = index + segment.length;
  }
  return [...nodes, text.slice(position)];
}
