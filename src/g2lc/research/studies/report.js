// The report's two pickers: a row, whose outputs stand side by side, and a step of one method's search for it.
const byId = id => document.getElementById(id);
const [method, row, at] = ["method", "row", "at"].map(byId);
const searchers = rows.systems.filter(system => system.frames);
searchers.forEach(system => method.add(new Option(system.label, system.label)));
rows.requests.forEach((request, index) => row.add(new Option(`${index + 1}. ${request}`)));

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function frames() {
  const system = searchers[method.selectedIndex];
  const wasGiven = row.selectedIndex < system.given;
  const what = wasGiven ? "To keep this page small, they are only in the method's file." : "It was not given this row.";
  return system.frames[row.selectedIndex] ?? [{ title: "No steps", what }];
}

// Not `disabled`, which would take the keyboard's focus away.
const dim = (id, isOff) => byId(id).setAttribute("aria-disabled", isOff);

function facts(name, { critic, loss, violations }) {
  const found = [element("b", name), ...violations.map(fault => element("span", `barred: ${fault}`, "fault"))];
  if (critic != null) {
    found.push(element("span", `the critic's score: ${(100 * critic).toFixed(critic > 0.99 || critic < 0.01 ? 1 : 0)}%`, "critic"));
    found.at(-1).append(Object.assign(element("meter"), { value: critic, low: 0.5, high: 0.8, optimum: 1 }));
  }
  return loss == null ? found : [...found, element("span", `loss: ${loss.toFixed(2)}`)];
}

function words({ words, places = [], gap, gradient, surprisal }) {
  const boxes = words.map(([word, touched], index) => {
    const box = element("div", "", "word");
    box.append(element("span", word));
    if (gradient?.[index] != null) {
      box.append(element("i", "", "bar"), element("small", gradient[index].toFixed(1), "gradient"));
      box.style.setProperty("--share", `${(100 * gradient[index]) / Math.max(...gradient)}%`);
    }
    if (surprisal?.[index] != null) box.append(element("small", surprisal[index].toFixed(1), "surprisal"));
    box.classList.toggle("touched", touched);
    box.classList.toggle("place", places.some(place => index === Math.min(place, words.length - 1)));
    return box;
  });
  if (gap != null) boxes.splice(gap, 0, element("div", "^", "caret"));
  return boxes;
}

function showSentence(id, name, shown) {
  byId(id).hidden = !shown;
  byId(id).firstElementChild.replaceChildren(...(shown ? facts(name, shown) : []));
  byId(id).lastElementChild.replaceChildren(...(shown ? words(shown) : []));
}

function answerLine(system) {
  const { text, warning, scores } = system.answers[row.selectedIndex];
  const output = element("td", text);
  if (warning) output.append(element("span", warning, "warning"));
  const line = element("tr");
  line.append(element("td", system.label), output);
  scores.forEach((score, column) => {
    const cell = element("td", score);
    cell.dataset.label = rows.columns[column];
    line.append(cell);
  });
  return line;
}

function showRow() {
  byId("request").textContent = rows.requests[row.selectedIndex];
  byId("answers").tBodies[0].replaceChildren(...rows.systems.map(answerLine));
  dim("previous-row", row.selectedIndex === 0);
  dim("next-row", row.selectedIndex === row.length - 1);
}

const LOOKS = {
  text: { badge: "", before: "", after: "The text" },
  taken: { badge: "taken", before: "The draft", after: "After the edit" },
  refused: { badge: "not taken", before: "The draft, which stays", after: "The proposal that was refused" },
};

function showFrame() {
  const frame = frames()[at.valueAsNumber];
  let look = "text";
  if (frame.before) look = frame.taken ? "taken" : "refused";
  byId("frame").className = look;
  byId("badge").textContent = LOOKS[look].badge;
  byId("step").textContent = `${frame.title}.`;
  for (const part of ["what", "why", "caveat", "outcome"]) byId(part).textContent = frame[part] ?? "";
  for (const side of ["before", "after"]) showSentence(side, LOOKS[look][side], frame[side]);
  dim("back", at.valueAsNumber === 0);
  for (const id of ["next", "result"]) dim(id, at.value === at.max);
}

// A view is what the pickers show: a method's label, a row that counts from 1, and a frame that counts from 0.
const currentView = () => ({ method: method.value, row: row.selectedIndex + 1, step: at.valueAsNumber });
const clamp = (number, least, most) => Math.min(Math.max(Math.trunc(number) || least, least), most);

function show(view) {
  method.selectedIndex = Math.max(0, searchers.findIndex(system => system.label === view.method));
  row.selectedIndex = clamp(view.row, 1, row.length) - 1;
  at.max = frames().length - 1;
  at.value = clamp(view.step, 0, frames().length - 1);
  showRow();
  showFrame();
}

// The view is kept in the address, for a reload or a link. The history's entry has it too, since a link to a section
// takes the address.
function remember(address) {
  try {
    history.replaceState(currentView(), "", address);
  } catch {
    // A sandboxed frame has no history to write to, and Safari limits how often it is written.
  }
}

function viewInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return fields.has("row") ? Object.fromEntries(fields) : null;
}

function go(change) {
  show({ ...currentView(), ...change });
  remember(`#${new URLSearchParams(currentView())}`);
}

// The page opens at an edit that was taken, and if there is one, at the one where a gradient gained most.
function interest({ taken, before, after }, isFirstMethod) {
  if (!taken) return 0;
  const gain = before.gradient ? 1 + (after?.critic ?? 0) - (before.critic ?? 0) : 0;
  return 1 + gain + (isFirstMethod ? 4 : 0);
}

function openingView() {
  let best = { worth: 0, view: {} };
  for (const system of searchers) {
    system.frames.forEach((own, index) => own.forEach((frame, step) => {
      const worth = interest(frame, system === searchers[0]);
      if (worth > best.worth) best = { worth, view: { method: system.label, row: index + 1, step } };
    }));
  }
  return best.view;
}

const restore = () => show(viewInAddress() ?? history.state ?? openingView());
restore();
if (viewInAddress()) byId("one-row").scrollIntoView();
addEventListener("pageshow", () => setTimeout(restore)); // a browser may put the menus back as they were
addEventListener("hashchange", () => {
  show(viewInAddress() ?? currentView());
  remember();
});

method.onchange = row.onchange = () => go({ step: 0 });
at.oninput = () => go({});
byId("back").onclick = () => go({ step: currentView().step - 1 });
byId("next").onclick = () => go({ step: currentView().step + 1 });
byId("result").onclick = () => go({ step: frames().length });
byId("previous-row").onclick = () => go({ row: currentView().row - 1, step: 0 });
byId("next-row").onclick = () => go({ row: currentView().row + 1, step: 0 });
