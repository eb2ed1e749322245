// Starts the page, and shows the task that the address names.
import { showError } from "./form.js";
import { hasUnsavedTyping } from "./storage.js";
import { Task } from "./task.js";

const tasks = [...document.querySelectorAll(".task")].map(section => {
  const link = document.querySelector(`nav a[href="#${section.dataset.task}"]`);
  return new Task(section, link);
});

function chosenTask() {
  return tasks.find(task => location.hash === `#${task.name}`) ?? tasks[0];
}

function showChosenTask() {
  const chosen = chosenTask();
  for (const task of tasks) task.setVisible(task === chosen);
  document.title = `${chosen.link.textContent} · g2lc`;
}

addEventListener("hashchange", showChosenTask);
addEventListener("resize", () => chosenTask().form.fitBoxes());
addEventListener("beforeunload", event => {
  if (hasUnsavedTyping()) event.preventDefault();
});

const token = document.getElementById("token");
token?.addEventListener("input", () => showError(token, ""));
token?.addEventListener("change", () => chosenTask().checkRules());

showChosenTask();
