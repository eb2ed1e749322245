// The bar under a form, which says what the service is doing for the request.
import { counted, setText } from "./dom.js";

export class StatusBar {
  constructor(root) {
    this.send = root.querySelector(".send");
    this.stop = root.querySelector(".stop");
    this.show = root.querySelector(".show");
    this.status = root.querySelector(".status");
    this.counts = root.querySelector(".counts"); // it changes too often to be announced
    this.meter = root.querySelector("progress");
    this.failure = root.querySelector(".failure");
  }

  setRunning(isRunning) {
    if (!isRunning && document.activeElement === this.stop) this.send.focus();
    this.stop.hidden = !isRunning;
    this.send.setAttribute("aria-disabled", isRunning);
  }

  /** Replace all that the bar says. */
  say(status, counts = "") {
    setText(this.status, status);
    setText(this.counts, counts);
    setText(this.failure, "");
    this.meter.hidden = true;
    this.show.hidden = true;
  }

  sayFailure(message) {
    this.say("");
    setText(this.failure, message);
  }

  sayProgress(progress) {
    const counts = [`${Math.floor(progress.seconds)} s`];
    if (progress.drafts > 0) counts.push(`${counted(progress.drafts, "draft")} tried`);
    const isAtWork = ["checking", "searching"].includes(progress.stage);
    if (isAtWork && progress.other_rows > 0) counts.push("taking turns with other requests");
    this.say(stageInWords(progress), counts.join(" · "));

    // The length of a search is not known ahead, so the meter counts only whole sentences.
    if (progress.sentences > 1) {
      this.meter.max = progress.sentences;
      this.meter.value = progress.sentences_done;
      this.meter.hidden = false;
    }
  }
}

function stageInWords({ stage, sentences, sentences_done: done, download_bytes: bytes }) {
  switch (stage) {
    case "waiting":
      return "Waiting for other requests…";
    case "downloading":
      return `Downloading a model (${sizeInWords(bytes)}). This happens only once…`;
    case "loading":
      return "Loading a model…";
    case "checking":
      return "Checking the text…";
    default:
      return sentences > 1 ? `${done} of ${sentences} sentences done…` : "Writing and checking drafts…";
  }
}

function sizeInWords(bytes) {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.ceil(bytes / 1e6)} MB`;
}
