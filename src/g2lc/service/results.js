// What the service has answered: the rules as it understood them, the options, and what to know about those.
import { byId, element, inPlainWords, labelOf } from "./form.js";

const MOST_COMPARED = 4e6; // pairs of words; past that, a change is marked as one block
const MOST_LISTED = 200; // items of one rule, and terms that were left
const REASONS = {
  "another sense": "it means something else here",
  "name": "it is part of a name",
  "quoted speech": "it is in a quotation",
  "another language": "its sentence is not in English",
  "another part of speech": "it is another part of speech here",
  "identifier": "it is part of code, an address or a file name",
};

// The longest common subsequence of two lists of words, as runs that are kept, deleted or inserted.
function differences(before, after) {
  let head = 0, tail = 0;
  while (head < Math.min(before.length, after.length) && before[head] === after[head]) head++;
  while (head + tail < Math.min(before.length, after.length) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const old = before.slice(head, before.length - tail), now = after.slice(head, after.length - tail);
  const compared = old.length * now.length <= MOST_COMPARED, width = now.length + 1;
  const common = new Uint16Array(compared ? (old.length + 1) * width : 0);
  const same = (i, j) => compared && i < old.length && old[i] === now[j];
  for (let i = compared ? old.length - 1 : -1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      const at = i * width + j;
      common[at] = same(i, j) ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  const runs = [["", before.slice(0, head).join("")]];
  const add = (tag, word) => runs.at(-1)[0] === tag ? runs.at(-1)[1] += word : runs.push([tag, word]);
  for (let i = 0, j = 0; i < old.length || j < now.length;) {
    const deletes = j === now.length || !compared || common[(i + 1) * width + j] >= common[i * width + j + 1];
    if (same(i, j)) add("", old[i++]), j++;
    else if (i < old.length && deletes) add("del", old[i++]);
    else add("ins", now[j++]);
  }
  add("", before.slice(before.length - tail).join(""));
  return runs;
}

function marked(text, row, rewrites) {
  const words = text => text.match(/\s*(?:[\p{L}\p{N}\p{M}'’]+|\S)|\s+/gu) ?? [];
  const wanted = new Set(words(String(row.keywords ?? "").replace(/[,;|"]/g, " ")).map(word => word.trim().toLowerCase()));
  const runs = rewrites
    ? differences(words(row.source), words(text))
    : words(text).map(word => [wanted.has(word.trim().toLowerCase()) ? "mark" : "", word]);
  return runs.flatMap(([tag, run]) => {
    const bare = run.trimStart();
    return tag ? [run.slice(0, run.length - bare.length), element(tag, bare)] : [run];
  });
}

async function copy(text, button) {
  try {
    await navigator.clipboard.writeText(text);
  } catch { // a page that is served over plain HTTP from another machine has no such clipboard
    const area = document.body.appendChild(element("textarea", text));
    area.select();
    document.execCommand("copy");
    area.remove();
    button.focus();
  }
  for (const other of document.querySelectorAll("#options button")) other.textContent = "Copy";
  button.textContent = "Copied";
}

function someOf(items, shown) {
  const more = items.length - MOST_LISTED;
  return [...items.slice(0, MOST_LISTED), ...more > 0 ? [`and ${more.toLocaleString("en")} more`] : []].map(shown);
}

export function showRules(rules, note) {
  const byField = new Map();
  for (const { field, text } of rules) (byField.get(field) ?? byField.set(field, []).get(field)).push(text);
  byId("rules").replaceChildren(...[...byField].flatMap(([field, texts]) => [
    element("dt", labelOf(field) ?? "Rules of this service"), ...someOf(texts, text => element("dd", text)),
  ]));
  byId("rules-note").textContent = note ?? (rules.length ? "" : "There are none yet.");
}

// It stands apart from the options, and has no button that copies it.
export function showRejected(text) {
  byId("rejected-text").textContent = text ?? "";
  byId("rejected").hidden = !text;
}

function skippedTerm({ start, text, reason }, characters) {
  const end = start + [...text].length;
  const before = characters.slice(Math.max(0, start - 30), start).join(""), after = characters.slice(end, end + 30).join("");
  const place = element("small", start > 30 ? before.replace(/^\S*/, "…") : before, element("b", text),
    end + 30 < characters.length ? after.replace(/\S*$/, "…") : after);
  return [`“${text}” stays, since ${REASONS[reason] ?? reason}.`, place];
}

export const textsOf = result => result.alternatives.length ? result.alternatives.map(one => one.output) : [result.output];

// `answer` is the row that was sent, its result, and whether its task `rewrites` a text.
export function showOptions({ row, result, rewrites }) {
  const texts = textsOf(result), showsChanges = byId("marks").checked, characters = [...row.source ?? ""];
  byId("options").replaceChildren(...texts.map(text => {
    const button = element("button", "Copy");
    button.onclick = () => copy(text, button);
    const notes = [`${[...text].length} characters`, ...text === row.source ? ["unchanged"] : []];
    const shown = rewrites && !showsChanges ? [text] : marked(text, row, rewrites);
    return element("li", element("p", ...shown), element("small", notes.join(" · ")), button);
  }));
  byId("marking").hidden = !rewrites;
  byId("caveat").textContent = result.caveat ? inPlainWords(result.caveat) : "";
  byId("caveat").hidden = !result.caveat;
  const skipped = result.skipped ?? [];
  byId("skipped-terms").replaceChildren(
    ...someOf(skipped, one => element("li", ...one.reason ? skippedTerm(one, characters) : [one])));
  byId("skipped").hidden = !skipped.length;
}
