// Finding the text that two members share, whatever its case, accents and punctuation.

const LONGEST = 300;
const graphemes = new Intl.Segmenter();

// The letters and digits of a value, each with the character that it came from and whether a word starts there.
// A mail domain is left out, since strangers share those.
function lettersOf(value) {
  const characters = Array.from(graphemes.segment(value), (part) => part.segment);
  const letters = [];
  let inDomain = false;
  characters.slice(0, LONGEST).forEach((character, at) => {
    const before = characters[at - 1] ?? " ";
    inDomain = character === "@" ? /\S/.test(before) : inDomain && /\S/.test(character);
    const starts = !/\p{L}/u.test(before) || !/\p{L}/u.test(character) || /\p{Ll}\p{Lu}/u.test(before + character);
    const plain = inDomain ? [] : character.normalize("NFKD").toLowerCase().match(/[\p{L}\p{N}]/gu) ?? [];
    plain.forEach((letter, k) => letters.push({ letter, at, starts: starts && !k }));
  });
  return { characters, letters };
}

// The value in runs of [text, whether one of the others has it too].
export function sharedRuns(value, others) {
  if (others.includes(value)) return [[value, true]];
  const { characters, letters } = lettersOf(value);
  const shared = new Set();
  for (const other of others.map((text) => lettersOf(text).letters)) {
    letters.forEach((first, i) => other.forEach((otherFirst, j) => {
      let length = 0;
      while (letters[i + length] && letters[i + length].letter === other[j + length]?.letter) length++;
      const whole = (letters[i + length]?.starts ?? true) && (other[j + length]?.starts ?? true);
      // Short runs agree by chance, unless they start a word on both sides.
      if (length < (first.starts && otherFirst.starts ? (whole ? 2 : 3) : 4)) return;
      for (let k = 0; k < length; k++) shared.add(letters[i + k].at);
    }));
  }
  const runs = [];
  characters.forEach((character, at) => {
    if (runs.at(-1)?.[1] === shared.has(at)) runs.at(-1)[0] += character;
    else runs.push([character, shared.has(at)]);
  });
  return runs;
}
