// Finds what is wrong with a row before it is sent. A problem is a `message`, and the `field` that it is about.
import { counted } from "./dom.js";

const MAX_BYTES = Number(document.body.dataset.maxBytes);

/** Return the problem of the first control that must be filled in and is not, or null. */
export function missingInput(form, row) {
  const group = form.required.find(names => !names.some(name => name in row));
  return group ? { field: group[0], message: `Fill in ${form.label(group[0])}.` } : null;
}

/** Return the problem of the first control that holds more than the service takes, or null. */
export function oversizeInput(form, row) {
  const texts = Object.entries(row).filter(([, value]) => typeof value === "string");
  for (const [field, text] of texts) {
    const excess = excessOf(text, form.controls.get(field).dataset);
    if (excess) return { field, message: `${form.label(field)} is too long. ${excess}` };
  }
  if (new Blob([JSON.stringify(row)]).size <= MAX_BYTES) return null;
  const [field] = texts.reduce((longest, entry) => entry[1].length > longest[1].length ? entry : longest);
  const megabytes = (MAX_BYTES / 1e6).toLocaleString("en");
  return { field, message: `${form.label(field)} is too long. The whole form may hold ${megabytes} MB.` };
}

/** Return a sentence on the limit that a text is past, or null if it is within both. */
function excessOf(text, { maxCharacters, maxWords }) {
  const sentence = (size, limit) => `It has ${size}, and the limit is ${Number(limit).toLocaleString("en")}.`;
  if (maxCharacters && characterCount(text) > Number(maxCharacters)) {
    return sentence(counted(characterCount(text), "character"), maxCharacters);
  }
  if (maxWords && wordCount(text) > Number(maxWords)) {
    return sentence(counted(wordCount(text), "word"), maxWords);
  }
  return null;
}

/** Count code points, as the service does. A string's `length` counts an emoji twice. */
export function characterCount(text) {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}

function wordCount(text) {
  return text.match(/\S+/g)?.length ?? 0;
}
