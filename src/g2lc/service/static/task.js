// One task of the page. It has its own form, request and result, and shares none of them with another task.
import { missingInput, oversizeInput } from "./checks.js";
import { readRules, runTask } from "./client.js";
import { copyWithoutMarks } from "./clipboard.js";
import { Form, isSameRow, showError } from "./form.js";
import { problemOf } from "./messages.js";
import { answerNodes, headline } from "./results.js";
import { Shelf } from "./shelf.js";
import { StatusBar } from "./status.js";
import { loadResult, loadTyping, saveResult, saveTyping } from "./storage.js";

const PAUSE = 300; // milliseconds after a key, at which the service is asked how it reads the rules

export class Task {
  /** `root` is the task's section, and `link` is its link among the tasks. */
  constructor(root, link) {
    this.root = root;
    this.link = link;
    this.name = root.dataset.task;
    this.form = new Form(root.querySelector("form"));
    this.bar = new StatusBar(root.querySelector(".bar"));
    this.result = null; // the latest `answer`, with the `row` that it answers
    this.request = null; // the AbortController of the request that is running
    this.reading = null; // and that of the reading of the rules
    this.timer = null;
    this.isAskedToFill = false; // an empty control is an error only after the user has tried to send it
    this.ruleProblem = null; // what the service found in the rules while they were typed
    this.refusal = null; // the problem for which it refused the row that is in the form

    const typing = loadTyping(this.name) ?? { row: {}, shelved: [] };
    this.shelf = new Shelf(this.form, typing.shelved, entry => this.putBack(entry));
    this.form.fill(typing.row);
    this.showResult(loadResult(this.name));
    this.listen();
  }

