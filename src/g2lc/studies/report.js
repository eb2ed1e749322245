// The report's two pickers: a row, whose outputs stand side by side, and a step of one method's search for it.
const byId = id => document.getElementById(id);
const [method, row, at] = ["method", "row", "at"].map(byId);
const searchers = rows.systems.filter(system => system.rows[0].frames.length);
searchers.forEach(system => method.add(new Option(system.label)));
rows.requests.forEach((request, index) => row.add(new Option(`${index + 1}. ${request}`)));

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function framesOf(system, index) {
  const own = system.rows[index];
  if (own?.frames.length) return own.frames;
  return [{ title: "No steps", what: own ? "To keep this page small, they are only in the method's file." : "It was not given this row." }];
}

const frames = () => framesOf(searchers[method.selectedIndex], row.selectedIndex);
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

function words({ words, places = [], gradient, surprisal }) {
  return words.map(([word, touched], index) => {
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
}

function showSentence(id, name, shown) {
  byId(id).hidden = !shown;
  byId(id).firstElementChild.replaceChildren(...(shown ? facts(name, shown) : []));
  byId(id).lastElementChild.replaceChildren(...(shown ? words(shown) : []));
}

function showRow() {
  byId("request").textContent = rows.requests[row.selectedIndex];
  byId("answers").tBodies[0].replaceChildren(...rows.systems.map(system => {
    const line = element("tr");
    line.append(...[system.label, ...(system.rows[row.selectedIndex]?.cells ?? ["(not given this row)"])].map(cell => element("td", cell)));
    return line;
  }));
  dim("previous-row", row.selectedIndex === 0);
  dim("next-row", row.selectedIndex === row.length - 1);
}

function draw() {
  at.max = frames().length - 1;
  const frame = frames()[at.valueAsNumber];
  dim("back", at.valueAsNumber === 0);
  for (const id of ["next", "result"]) dim(id, at.value === at.max);
  byId("step").textContent = `${frame.title}.`;
  for (const part of ["what", "why", "outcome"]) byId(part).textContent = frame[part] ?? "";
  showSentence("before", "The draft", frame.before);
  showSentence("after", frame.before ? "The edit" : "The text", frame.after);
  showRow();
}

function goTo(index) {
  at.max = frames().length - 1;
  at.value = Math.max(0, index);
  draw();
}

// The page opens at an edit that was taken, and if there is one, at the one where a gradient gained most.
function interest({ edits, before, after }) {
  return edits ? 1 + (before.gradient ? 1 + (after.critic ?? 0) - (before.critic ?? 0) : 0) : 0;
}

let opening = { worth: -1 };
searchers.forEach((system, m) => system.rows.forEach((own, r) => own.frames.forEach((frame, index) => {
  const worth = interest(frame) && interest(frame) + 4 * !m;
  if (worth > opening.worth) opening = { worth, m, r, index };
})));
[method.selectedIndex, row.selectedIndex] = [opening.m, opening.r];
goTo(opening.index);

method.onchange = row.onchange = () => goTo(0);
at.oninput = draw;
byId("back").onclick = () => goTo(at.valueAsNumber - 1);
byId("next").onclick = () => goTo(at.valueAsNumber + 1);
byId("result").onclick = () => goTo(frames().length);
for (const [id, change] of [["previous-row", -1], ["next-row", 1]]) {
  byId(id).onclick = () => {
    row.selectedIndex = Math.min(Math.max(row.selectedIndex + change, 0), row.length - 1);
    goTo(0);
  };
}
addEventListener("pageshow", () => setTimeout(draw)); // a browser may put the menus back as they were
