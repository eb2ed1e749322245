// Copies results as plain text.
import { element } from "./dom.js";

/** Return a button that copies a text. */
export function copyButton(text) {
  const button = element("button.copy", "Copy");
  button.type = "button";
  button.addEventListener("click", async () => {
    const isCopied = await copy(text);
    for (const other of document.querySelectorAll(".copy")) other.textContent = "Copy";
    button.textContent = isCopied ? "Copied" : "Select the text to copy it";
    button.focus();
  });
  return button;
}

/** Handle a `copy` event in a result, so that a word processor does not get the colours of the marks. */
export function copyWithoutMarks(event) {
  event.clipboardData.setData("text/plain", getSelection().toString());
  event.preventDefault();
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch { // a page that comes over plain HTTP from another machine has no such clipboard
    const box = element("textarea.offscreen", text);
    document.body.append(box);
    box.select();
    const isCopied = document.execCommand("copy");
    box.remove();
    return isCopied;
  }
}
