// Keeps each task's typing and result through a reload. The storage is the tab's own, and ends with the tab.

const TYPING = "g2lc.typing.";
const RESULT = "g2lc.result.";
const unsavedTasks = new Set();

export function loadTyping(task) {
  return read(TYPING + task);
}

export function loadResult(task) {
  return read(RESULT + task);
}

/** Save what was typed. If there is no room, the saved results make way. If that is not enough, the user is told. */
export function saveTyping(task, typing) {
  let isSaved = write(TYPING + task, typing);
  if (!isSaved) {
    removeAll(RESULT);
    isSaved = write(TYPING + task, typing);
  }
  if (isSaved) unsavedTasks.delete(task);
  else unsavedTasks.add(task);
  document.getElementById("unsaved").hidden = unsavedTasks.size === 0;
}

/** Save a result. If there is no room, the earlier one must not come back in its place. */
export function saveResult(task, result) {
  if (!write(RESULT + task, result)) removeAll(RESULT + task);
}

export function hasUnsavedTyping() {
  return unsavedTasks.size > 0;
}

function read(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch { // the storage is switched off
    return null;
  }
}

function write(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch { // the storage is full, or switched off
    return false;
  }
}

function removeAll(prefix) {
  try {
    for (const key of Object.keys(sessionStorage)) {
      if (key.startsWith(prefix)) sessionStorage.removeItem(key);
    }
  } catch { // the storage is switched off, so it holds nothing
  }
}
