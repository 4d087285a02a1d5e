// The server renders every page whole. This script fetches those pages and changes only what
// differs, so that a chosen file, typed text and the focus all stay where they are.

const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
let current = null; // The request in flight. A newer one makes its answer worthless.
let timer = null;
let submitting = false;

const keyOf = (node) => [node.nodeName, node.id, node.nodeName === "OPTION" && node.value].join();

function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);

  const unused = Map.groupBy(old.childNodes, keyOf);
  const pairs = [...fresh.childNodes].map((child) => [unused.get(keyOf(child))?.shift(), child]);
  for (const node of [...unused.values()].flat()) node.remove();
  pairs.forEach(([kept, child], place) => {
    const node = kept ?? child;
    if (old.childNodes[place] !== node) old.insertBefore(node, old.childNodes[place] ?? null);
    if (kept) morph(kept, child);
  });
}

function say(message) {
  trouble.textContent = message;
  trouble.hidden = !message;
}

function go(path) {
  const url = new URL(path, location);
  if (url.pathname !== location.pathname) return location.assign(url);
  history.replaceState(null, "", url);
  location.reload();
}

async function load(url, { form, body, keepFocus }) {
  if (submitting) return; // A double click must not start two runs.
  submitting = Boolean(body) && !body.has("dry_run");
  current?.abort();
  clearTimeout(timer);
  const request = (current = new AbortController());
  form?.setAttribute("aria-busy", "true");
  try {
    const response = await fetch(new URL(url, location.origin), {
      method: body ? "POST" : "GET",
      body,
      headers: { "X-In-Place": "1" },
      signal: request.signal,
    });
    if (response.status === 204) return go(response.headers.get("Location"));
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) {
      say(page.querySelector("#problem")?.textContent ?? `The service answered ${response.status}.`);
    } else {
      const focused = document.activeElement;
      say("");
      morph(main, page.querySelector("main"));
      document.title = page.title;
      const wanted = keepFocus ? null : main.querySelector("[data-focus]");
      const before = focused.isConnected ? focused : document.getElementById(focused.id);
      (wanted ?? before ?? main).focus({ preventScroll: !wanted });
    }
    if (response.status === 404) main.querySelector("[data-follow]")?.remove();
  } catch {
    if (request.signal.aborted) return;
    const hint = form?.querySelector("[type=file]") ? " If the file has changed, choose it again." : "";
    say(`The service cannot be reached.${hint}`);
  }
  submitting = false;
  form?.removeAttribute("aria-busy");
  follow();
}

function follow() {
  if (!main.querySelector("[data-follow]")) return;
  timer = setTimeout(() => load(location.pathname + location.search, { keepFocus: true }), 700);
}

function send(form, body, keepFocus) {
  // A server that refuses a body halfway looks to a browser like a broken connection.
  const most = Number(main.dataset.mostBytes);
  if ([...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0) > most) {
    return say(`The file is larger than this service takes: ${most.toLocaleString("en")} bytes.`);
  }
  load(form.getAttribute("action"), { form, body, keepFocus });
}

function preview(form, keepFocus = true) {
  const body = new FormData(form);
  body.set("dry_run", "true");
  send(form, body, keepFocus);
}

function fill(form, values) {
  for (const field of form.elements) {
    if (Object.hasOwn(values, field.name)) field.value = values[field.name];
  }
}

main.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  send(form, new FormData(form, event.submitter));
});

main.addEventListener("change", ({ target }) => {
  if (!target.form?.hasAttribute("data-preview")) return;
  if (target.name === "file") {
    if (!target.files.length) return;
    target.form.querySelector("#reading")?.remove(); // Those corrections were for another file.
  }
  fill(target.form, JSON.parse(target.dataset.fill ?? "{}"));
  preview(target.form, target.name !== "file");
});

main.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-fill]");
  if (!button || button.ariaDisabled) return;
  fill(button.form, JSON.parse(button.dataset.fill));
  preview(button.form);
});

// Enter in a correction shows its effect. Only the button stores the file.
main.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-preview] input[type=text]")) {
    event.preventDefault();
    preview(event.target.form);
  }
});

// A page that comes back from the browser's memory would still be waiting for its last answer.
addEventListener("pageshow", (event) => event.persisted && location.reload());

follow();