  listen() {
    const on = (selector, type, handler) => this.root.querySelector(selector).addEventListener(type, handler);
    on("form", "input", () => this.edited());
    on("form", "submit", event => {
      event.preventDefault();
      this.submit();
    });
    on("form", "keydown", event => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.submit();
    });
    on(".stop", "click", () => this.stop());
    on(".example", "click", () => this.replaceRow(this.form.example, null));
    on(".clear", "click", () => this.replaceRow({}, null));
    on(".show", "click", () => this.root.querySelector(".result h2").focus());
    on(".answer", "copy", copyWithoutMarks);
  }

  setVisible(isVisible) {
    this.root.hidden = !isVisible;
    if (!isVisible) {
      this.link.removeAttribute("aria-current");
      return;
    }
    this.link.setAttribute("aria-current", "page");
    if (!this.request) delete this.link.dataset.state;
    this.form.fitBoxes();
    this.showProblem();
    this.checkRules();
  }

  edited() {
    saveTyping(this.name, { row: this.form.read(), shelved: this.shelf.rows() });
    this.refusal = null;
    if (!this.request) this.bar.say("");
    this.showProblem();
    this.markStaleResult();
    this.reading?.abort();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.checkRules(), PAUSE);
  }

  /** Put another row and its result in place of the present ones, which go on the shelf. */
  replaceRow(row, result) {
    this.stop();
    this.shelf.add({ row: this.form.read(), result: this.result });
    this.form.fill(row);
    this.form.showRules([]);
    this.isAskedToFill = false;
    this.ruleProblem = null;
    this.keepResult(result);
    this.edited();
  }

  putBack({ row, result }) {
    this.replaceRow(row, result);
    // The button that was pressed may have gone, and the focus with it.
    if (document.activeElement === document.body || document.activeElement.hidden) {
      this.root.querySelector(".clear").focus();
    }
  }

  /** Ask the service how it reads the rules, and show that. */
  async checkRules() {
    if (this.name === "verify") return; // it has no rules
    const { source, drafts, ...rules } = this.form.read();
    if (oversizeInput(this.form, rules)) return;
    this.reading?.abort();
    this.reading = new AbortController();
    const { signal } = this.reading;
    const reply = await readRules(this.name, rules, signal);
    if (signal.aborted) return;
    this.form.showRules(reply.status === 200 ? reply.answer : []);
    this.ruleProblem = [413, 422].includes(reply.status) ? problemOf(reply, this.form) : null;
    this.showProblem();
  }

  /** Return what the page itself can tell is wrong with the form, or null. */
  ownProblem() {
    const row = this.form.read();
    const missing = this.isAskedToFill ? missingInput(this.form, row) : null;
    this.isAskedToFill = missing !== null;
    return missing ?? oversizeInput(this.form, row);
  }

  showProblem() {
    this.form.showProblem(this.ownProblem() ?? this.refusal ?? this.ruleProblem);
  }

  async submit() {
    if (this.request) return;
    this.isAskedToFill = true;
    this.refusal = null;
    this.showProblem();
    const problem = this.ownProblem();
    if (problem) {
      this.bar.say("");
      this.form.focus(problem.field);
      return;
    }

    const row = this.form.read();
    const began = performance.now();
    const request = new AbortController();
    this.setRequest(request);
    this.bar.say("Sending…");
    const reply = await runTask(this.name, row, request.signal, progress => this.bar.sayProgress(progress));
    if (request.signal.aborted) return;
    this.setRequest(null);
    const hasResult = reply.status === 200 || Boolean(reply.answer.rejected);
    if (this.root.hidden) this.link.dataset.state = reply.status === 200 ? "done" : "failed";
    if (hasResult) this.receive(row, reply, Math.ceil((performance.now() - began) / 1000));
    else this.fail(row, problemOf(reply, this.form));
  }

  setRequest(request) {
    this.request = request;
    this.bar.setRunning(request !== null);
    if (request) this.link.dataset.state = "working";
    else delete this.link.dataset.state;
  }

  stop() {
    if (!this.request) return;
    this.request.abort();
    this.setRequest(null);
    this.bar.say("Stopped.");
  }

  /** Show an answer. The page moves to it only if the user has not gone on typing, and the focus stays. */
  receive(row, reply, seconds) {
    this.keepResult({ row, answer: reply.answer });
    if (!this.isInForm(row)) {
      this.bar.say("Your earlier request is done.");
      this.bar.show.hidden = false;
      return;
    }
    this.bar.say(headline(reply.answer), `${seconds} s`);
    if (reply.answer.rejected) {
      this.refusal = problemOf(reply, this.form);
      this.showProblem();
    }
    scrollToStart(this.root.querySelector(".result"));
  }

  /** Show why a row was refused: beside the control that is to blame, or else in the bar. */
  fail(row, problem) {
    const token = document.getElementById("token");
    if (problem.field === "token" && token) {
      this.bar.say("");
      showError(token, problem.message);
      token.focus();
    } else if (!this.isInForm(row)) {
      this.bar.sayFailure(`Your earlier request failed. ${problem.message}`);
    } else if (this.form.controls.has(problem.field)) {
      this.bar.say(`See ${this.form.label(problem.field)}.`);
      this.refusal = problem;
      this.showProblem();
      if (!this.root.hidden) this.form.focus(problem.field);
    } else {
      this.bar.sayFailure(problem.message);
    }
  }

  isInForm(row) {
    return isSameRow(row, this.form.read());
  }

  keepResult(result) {
    this.showResult(result);
    saveResult(this.name, result);
  }

  showResult(result) {
    this.result = result;
    const nodes = result ? answerNodes(result.row, result.answer, this.form) : [];
    this.root.querySelector(".answer").replaceChildren(...nodes);
    this.root.querySelector(".placeholder").hidden = result !== null;
    this.markStaleResult();
  }

  /** A result is the answer only while the form holds the very row that it answers. */
  markStaleResult() {
    const isStale = this.result !== null && !this.isInForm(this.result.row);
    const section = this.root.querySelector(".result");
    section.classList.toggle("is-stale", isStale);
    section.querySelector(".stale").hidden = !isStale;
    section.querySelector("h2").textContent = isStale ? "Earlier result" : "Result";
  }
}

/** Bring a section into view. If it is taller than the window, its start is shown. */
function scrollToStart(section) {
  section.scrollIntoView({ block: section.offsetHeight > innerHeight ? "start" : "nearest" });
}
