// The labelling screen. The next few texts are already here, so an answer shows the next one at
// once. Answers are sent in order, and kept in the tab's storage until the service has them.

const $ = (selector) => document.querySelector(selector);
const { step, labeller } = $("#screen").dataset;
const buttons = [...document.querySelectorAll("#labels button")];
const storageKey = JSON.stringify([step, labeller]);
const screenName = (sessionStorage.screen ??= String(Math.random()));
const RETRY_MS = 1500;

const unsaved = JSON.parse(sessionStorage[storageKey] ?? "[]");
const answered = []; // For undo, the newest last.
const passed = new Set(); // Skipped for a second time, and so not offered again on this visit.
let queue = []; // The first is on the screen.
let shown = null;
let sending = false;

function show() {
  const [row] = queue;
  $("#row").hidden = !row;
  $("#end").hidden = Boolean(row) || sending;
  for (const button of [...buttons, $("#skip")]) button.disabled = !row;
  $("#undo").disabled = !answered.length;
  $("#saving").textContent = unsaved.length ? "Saving…" : answered.length ? "Saved" : "";
  if (row && row !== shown) {
    $("#text").textContent = row.text;
    $("#target").hidden = !row.target;
    $("#target b").textContent = [row.target].flat().join(", ");
    $("#again").hidden = !row.again;
    $("#row").scrollTop = 0;
  }
  shown = row;
}

function answer(entry) {
  const row = queue.shift();
  answered.push(row);
  if (entry.skip && row.again) passed.add(row.index);
  save({ index: row.index, ...entry });
}

function undo() {
  const row = answered.pop();
  passed.delete(row.index);
  queue = [row, ...queue.filter(({ index }) => index !== row.index)];
  save({ index: row.index, label: null }, ...(row.again ? [{ index: row.index, skip: true }] : []));
}

function save(...entries) {
  unsaved.push(...entries);
  sessionStorage[storageKey] = JSON.stringify(unsaved);
  if (!sending) send();
  show();
}

async function send() {
  sending = true;
  for (let next = null; !next || unsaved.length; ) {
    const labels = unsaved.slice(0, 1);
    next = await post({ labeller, labels, screen: screenName, passed: [...passed] });
    if (!next) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    unsaved.splice(0, labels.length);
    sessionStorage[storageKey] = JSON.stringify(unsaved);
    take(next);
    show();
  }
  sending = false;
  show();
}

async function post(body) {
  let trouble = "The service cannot be reached.";
  try {
    const response = await fetch(step, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    if (response.ok) {
      $("#trouble").hidden = true;
      return await response.json();
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    trouble = page.querySelector("#problem")?.textContent ?? `The service answered ${response.status}.`;
  } catch {
    // Said below, and tried again.
  }
  const kept = unsaved.length ? " Keep this tab open: your last answers will be sent again." : "";
  Object.assign($("#trouble"), { textContent: trouble + kept, hidden: false });
  return null;
}

// The text on the screen stays, so that a key never lands on a text that was not read.
function take({ rows, skipped, size, labelled_count: labelled }) {
  const kept = queue.slice(0, 1);
  const handled = new Set([...kept, ...unsaved].map(({ index }) => index));
  const fresh = rows.filter(({ index }) => !handled.has(index));
  queue = [...kept, ...fresh.map((row) => ({ ...row, again: skipped.includes(row.index) }))];
  $("#count").textContent = `${labelled.toLocaleString("en")} of ${size.toLocaleString("en")}`;
  Object.assign($("#screen progress"), { max: size || 1, value: labelled });
}

function on(button, act) {
  // A double click would label a text that nobody has read.
  button.addEventListener("click", ({ detail, timeStamp }) => {
    if (detail < 2 || timeStamp - button.clickedAt > 200) act();
    button.clickedAt = timeStamp;
  });
}

for (const button of buttons) on(button, () => answer({ label: button.dataset.label }));
on($("#skip"), () => answer({ skip: true }));
on($("#undo"), undo);

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key === "Backspace" ? "u" : event.key.toLowerCase();
  const button = [...buttons, $("#skip"), $("#undo")].find((x) => x.ariaKeyShortcuts === key);
  if (button) {
    event.preventDefault();
    button.click();
  }
});

addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());

send();
