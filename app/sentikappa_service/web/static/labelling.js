// The labelling screen. The next few texts are already here, so an answer shows the next one at
// once. Answers are sent in order, and kept in the tab's storage until the service has them.

const $ = (selector) => document.querySelector(selector);
const { step, labeller } = $("#screen").dataset;
const buttons = [...document.querySelectorAll("#labels button")];
const storageKey = JSON.stringify([step, labeller]);
const screenName = (sessionStorage.screen ??= String(Math.random()));
const RETRY_MS = 1500;
const QUOTED_CHARACTERS = 200;

const unsaved = JSON.parse(sessionStorage[storageKey] ?? "[]");
// Each is a row as it was before, and its new label or null for a skip. The newest is last.
const answered = [];
const passed = new Set(); // Skipped for a second time, and so not offered again on this visit.
let queue = []; // The first is on the screen.
let shown = null;
let sending = false;
let isNewlyOpened = true;

// The service counts in code points, and a string's own indexes would count an emoji twice.
function withMentionsMarked({ text, mentions }) {
  const characters = [...text];
  const piece = (start, end) => characters.slice(start, end).join("");
  const parts = [];
  let done = 0;
  for (const [start, end] of mentions) {
    const mark = Object.assign(document.createElement("mark"), { textContent: piece(start, end) });
    parts.push(piece(done, start), mark);
    done = end;
  }
  return [...parts, piece(done)];
}

function show() {
  const [row] = queue;
  $("#row").hidden = !row;
  $("#end").hidden = Boolean(row) || sending;
  for (const button of [...buttons, $("#skip")]) button.disabled = !row;
  $("#undo").disabled = $("#earlier").disabled = !answered.length;
  $("#saving").textContent = unsaved.length ? "Saving…" : answered.length ? "Saved" : "";
  $("#last span").textContent = answered.length ? "Last answer:" : "";
  describe($("#last"), answered.at(-1));
  if (row && row !== shown) {
    $("#text").replaceChildren(...withMentionsMarked(row));
    $("#target").hidden = !row.target;
    $("#target b").textContent = [row.target].flat().join(", ");
    $("#again").hidden = !row.again && !row.label;
    $("#again").textContent = row.label ? `You labelled it ${row.label}` : "Skipped earlier";
    $("#row").scrollTop = 0;
    // Then Space and the arrows scroll the text, and cannot press the last button again.
    $("#row").focus();
  }
  shown = row;
}

function describe(element, given) {
  element.querySelector("b").textContent = given ? (given.label ?? "skipped") : "";
  element.querySelector("bdi").textContent = given?.row.text.slice(0, QUOTED_CHARACTERS) ?? "";
}

function answer(label) {
  const row = queue.shift();
  if (label === null && row.label) return show(); // A skip takes no label away.
  answered.push({ row, label });
  if (label === null && row.again) passed.add(row.index);
  save(label === null ? { index: row.index, skip: true } : { index: row.index, label });
}

function bringBack(row) {
  passed.delete(row.index);
  queue = [row, ...queue.filter(({ index, label }) => index !== row.index && !label)];
}

function undo() {
  const { row } = answered.pop();
  const { index, again, label = null } = row;
  bringBack(row);
  save({ index, label }, ...(again ? [{ index, skip: true }] : []));
}

function listAnswers() {
  const newest = new Map(answered.toReversed().map(({ row }) => [row.index, null]));
  for (const given of answered) newest.set(given.row.index, given);
  const items = [...newest.values()].map((given) => {
    const item = $("#answers template").content.firstElementChild.cloneNode(true);
    describe(item, given);
    item.querySelector("button").addEventListener("click", () => {
      $("#answers").close();
      bringBack({ ...given.row, label: given.label, again: given.label === null });
      show();
    });
    return item;
  });
  $("#answers ol").replaceChildren(...items);
  $("#answers").showModal();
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
    // Answers that waited through a reload are saved first, so that the list has them too.
    const with_answers = isNewlyOpened && unsaved.length <= 1;
    next = await post({ labeller, labels, screen: screenName, passed: [...passed], with_answers });
    if (!next) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    unsaved.splice(0, labels.length);
    sessionStorage[storageKey] = JSON.stringify(unsaved);
    if (with_answers) remember(next.answers);
    if (!isNewlyOpened) take(next);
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
      $("#offline").hidden = true;
      return await response.json();
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    trouble = page.querySelector("#problem")?.textContent ?? `The service answered ${response.status}.`;
  } catch {
    // Said below, and tried again.
  }
  const kept = unsaved.length ? " Keep this tab open: your last answers will be sent again." : "";
  Object.assign($("#offline"), { textContent: trouble + kept, hidden: false });
  return null;
}

function remember(answers) {
  answered.push(...answers.map(({ label, ...row }) => ({ row, label })));
  isNewlyOpened = false;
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

for (const button of buttons) on(button, () => answer(button.dataset.label));
on($("#skip"), () => answer(null));
on($("#undo"), undo);
on($("#earlier"), listAnswers);

addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || $("#answers").open) return;
  const key = event.key === "Backspace" ? "u" : event.key.toLowerCase();
  const button = [...buttons, $("#skip"), $("#undo")].find((x) => x.ariaKeyShortcuts === key);
  if (button) {
    event.preventDefault();
    button.click();
  }
});

addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());

send();
