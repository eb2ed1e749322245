// Sends the form to the service, and keeps the form and the options through an error or a reload.
import { byId, chosenTask, clearErrors, fill, inPlainWords, readRow, showError, showTask, values } from "./form.js";
import { showOptions, showRejected, showRules, textsOf } from "./results.js";

const PAUSE = 250; // milliseconds after a key, at which the rules are read
const NO_ANSWER = "The service did not answer. Is it still running?";
let running = null, reading = null, timer = null;
let answer = null; // the options in hand
let own = null; // what was in the form before an example took its place
let hasTyped = false; // since the form was sent
let news = null; // what the bar's "Show" leads to

// The tab's own storage, which ends with the tab. The token is not kept.
function save() {
  try {
    sessionStorage.g2lc = JSON.stringify({ task: chosenTask().value, values: values(), own, answer, marks: byId("marks").checked });
  } catch { /* it is full, or switched off */ }
}

function restore() {
  let saved = null;
  try {
    saved = JSON.parse(sessionStorage.g2lc);
  } catch { return showTask(); }
  for (const task of document.getElementsByName("task")) if (task.value === saved.task) task.checked = true;
  ({ own, answer } = saved);
  byId("marks").checked = saved.marks;
  fill(saved.values);
  if (answer) present();
}

async function post(path, row, signal) {
  const token = byId("token")?.value.trim();
  const headers = { "Content-Type": "application/json", ...token && { Authorization: `Bearer ${token}` } };
  const response = await fetch(`v1/${chosenTask().value}${path}`, { method: "POST", headers, body: JSON.stringify(row), signal });
  return [response.ok, await response.json()];
}

const messageOf = refusal => refusal.field === "token" ? "Fill in the right “Token”." : inPlainWords(refusal.error);

async function readRules() {
  const { source, ...rules } = readRow();
  reading?.abort();
  const { signal } = reading = new AbortController();
  try {
    const [ok, body] = await post("/rules", rules, signal);
    if (ok) showRules(body);
    else showRules([], messageOf(body));
  } catch {
    if (!signal.aborted) showRules([], NO_ANSWER);
  }
}

function changed() {
  clearTimeout(timer);
  timer = setTimeout(readRules, PAUSE);
  byId("example").textContent = own ? "Put back what I had" : "Fill in an example";
  save();
}

function swapExample() {
  const before = values(), wanted = own ?? JSON.parse(chosenTask().dataset.example);
  const isExample = task => Object.entries(before).every(([id, value]) => (value || "") === (JSON.parse(task.dataset.example)[id] ?? ""));
  own = own || !Object.values(before).some(Boolean) || [...document.getElementsByName("task")].some(isExample) ? null : before;
  fill(wanted);
  changed();
}

function present() {
  const count = textsOf(answer.result).length;
  showOptions(answer);
  byId("about").textContent = count === 1 ? "One option." : `${count} options, the best first.`;
}

// The page moves to what has come only if nothing was typed meanwhile, and the focus stays where it is.
function announce(status, place) {
  byId("status").textContent = status;
  news = place;
  byId("show").hidden = !place || !hasTyped;
  if (place && !hasTyped) place.scrollIntoView({ block: "nearest" });
}

function fail(message, name, rejected) {
  const field = showError(message, name);
  showRejected(rejected);
  if (answer) byId("about").textContent = "These are from your earlier request.";
  announce("", rejected ? byId("rejected") : field);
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
  const { dataset } = chosenTask(), row = readRow(), began = Date.now();
  clearErrors();
  showRejected(null);
  hasTyped = false;
  announce("Working…", null);
  setRunning(new AbortController());
  const slow = setTimeout(() => announce("Working… A long text takes a while, and so does loading the model.", null), 15_000);
  try {
    const [ok, result] = await post("", row, running.signal);
    if (!ok) return fail(messageOf(result), result.field, result.rejected);
    answer = { row, result, rewrites: "rewrites" in dataset };
    byId("marks").checked = "marks" in dataset;
    present();
    save();
    announce(`Done in ${Math.ceil((Date.now() - began) / 1000)} s.`, byId("results"));
  } catch {
    if (running.signal.aborted) announce("Stopped.", null);
    else fail(NO_ANSWER);
  } finally {
    clearTimeout(slow);
    setRunning(null);
  }
}

byId("tasks").onchange = () => { showTask(); changed(); };
byId("form").oninput = event => { hasTyped = event.target.name !== "task"; changed(); };
byId("form").onsubmit = submit;
byId("form").onkeydown = event => { if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event); };
byId("stop").onclick = () => running?.abort();
byId("example").onclick = swapExample;
byId("marks").onchange = () => { showOptions(answer); save(); };
byId("show").onclick = () => { news.scrollIntoView({ block: "nearest" }); byId("show").hidden = true; };
restore();
changed();
