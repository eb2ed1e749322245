"use strict";
// Users' text only ever enters the page as text nodes.
const byId = id => document.getElementById(id);
const chosenTask = () => document.querySelector("[name=task]:checked");
const fields = [...document.querySelectorAll(".field")];
const controlOf = field => field.querySelector("input, textarea");
const MOST_COMPARED = 4e6; // pairs of words; past that, a change is marked as one block
let running = null;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// The task's own field comes first. A brief or a novelty that is only a wish waits among the further rules.
function showTask() {
  const task = chosenTask(), main = task.dataset.main;
  const brief = byId("instruction").closest(".field");
  (main === "instruction" ? byId("rules") : document.querySelector("#more .fields")).prepend(brief);
  for (const field of fields) {
    field.hidden = !field.dataset.tasks.split(" ").includes(task.value);
    field.classList.toggle("main", controlOf(field).id === main);
  }
  byId("source-hint").textContent = main === "source" ? "" : "Facts or a text to work from, if there are any";
  byId("go").textContent = task.dataset.verb;
  clearErrors();
}

function clearErrors() {
  byId("rejected").hidden = true;
  for (const place of document.querySelectorAll(".error")) place.textContent = "";
  for (const field of fields) controlOf(field).removeAttribute("aria-invalid");
}

function readRow() {
  const row = {};
  for (const field of fields.filter(field => !field.hidden)) {
    const control = controlOf(field), text = control.value;
    if (control.type === "checkbox") {
      if (control.checked) row[control.id] = true;
    } else if (text.trim() && control.id !== "token") {
      // With a comma in it, a list is not split at its spaces.
      row[control.id] = field.classList.contains("list") && /[\p{L}\p{N}]/u.test(text) ? `${text},` : text;
    }
  }
  return row;
}

function showError(message, name) {
  const field = fields.find(field => !field.hidden && controlOf(field).id === name);
  const labelled = message.replace(/\b[a-z]+_[a-z]+\b/g, id => {
    const label = document.querySelector(`label[for=${id}]`);
    return label ? `“${label.textContent}”` : id;
  });
  byId(field ? `${name}-error` : "form-error").textContent = labelled;
  byId("status").textContent = "Nothing was written.";
  if (!field) return;
  field.closest("details")?.setAttribute("open", "");
  controlOf(field).setAttribute("aria-invalid", "true");
  controlOf(field).focus();
}

// It stands apart from the options, and has no button that copies it.
function showRejected(text) {
  byId("rejected-text").textContent = text;
  byId("rejected").hidden = false;
  byId("status").textContent = "No text was accepted.";
}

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
  const wanted = new Set(words((row.keywords ?? "").replace(/[,;|"]/g, " ")).map(word => word.trim().toLowerCase()));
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

function showOptions(result, row, rewrites) {
  const texts = result.alternatives.length ? result.alternatives.map(option => option.output) : [result.output];
  const rules = [...new Set((result.changes ?? []).map(change => change.rule).filter(Boolean))];
  byId("options").replaceChildren(...texts.map((text, at) => {
    const button = element("button", "Copy");
    button.onclick = () => copy(text, button);
    const notes = [`${[...text].length} characters`, ...text === row.source ? ["unchanged"] : [], ...at ? [] : rules];
    return element("li", element("p", ...marked(text, row, rewrites)), element("small", notes.join(" · ")), button);
  }));
  const count = texts.length === 1 ? "One option." : `${texts.length} options, the best first.`;
  byId("status").textContent = result.caveat ? `${count} Note: ${result.caveat}` : count;
  byId("heading").focus();
}

function setRunning(controller) {
  running = controller;
  if (!running && document.activeElement === byId("stop")) byId("go").focus();
  byId("progress").hidden = byId("stop").hidden = !running;
  byId("go").setAttribute("aria-disabled", Boolean(running));
}

async function submit(event) {
  event.preventDefault();
  if (running) return;
  const task = chosenTask(), row = readRow(), token = byId("token")?.value.trim();
  clearErrors();
  byId("options").replaceChildren();
  byId("status").textContent = "Working… The first time, a model is loaded, and may have to be downloaded.";
  setRunning(new AbortController());
  try {
    const headers = { "Content-Type": "application/json", ...token && { Authorization: `Bearer ${token}` } };
    const response = await fetch(`v1/${task.value}`, {
      method: "POST", headers, body: JSON.stringify(row), signal: running.signal,
    });
    const result = await response.json();
    if (response.ok) showOptions(result, row, "rewrites" in task.dataset);
    else showError(result.error, result.field);
    if (!response.ok && result.rejected) showRejected(result.rejected);
  } catch {
    if (running.signal.aborted) byId("status").textContent = "Stopped.";
    else showError("The service did not answer. Is it still running?");
  } finally {
    setRunning(null);
  }
}

byId("tasks").onchange = showTask;
byId("form").onsubmit = submit;
byId("form").onkeydown = event => { if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event); };
byId("stop").onclick = () => running?.abort();
addEventListener("pageshow", showTask);
showTask();
