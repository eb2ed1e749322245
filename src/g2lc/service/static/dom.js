// Helpers that build elements. A user's text only ever enters the page as a text node or an attribute's value.

const MOST_LISTED = 30;

/** Return a new element. `kind` is a tag with any classes, as in "p.notice". Strings become text nodes. */
export function element(kind, children = []) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  if (classes.length > 0) made.classList.add(...classes);
  for (const child of [children].flat()) made.append(child);
  return made;
}

/** Return a count with its noun, such as "1 word" or "1,200 words". */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Return a list with one entry for each of the first items, and one that counts the rest. */
export function shortList(items, describe) {
  const entries = items.slice(0, MOST_LISTED).map(item => element("li", describe(item)));
  const rest = items.length - MOST_LISTED;
  if (rest > 0) entries.push(element("li", `and ${rest.toLocaleString("en")} more`));
  return element("ul", entries);
}

/** Set an element's text only if it differs, since a screen reader announces every change to a status. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}
