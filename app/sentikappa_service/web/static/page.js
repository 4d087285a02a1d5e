// The server renders every page whole. This script fetches those pages and patches in what
// differs, so that a chosen file, what the user has entered and the focus all stay as they are.
//
//   form[data-preview]   is sent as a dry run on every change
//   [data-resets]        a control whose change makes the fields under that selector stale
//   [data-move]          a button that moves its list item "up", "down" or "out", or keeps it "here"
//   [data-focus]         takes the focus after a form was sent
//   [data-follow]        keeps the page up to date while it is there

const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
const editedAt = new WeakMap(); // By control.
const chosenFiles = new WeakMap(); // By file input.
let current = null; // The request in flight. A newer one makes its answer worthless.
let timer = null;
let submitting = false;
let copying = Promise.resolve();

function say(message) {
  trouble.textContent = message;
  trouble.hidden = !message;
}

// The server knows only the form that it was sent, as it was then. Any other entry is the user's.
// Gives the other forms that hold entries, and so were left as they are.
function patch(page, form, sentAt) {
  const inUse = [...document.forms].filter(
    (other) => other !== form && [...other.elements].some((control) => editedAt.has(control)),
  );
  function beforeAttributeUpdated(name, node, change) {
    if (name === "open") return change !== "remove";
    const isEntry = ["value", "checked", "selected"].includes(name);
    return !(isEntry && editedAt.get(node.closest("select") ?? node) > sentAt);
  }
  Idiomorph.morph(main, [...page.querySelector("main").childNodes], {
    morphStyle: "innerHTML",
    callbacks: { beforeAttributeUpdated, beforeNodeMorphed: (node) => !inUse.includes(node) },
  });
  document.title = page.title;
  return inUse;
}

// A form that has done its work is like a new one.
function forget(form) {
  for (const control of form.elements) {
    editedAt.delete(control);
    if (chosenFiles.delete(control)) control.value = "";
  }
}

async function load(url, { form, body, keepFocus }) {
  if (submitting) return; // A double click must not start two runs.
  submitting = Boolean(body) && !body.has("dry_run");
  current?.abort();
  clearTimeout(timer);
  const { signal } = (current = new AbortController());
  const headers = { "X-In-Place": "1" };
  const sentAt = performance.now();
  form?.setAttribute("aria-busy", "true");
  try {
    let response = await fetch(url, { method: body ? "POST" : "GET", body, headers, signal });
    if (response.status === 204) {
      const next = new URL(response.headers.get("Location"), location);
      if (next.pathname !== location.pathname) return location.assign(next);
      history.replaceState(null, "", next);
      forget(form);
      response = await fetch(next, { headers, signal });
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) {
      say(page.querySelector("#problem")?.textContent ?? `The service answered ${response.status}.`);
    } else {
      const focused = document.activeElement;
      say("");
      const inUse = patch(page, form, sentAt);
      // What was stored may change what another form offers.
      const previewed = inUse.find((other) => other.matches("[data-preview]"));
      if (previewed && submitting) preview(previewed);
      const wanted = keepFocus ? null : main.querySelector("[data-focus]");
      const before = focused.isConnected ? focused : document.getElementById(focused.id);
      (wanted ?? before ?? main).focus({ preventScroll: !wanted });
    }
    if (response.status === 404) main.querySelector("[data-follow]")?.remove();
  } catch {
    if (signal.aborted) return;
    say("The service cannot be reached.");
  }
  submitting = false;
  form?.removeAttribute("aria-busy");
  follow();
}

function follow() {
  if (!main.querySelector("[data-follow]")) return;
  timer = setTimeout(() => load(location.pathname + location.search, { keepFocus: true }), 700);
}

// A browser reads a chosen file from the disk at each sending, and ignores the same file chosen
// again. With a copy in its place, what is sent is what was chosen, and choosing again is a change.
async function copyFiles(input) {
  const copies = new DataTransfer();
  const most = Number(main.dataset.mostBytes);
  const files = [...input.files];
  let fault = "";
  if (files.reduce((sum, file) => sum + file.size, 0) > most) {
    // A server that refuses a body halfway looks to a browser like a broken connection.
    fault = `The file is larger than this service takes: ${most.toLocaleString("en")} bytes.`;
  } else {
    try {
      for (const file of files) copies.items.add(new File([await file.arrayBuffer()], file.name));
    } catch {
      fault = "That cannot be read. Choose a file, not a folder.";
    }
  }
  say(fault);
  const taken = !fault && files.length > 0;
  if (taken) chosenFiles.set(input, [...copies.files]);
  const kept = new DataTransfer();
  for (const file of chosenFiles.get(input) ?? []) kept.items.add(file);
  input.files = kept.files;
  return taken;
}

async function send(form, submitter, { dryRun = false, keepFocus = false } = {}) {
  await copying;
  const body = new FormData(form, submitter?.isConnected ? submitter : null);
  if (dryRun) body.set("dry_run", "true");
  // An address with a user name in it, as a key can be given, is one that `fetch` refuses.
  load(new URL(form.getAttribute("action"), location.origin), { form, body, keepFocus });
}

const preview = (form, keepFocus = true) => send(form, null, { dryRun: true, keepFocus });

main.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  event.preventDefault();
  send(event.target, event.submitter);
});

main.addEventListener("input", ({ target }) => {
  const { form, type, name } = target;
  const alike = type === "radio" ? document.getElementsByName(name) : [target];
  for (const control of alike) editedAt.set(control, performance.now());
  // A price holds for the form as it was.
  form?.querySelector("#cost")?.remove();
  form?.querySelector("#ask-again")?.removeAttribute("hidden");
});

main.addEventListener("change", async ({ target }) => {
  const { form, type, dataset } = target;
  if (type === "file" && !(await (copying = copyFiles(target)))) return;
  if (!form?.hasAttribute("data-preview")) return;
  for (const part of dataset.resets ? form.querySelectorAll(dataset.resets) : []) {
    for (const field of part.querySelectorAll("input, select, button")) field.disabled = true;
  }
  preview(form, type !== "file");
});

// The list itself is the order, so no click waits for the server, and none is lost.
main.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-move]");
  if (!button) return;
  const { form, dataset } = button;
  const item = button.closest("li");
  if (dataset.move === "up") item.previousElementSibling?.before(item);
  if (dataset.move === "down") item.nextElementSibling?.after(item);
  if (dataset.move === "out") item.remove();
  else form.elements.order_chosen.value = "true";
  button.focus();
  preview(form);
});

// Advice links to controls, which may be folded away.
function reveal(hash) {
  const place = hash ? document.getElementById(hash.slice(1)) : null;
  for (let node = place; node; node = node.parentElement) {
    if (node.matches("details")) node.open = true;
  }
  return place;
}

main.addEventListener("click", (event) => {
  const place = reveal(event.target.closest('.refusal a[href^="#"], #audit a[href^="#"]')?.hash);
  if (!place) return;
  event.preventDefault();
  (place.querySelector("input:not([type=hidden]), select, textarea") ?? place).focus();
});

// Enter in a correction shows its effect. Only the button stores the file.
main.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-preview] input")) {
    event.preventDefault();
    event.target.dispatchEvent(new Event("change", { bubbles: true }));
  }
});

// A page that comes back from the browser's memory would still be waiting for its last answer.
addEventListener("pageshow", (event) => event.persisted && location.reload());

reveal(location.hash);
follow();
