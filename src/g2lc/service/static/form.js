// One task's controls: their values, their size, and the notes that stand beside them.
import { element, setText } from "./dom.js";

const MOST_CHIPS = 12;

export class Form {
  constructor(root) {
    this.root = root;
    this.controls = new Map([...root.querySelectorAll("[name]")].map(control => [control.name, control]));
    this.example = JSON.parse(root.dataset.example);
    this.required = JSON.parse(root.dataset.required);
    this.more = root.querySelector(".more");
    root.addEventListener("input", event => {
      fitToText(event.target);
      this.countFolded();
    });
    this.more?.addEventListener("toggle", () => this.fitBoxes());
  }

  /** Return the value of each control that is filled in, by its name. This is the row that the service gets. */
  read() {
    const row = {};
    for (const [name, control] of this.controls) {
      if (isFilled(control)) row[name] = control.type === "checkbox" ? true : control.value;
    }
    return row;
  }

  /** Put a row into the controls, and empty the others. Folded controls that it fills come into view. */
  fill(row) {
    for (const [name, control] of this.controls) {
      if (control.type === "checkbox") control.checked = Boolean(row[name]);
      else control.value = row[name] ?? "";
      if (control.selectedIndex === -1) control.value = ""; // a tone that the service does not offer any more
    }
    if (this.countFolded() > 0) this.more.open = true;
    this.fitBoxes();
  }

  /** Return a control's label in quotation marks, or null if the form has no such control. */
  label(name) {
    const control = this.controls.get(name);
    return control ? `“${control.labels[0].textContent}”` : null;
  }

  fitBoxes() {
    for (const control of this.controls.values()) fitToText(control);
  }

  /** Say how many folded controls are filled in, so that no rule applies unseen. Return that number. */
  countFolded() {
    if (!this.more) return 0;
    const count = [...this.more.querySelectorAll("[name]")].filter(isFilled).length;
    setText(this.more.querySelector(".in-use"), count > 0 ? `(${count} in use)` : "");
    return count;
  }

  /** Show a problem beside its control, and no other. Null shows none. */
  showProblem(problem) {
    for (const [name, control] of this.controls) {
      showError(control, problem?.field === name ? problem.message : "");
    }
  }

  /** Move to a control, and unfold it if need be. */
  focus(name) {
    const control = this.controls.get(name);
    if (this.more?.contains(control)) this.more.open = true;
    control.focus({ preventScroll: true });
    control.closest(".field").querySelector(".error").scrollIntoView({ block: "center" });
  }

  /** Show under each list how the service reads it, and below the form any rules that the service adds. */
  showRules(rules) {
    const textsOf = field => rules.filter(rule => rule.field === field).map(rule => rule.text);
    for (const [name, control] of this.controls) {
      const place = control.closest(".list")?.querySelector(".reading");
      if (place) showChips(place, "Read as", textsOf(name));
    }
    showChips(this.root.querySelector(".service-rules"), "This service also applies", textsOf("constraints"));
  }
}

/** Show a message beside a control. An empty one takes the error away. */
export function showError(control, message) {
  setText(control.closest(".field").querySelector(".error"), message);
  if (message) control.setAttribute("aria-invalid", "true");
  else control.removeAttribute("aria-invalid");
}

/** Return whether two rows state the same values. */
export function isSameRow(one, other) {
  const names = Object.keys(one);
  return names.length === Object.keys(other).length && names.every(name => one[name] === other[name]);
}

function isFilled(control) {
  return control.type === "checkbox" ? control.checked : /\S/.test(control.value);
}

/** Make a text box as tall as its text. The style sheet sets the most that it may grow. */
function fitToText(control) {
  if (control.tagName !== "TEXTAREA" || control.offsetParent === null) return;
  const pageOffset = scrollY; // the page is shorter for a moment, which would scroll it
  const borders = control.offsetHeight - control.clientHeight;
  control.style.height = "auto";
  control.style.height = `${control.scrollHeight + borders}px`;
  scrollTo(scrollX, pageOffset);
}

function showChips(place, opening, texts) {
  const parts = texts.slice(0, MOST_CHIPS).flatMap(text => [" ", element("span.chip", text)]);
  const rest = texts.length - MOST_CHIPS;
  if (rest > 0) parts.push(` and ${rest.toLocaleString("en")} more`);
  if (texts.length > 0) parts.unshift(opening);
  place.replaceChildren(...parts);
}
