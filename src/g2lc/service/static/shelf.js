// Holds what was in a form when an example or Clear took its place, so that nothing typed is lost.
import { element } from "./dom.js";
import { isSameRow } from "./form.js";

const NAME_LENGTH = 50;

export class Shelf {
  /** `onPutBack` gets the entry that the user picks. An entry is a `row` with its `result`, if it had one. */
  constructor(form, rows, onPutBack) {
    this.form = form;
    this.entries = rows.map(row => ({ row, result: null })); // the latest first
    this.onPutBack = onPutBack;
    this.latest = form.root.querySelector(".put-back");
    this.earlier = form.root.querySelector(".earlier");
    this.latest.addEventListener("click", () => this.putBack(this.entries[0]));
    this.render();
  }

  rows() {
    return this.entries.map(entry => entry.row);
  }

  /** Keep an entry, unless its row is empty or only the example. */
  add(entry) {
    if (isSameRow(entry.row, {}) || isSameRow(entry.row, this.form.example)) return;
    const others = this.entries.filter(other => !isSameRow(other.row, entry.row));
    this.entries = [entry, ...others];
    this.render();
  }

  putBack(entry) {
    this.entries = this.entries.filter(other => other !== entry);
    this.render();
    this.onPutBack(entry);
  }

  render() {
    this.latest.hidden = this.entries.length === 0;
    this.earlier.hidden = this.entries.length < 2;
    const items = this.entries.slice(1).map(entry => {
      const button = element("button.link", nameOf(entry.row));
      button.type = "button";
      button.addEventListener("click", () => this.putBack(entry));
      return element("li", button);
    });
    this.earlier.querySelector("ul").replaceChildren(...items);
  }
}

/** Return the first words of a row. */
function nameOf(row) {
  const text = Object.values(row).find(value => typeof value === "string") ?? "A form with no text";
  const characters = Array.from(text.trim().slice(0, 2 * NAME_LENGTH + 1));
  return characters.slice(0, NAME_LENGTH).join("") + (characters.length > NAME_LENGTH ? "…" : "");
}
