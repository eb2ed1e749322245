// Turns a text and the service's spans into nodes with marks. The service counts offsets in code points, and
// JavaScript's strings count in UTF-16 units, so each text is first split into an array of code points.
import { element } from "./dom.js";

const CONTEXT = 80; // characters that an excerpt keeps on each side of a mark
const SPACE = /\s/;
const WORD = /([\p{L}\p{N}\p{M}]+)/u;

/**
 * Return the service's `changes` as edits of the output: what each `deleted`, and the `start` and `end` of what it put
 * in. Replacements that only a space separates become one, which reads better.
 *
 * A correction's changes leave white space out, so the source and the output are matched by their other characters.
 */
export function editsOf(source, output, changes) {
  const before = Array.from(source);
  const after = Array.from(output);
  const edits = [];
  let sourceAt = 0;
  for (const change of changes) {
    const last = edits.at(-1);
    const kept = before.slice(sourceAt, change.start);
    const inserted = Array.from(change.after);
    let start = endOfKept(kept, after, last?.end ?? 0);
    while (!startsWith(after, inserted, start) && SPACE.test(after[start] ?? "")) start++;
    if (!startsWith(after, inserted, start)) return [];

    const edit = { deleted: change.before, start, end: start + inserted.length };
    if (last && kept.join("") === " " && isReplacement(last) && isReplacement(edit)) {
      last.deleted += ` ${edit.deleted}`;
      last.end = edit.end;
    } else {
      edits.push(edit);
    }
    sourceAt = change.start + Array.from(change.before).length;
  }
  return edits;
}

function isReplacement(edit) {
  return edit.deleted !== "" && edit.end > edit.start;
}

/** Return the output with its edits marked. The text of the nodes is exactly the output. */
export function withEdits(output, edits) {
  const characters = Array.from(output);
  const nodes = [];
  let done = 0;
  for (const { deleted, start, end } of edits) {
    nodes.push(characters.slice(done, start).join(""));
    if (deleted) nodes.push(deletion(deleted));
    if (end > start) nodes.push(element("ins", characters.slice(start, end).join("")));
    done = end;
  }
  nodes.push(characters.slice(done).join(""));
  return nodes;
}

/** Return where a stretch that was kept from the source ends in the output, given where it starts. */
function endOfKept(kept, output, start) {
  if (startsWith(output, kept, start)) return start + kept.length;
  let left = kept.filter(character => !SPACE.test(character)).length;
  let end = start;
  for (; left > 0 && end < output.length; end++) {
    if (!SPACE.test(output[end])) left--;
  }
  return end;
}

function startsWith(characters, opening, start) {
  return opening.every((character, offset) => characters[start + offset] === character);
}

/** Return a mark for deleted words. The style sheet draws them from an attribute, so no selection can copy them. */
function deletion(text) {
  const mark = element("del");
  mark.dataset.text = text;
  return mark;
}

/** Return a text with its meaning changes of one kind marked: "lost" for a source, "added" for a rewrite. */
export function withMeaningChanges(text, meaningChanges, kind) {
  const characters = Array.from(text);
  const spans = meaningChanges.filter(change => change.kind === kind).sort((one, other) => one.start - other.start);
  const nodes = [];
  let done = 0;
  for (const span of spans) {
    const start = Math.max(span.start, done);
    const end = span.start + Array.from(span.text).length;
    if (end <= start) continue;
    nodes.push(characters.slice(done, start).join(""));
    nodes.push(element(`mark.${kind}`, characters.slice(start, end).join("")));
    done = end;
  }
  nodes.push(characters.slice(done).join(""));
  return nodes;
}

/** Return marked nodes in which each long stretch with no mark is cut down to its ends. */
export function excerpt(nodes) {
  return nodes.map(node => {
    if (typeof node !== "string" || node.length <= 4 * CONTEXT) return node;
    const characters = Array.from(node);
    const opening = characters.slice(0, CONTEXT).join("").replace(/\s+\S*$/, "");
    const ending = characters.slice(-CONTEXT).join("").replace(/^\S*\s+/, "");
    return `${opening} […] ${ending}`;
  });
}

/** Return a text in which the words that the user listed stand out. */
export function withKeywords(text, keywords) {
  const isWord = index => index % 2 === 1;
  const listed = new Set(keywords.toLowerCase().split(WORD).filter((_, index) => isWord(index)));
  return text.split(WORD).map(piece => listed.has(piece.toLowerCase()) ? element("b", piece) : piece);
}

/** Return a span of a source, given as its `characters`, with a few words on each side. */
export function inContext(characters, { start, text }) {
  const end = start + Array.from(text).length;
  const reach = CONTEXT / 2;
  let before = characters.slice(Math.max(0, start - reach), start).join("");
  let after = characters.slice(end, end + reach).join("");
  if (start > reach) before = before.replace(/^\S*/, "…");
  if (end + reach < characters.length) after = after.replace(/\S*$/, "…");
  return [before, element("b", text), after];
}
