// Puts the service's messages into a writer's words.

const BY_STATUS = {
  0: "The service did not answer. Check that it is running, and try again.",
  429: "The service is too busy. Try again in a moment.",
  500: "The service failed on this text. Whoever runs it can see why in its log.",
};
const REJECTION =
  /^the best text that obeys the rules(?<where> for .+?)? is rejected: (?<reason>.+?)(?:; loosen (?<fields>[\w ]+))?$/s;
const QUOTED = /((?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)/;
// Messages use some names of fields as ordinary words too: "its source", "the glossary's".
const FIELD_NAME = /(?<!\b(?:its|a|no|the) )\b[a-z_]+\b(?!'s)/g;
const REWORDINGS = [
  [/^no text was found that obeys: it /, "no text was found that obeys every rule: the nearest "],
  [/^no (revision|text) was found that the classifier calls/, "no $1 was found whose “Tone” is"],
  [/\bthe critic\b/, "the check of sense and grammar"],
  [/\b(?:its|the) source\b/, "your text"],
  [/\bthe instruction\b/, "the brief"],
  [/\bthe (prefix|suffix)\b/g, "$1"],
  [/\bthe keyword\b/, "the word"],
  [/\b((?:min|max)_[a-z]+) (\d+)\b/g, "$1 ($2)"],
  [/\bthe avoided\b/, "the unwanted"],
  [/\bconflicts with avoid\b/, "is also in avoid:"],
  [/\bis \d+ tokens too long for \S+/, "is too long for this service's model"],
  [/, as only a Vale rule may; list its words/, "; list the words themselves"],
];

/** Return the problem that a refusal stands for. Its `field` is null if no control of the form is to blame. */
export function problemOf({ status, answer }, form) {
  if (status === 401) return { field: "token", message: "The “Token” is missing or wrong." };
  if (status in BY_STATUS) return { field: null, message: BY_STATUS[status] };
  if (!answer.error) return { field: null, message: `The request did not reach the service (error ${status}).` };
  if (status === 503) return { field: null, message: `The service cannot do this now: ${answer.error}.` };

  const field = form.controls.has(answer.field) ? answer.field : null;
  if (answer.rejected) return { field, message: `No good text was found. ${adviceOnRejection(answer, form)}` };
  const message = inPlainWords(answer.error, form);
  const label = form.label(field);
  return { field, message: label && !message.includes(label) ? `${label}: ${message}` : message };
}

/** Return why a text was rejected, as a sentence. */
export function reasonForRejection(error, form) {
  const parts = REJECTION.exec(error)?.groups;
  if (!parts) return inPlainWords(error, form);
  const reason = parts.reason.replace(/^(it changes the meaning) \(.*\)$/s, "$1"); // the marks show those words
  const where = parts.where?.replace(" for ", "in the sentence that starts ").concat(", ") ?? "";
  return inPlainWords(where + reason, form);
}

/** Return what to change after a rejection, as a sentence. */
export function adviceOnRejection({ error, field }, form) {
  const toLoosen = REJECTION.exec(error)?.groups.fields?.split(" or ") ?? [];
  const labels = toLoosen.map(name => form.label(name)).filter(Boolean);
  if (labels.length > 0) return `Loosen ${labels.join(" or ")}, and try again.`;
  return `Change ${form.label(field) ?? "the request"}, and try again.`;
}

/** Return a message as a sentence, with the form's labels for the names of fields. What it quotes is left alone. */
export function inPlainWords(message, form) {
  const pieces = message.split(QUOTED).map((piece, index) => {
    const isQuoted = index % 2 === 1;
    return isQuoted ? piece : reworded(piece, form);
  });
  const text = pieces.join("");
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

function reworded(text, form) {
  for (const [pattern, replacement] of REWORDINGS) text = text.replace(pattern, replacement);
  return text.replace(FIELD_NAME, word => form.label(word) ?? word);
}
