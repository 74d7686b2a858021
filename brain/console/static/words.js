// Values as a person would say them.

export const CLASSIFICATIONS = ["public", "internal", "confidential", "restricted"];
const SHORTEST_ECHO = 4;

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString()} ${count === 1 ? one : many}`;
export const spaced = (name) => name.replaceAll("_", " ");
/** A name that opens a sentence, such as `notes.md`, keeps its case. */
export const capital = (text) => text.replace(/^\p{Ll}(?=\p{L}*[,:]?(\s|$))/u, (first) => first.toUpperCase());
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

// Days are those of UTC, as on the command line. A document's date is stored as its midnight there.
const inUtc = (time, style) => time && new Date(time).toLocaleString([], { ...style, timeZone: "UTC" });
export const day = (time) => inUtc(time, { dateStyle: "medium" });
export const moment = (time) => time && `${inUtc(time, { dateStyle: "medium", timeStyle: "short" })} UTC`;
export const dated = ({ time, dated_by }) => (dated_by === "modified" ? "undated" : day(time));

export function readable(uri) {
  try {
    return decodeURIComponent(uri.replace(/^file:\/\//, ""));
  } catch {
    return uri; // the name is not UTF-8
  }
}

/** What is not a file, such as a thread or an issue, goes by its title. */
export const fileName = ({ uri, title }) => (!/^(file|s3|git):/.test(uri) && title) || readable(uri).split("/").at(-1);

export function place({ file, ...within }) {
  return [file, placeWithin(within)].filter(Boolean).join(", ");
}

function placeWithin({ chars, region, sheet, range, ...units }) {
  if (range) return `${sheet}!${range}`;
  const [unit, [first, last] = []] = Object.entries(units)[0] ?? [];
  if (!unit || unit === "files") return "";
  return first === last ? `${unit.replace(/s$/, "")} ${first}` : `${unit} ${first}–${last}`;
}

export function columnLetters(number) {
  return number ? columnLetters(Math.floor((number - 1) / 26)) + String.fromCharCode(65 + ((number - 1) % 26)) : "";
}

/** The slice of `text` that has the longest run of the words of `statement`, if that is too long to be chance. */
export function findEcho(text, statement) {
  const split = (prose) =>
    [...new Intl.Segmenter([], { granularity: "word" }).segment(prose)].filter((piece) => piece.isWordLike);
  const wanted = split(statement).map(({ segment }) => segment.toLowerCase());
  const words = split(text);
  let [runs, longest, last] = [[], 0, 0];
  for (const [index, { segment }] of words.entries()) {
    runs = wanted.map((word, place) => (word === segment.toLowerCase() ? (runs[place - 1] ?? 0) + 1 : 0));
    if (Math.max(...runs) > longest) [longest, last] = [Math.max(...runs), index];
  }
  return longest >= SHORTEST_ECHO && [words[last - longest + 1].index, words[last].index + words[last].segment.length];
}
