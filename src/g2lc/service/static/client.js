// Calls the service. Each call gives a reply: its HTTP `status`, and the `answer`, which is a result or a refusal.

const NO_ANSWER = { status: 0, answer: {} };
const WRONG_TOKEN = { status: 401, answer: {} };

/** Return the reply to a row, and pass each report to `onProgress` meanwhile. Aborting the signal stops the work. */
export function runTask(task, row, signal, onProgress) {
  return post(`v1/${task}/stream`, row, signal, async response => {
    for await (const line of jsonLines(response.body)) {
      if (!line.progress) return line;
      onProgress(line.progress);
    }
    return NO_ANSWER;
  });
}

/** Return the reply that lists a row's rules as the service understands them. */
export function readRules(task, row, signal) {
  return post(`v1/${task}/rules`, row, signal, wholeReply);
}

/** Send a row, and return what `readReply` makes of a good response. The status is 0 if nothing answered. */
async function post(path, row, signal, readReply) {
  const headers = { "Content-Type": "application/json" };
  const token = document.getElementById("token")?.value.trim();
  if (token) {
    if (/[^ -~]/.test(token)) return WRONG_TOKEN; // no header can hold it
    headers.Authorization = `Bearer ${token}`;
  }
  try {
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(row), signal });
    return await (response.ok ? readReply(response) : wholeReply(response));
  } catch {
    return NO_ANSWER;
  }
}

async function wholeReply(response) {
  try {
    return { status: response.status, answer: await response.json() };
  } catch { // a proxy's own page of error
    return response.ok ? NO_ANSWER : { status: response.status, answer: {} };
  }
}

/** Yield the JSON value of each line of a stream, as soon as the line is whole. */
async function* jsonLines(stream) {
  const reader = stream.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (true) {
    const { value, done } = await reader.read();
    if (done) return;
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
