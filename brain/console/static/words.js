// Values as a person would say them.

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString()} ${count === 1 ? one : many}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export const day = (time) => time && new Date(time).toLocaleDateString([], { dateStyle: "medium" });
export const clock = (time) => time && new Date(time).toLocaleTimeString([], { timeStyle: "short" });
export const moment = (time) => time && `${day(time)}, ${clock(time)}`;

export function readable(uri) {
  try {
    return decodeURIComponent(uri.replace(/^file:\/\//, ""));
  } catch {
    return uri; // the name is not UTF-8
  }
}

export const fileName = ({ uri, title }) => (uri.startsWith("brain:") && title) || readable(uri).split("/").at(-1);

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
