// Builds what the page shows of an answer: the options, a rejected text, or the verdict on a rewrite.
import { characterCount } from "./checks.js";
import { copyButton } from "./clipboard.js";
import { counted, element, shortList } from "./dom.js";
import { editsOf, excerpt, inContext, withEdits, withKeywords, withMeaningChanges } from "./marks.js";
import { adviceOnRejection, inPlainWords, reasonForRejection } from "./messages.js";

const REASONS_TO_SKIP = {
  "another sense": "it means something else here",
  "name": "it is part of a name",
  "quoted speech": "it is in a quotation",
  "another language": "its sentence is not in English",
  "another part of speech": "it is another part of speech here",
  "identifier": "it is part of code, an address or a file name",
};

/** Return the nodes that show the service's answer to a row. */
export function answerNodes(row, answer, form) {
  if ("faithful" in answer) return verdict(row, answer);
  if (answer.rejected) return rejection(row, answer, form);
  return options(row, answer, form);
}

/** Return what a screen reader should hear when an answer has come. */
export function headline(answer) {
  if ("faithful" in answer) return answer.faithful ? "The meaning is kept." : "The meaning may have changed.";
  if (answer.rejected) return "No text was accepted.";
  return "Done.";
}

function options(row, answer, form) {
  const texts = answer.alternatives.length > 0 ? answer.alternatives.map(one => one.output) : [answer.output];
  const nodes = [];
  if (answer.caveat) nodes.push(element("p.notice.caveat", inPlainWords(answer.caveat, form)));
  if (texts.length > 1) nodes.push(element("p.hint", `${texts.length} options, the best first.`));
  // The changes describe only the best option.
  const cards = texts.map((text, rank) => option(row, text, rank === 0 ? answer.changes : null));
  nodes.push(element("ol.options", cards));
  if (answer.meaning_changes.length > 0) {
    nodes.push(element("h3", "Left out of your text"));
    nodes.push(element("p.text.source", excerpt(withMeaningChanges(row.source, answer.meaning_changes, "lost"))));
  }
  if (answer.skipped?.length > 0) nodes.push(skippedTerms(row.source, answer.skipped));
  return nodes;
}

function option(row, text, changes) {
  const edits = changes ? editsOf(row.source, text, changes) : [];
  const hasChanges = edits.length > 0;
  const notes = [counted(characterCount(text), "character")];
  if (text === row.source) notes.push("unchanged");
  if (hasChanges) notes.push(counted(edits.length, "change"));

  const marked = hasChanges ? withEdits(text, edits) : withKeywords(text, row.keywords ?? "");
  const footer = element("div.footer", element("span.hint", notes.join(" · ")));
  const card = element("li.card", [element("p.text", marked), footer]);
  if (hasChanges) footer.append(marksSwitch(card));
  footer.append(copyButton(text));
  return card;
}

function marksSwitch(card) {
  const box = element("input");
  box.type = "checkbox";
  box.checked = true;
  box.addEventListener("change", () => card.classList.toggle("unmarked", !box.checked));
  return element("label", [box, " Show changes"]);
}

function skippedTerms(source, skipped) {
  const characters = Array.from(source);
  const describe = term => [
    `“${term.text}” stays, since ${REASONS_TO_SKIP[term.reason] ?? term.reason}.`,
    element("p.hint", inContext(characters, term)),
  ];
  return element("div.skipped", [element("h3", "Left as it was"), shortList(skipped, describe)]);
}

/** A rejected text stands apart from any option, and has no button that copies it. */
function rejection(row, answer, form) {
  const changes = answer.meaning_changes ?? [];
  const parts = [
    element("h3", "This text was not accepted"),
    element("p", `It is the nearest that was found. ${reasonForRejection(answer.error, form)}`),
    ...changesInWords(changes, "Lost"),
  ];
  if (changes.some(change => change.kind === "lost")) {
    parts.push(element("h4", "Your text"));
    parts.push(element("p.text.source", excerpt(withMeaningChanges(row.source, changes, "lost"))));
    parts.push(element("h4", "The nearest text"));
  }
  parts.push(element("p.text.rewrite", withMeaningChanges(answer.rejected, changes, "added")));
  parts.push(element("p", adviceOnRejection(answer, form)));
  return [element("div.card.rejected", parts)];
}

function verdict(row, answer) {
  const changes = answer.meaning_changes;
  const percent = Math.round(100 * answer.confidence);
  const parts = [
    element("h3", headline(answer)),
    element("p.hint", `A model puts the chance that it is kept at ${percent}%. It can be wrong.`),
    ...changesInWords(changes, answer.faithful ? "Left out" : "Lost"),
    element("h4", "Original"),
    element("p.text.source", withMeaningChanges(row.source, changes, "lost")),
    element("h4", "Rewrite"),
    element("p.text.rewrite", withMeaningChanges(row.output, changes, "added")),
  ];
  return [element(answer.faithful ? "div.card.faithful" : "div.card.unfaithful", parts)];
}

/** Return a line for the lost words and one for the added, so that the colours of the marks are not needed. */
function changesInWords(changes, nameForLost) {
  const lines = [];
  for (const [kind, name] of [["lost", nameForLost], ["added", "Added"]]) {
    const words = changes.filter(change => change.kind === kind).map(change => `“${change.text}”`);
    if (words.length > 0) lines.push(element("p.words", [element("b", `${name}: `), words.join(", ")]));
  }
  return lines;
}
