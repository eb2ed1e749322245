// The form: which fields a task has, the row that they make, examples, and messages in the fields' own words.
export const byId = id => document.getElementById(id);
export const chosenTask = () => document.querySelector("[name=task]:checked");
const fields = [...document.querySelectorAll(".field")];
const controlOf = field => field.querySelector("input, textarea");
const valueOf = control => control.type === "checkbox" ? control.checked : control.value;
const controls = fields.map(controlOf).filter(control => control.id !== "token");
const QUOTED_OR_WORD = /(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\b[a-z_]+\b/g;
const ONE_PHRASE = /^[\p{L}\p{N}][\p{L}\p{N}\p{M} '’&-]*$/u;

// Users' text only ever enters the page as text nodes.
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export const labelOf = id => controls.find(control => control.id === id)?.labels[0].textContent;
export const values = () => Object.fromEntries(controls.map(control => [control.id, valueOf(control)]));

export function fill(given) {
  for (const control of controls) control[control.type === "checkbox" ? "checked" : "value"] = given[control.id] ?? "";
  showTask();
}

// The task's own field comes first. A brief that is only a wish waits among the further rules, which are not
// folded away while one of them applies.
export function showTask() {
  const task = chosenTask(), main = task.dataset.main;
  const brief = byId("instruction").closest(".field");
  (main === "instruction" ? byId("fields") : document.querySelector("#more .fields")).prepend(brief);
  for (const field of fields) {
    field.hidden = !field.dataset.tasks.split(" ").includes(task.value);
    field.classList.toggle("main", controlOf(field).id === main);
  }
  if (Object.keys(readRow()).some(id => byId("more").contains(byId(id)))) byId("more").open = true;
  byId("source-hint").textContent = main === "source" ? "" : "Facts or a text to work from, if there are any";
  byId("go").textContent = task.dataset.verb;
  clearErrors();
}

export function readRow() {
  const row = {};
  for (const control of controls) {
    const field = control.closest(".field"), value = valueOf(control);
    if (field.hidden || !(value === true || value.trim?.())) continue;
    // The hint asks for commas, so words with none between them are a phrase.
    row[control.id] = field.classList.contains("list") && ONE_PHRASE.test(value.trim()) ? [value] : value;
  }
  return row;
}

// A message of the service, with the page's labels for the names of fields. What it quotes stays as it is.
export function inPlainWords(message) {
  const labelled = message
    .replace(/^the request has no /, "fill in ").replace(", and no ", " or ")
    .replace(/(?:the )?glossary's/g, "Glossary's").replace("the critic", "the check of sense and grammar")
    .replace(QUOTED_OR_WORD, word => labelOf(word) ? `“${labelOf(word)}”` : word);
  return labelled.charAt(0).toUpperCase() + labelled.slice(1) + (/[.?]$/.test(labelled) ? "" : ".");
}

export function clearErrors() {
  for (const place of document.querySelectorAll(".error")) place.textContent = "";
  for (const field of fields) controlOf(field).removeAttribute("aria-invalid");
}

// The message stands in the bar, which is always in view, and beside its field. Gives that field, if there is one.
export function showError(message, name) {
  const field = fields.find(field => !field.hidden && controlOf(field).id === name);
  byId("form-error").textContent = message;
  if (!field) return null;
  byId(`${name}-error`).textContent = message;
  field.closest("details")?.setAttribute("open", "");
  controlOf(field).setAttribute("aria-invalid", "true");
  return field;
}
