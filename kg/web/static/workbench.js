// Review from the keyboard. Requests go out one after another, so that an undo never overtakes its decision.

import { Refusal, explained } from "./dom.js";

const list = document.querySelector("#review");
const forms = [...document.querySelectorAll(".suggestion")];
const DECISIONS = { a: "accept", r: "reject", b: "ambiguous", x: "excluding", c: "cue" };
const FIELDS = { e: "phrase", m: "concept", s: "label" };
const MOVES = { j: 1, k: -1 };
const decided = [];
let current = forms[0];
let requests = Promise.resolve();
let waiting = 0;

function select(form) {
  if (!form) return;
  current.classList.remove("current");
  (current = form).classList.add("current");
  if (!form.contains(document.activeElement)) form.focus();
}

function send(form, url, fields, then, otherwise) {
  waiting += 1;
  requests = requests.then(async () => {
    try {
      const response = await fetch(url, { method: "POST", body: fields(), headers: { Accept: "application/json" } });
      if (!response.ok) throw new Refusal((await response.json()).error);
      await then(response);
    } catch (error) {
      otherwise?.();
      const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
      notice.textContent = explained(error);
      form.querySelector(".effects").replaceChildren(notice);
      form.scrollIntoView({ block: "nearest" });
    } finally {
      waiting -= 1;
    }
  });
}

function answer(form, action) {
  const fields = new URLSearchParams(new FormData(form));
  fields.set("action", action);
  return () => fields;
}

function mark(form, isDecided) {
  form.classList.toggle("decided", isDecided);
  for (const fieldset of form.querySelectorAll("fieldset")) fieldset.disabled = isDecided;
  form.querySelector("output").value = isDecided ? "…" : "";
  form.querySelector(".effects").replaceChildren();
  form.elements.undo.hidden = !isDecided;
  if (isDecided) decided.push(form);
  else if (decided.includes(form)) decided.splice(decided.indexOf(form), 1);
}

function decide(form, action) {
  if (decided.includes(form) || !form.reportValidity()) return;
  const fields = answer(form, action);
  if (!form.elements.suggested.value) addBlank(form);
  form.focus();
  mark(form, true);
  select(forms.slice(forms.indexOf(form)).find((other) => !decided.includes(other)));
  const record = async (response) => {
    const [decision] = await response.json(); // none if a colleague decided the same
    form.dataset.decision = decision?.id ?? "";
    form.querySelector("output").value = JSON.parse(list.dataset.actions)[decision?.action ?? action];
  };
  send(form, form.getAttribute("action"), fields, record, () => mark(form, false));
}

function addBlank(form) {
  if (form !== forms.at(-1)) return;
  const blank = list.appendChild(form.cloneNode(true));
  blank.classList.remove("current");
  blank.reset();
  forms.push(blank);
}

async function undo(form) {
  await requests;
  if (!decided.includes(form)) return;
  const reopen = () => {
    mark(form, false);
    select(form);
  };
  const fields = () => new URLSearchParams({ csrf: form.elements.csrf.value, id: form.dataset.decision });
  if (form.dataset.decision) send(form, list.dataset.undo, fields, reopen);
  else reopen();
}

function preview(form, action = form.elements.label.value ? "speciality" : "accept") {
  if (decided.includes(form) || !form.reportValidity()) return;
  form.querySelector(".effects").replaceChildren(document.createElement("progress"));
  send(form, list.dataset.preview, answer(form, action), async (response) => {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    form.querySelector(".effects").replaceChildren(...page.querySelector("#effects").children);
  });
}

async function offerConcepts(field) {
  const typed = field.value;
  const response = await fetch(`${list.dataset.concepts}?${new URLSearchParams({ q: typed })}`);
  const found = response.ok ? await response.json() : [];
  if (field.value === typed) field.list.replaceChildren(...found.map(({ code, label }) => new Option(label, code)));
}

function press(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input")) {
    if (key === "escape") current.focus();
    else if (key === "enter" && event.target.name === "label") decide(current, "speciality");
    else return;
  } else if (key in MOVES) select(forms[forms.indexOf(current) + MOVES[key]]);
  else if (key in DECISIONS) (event.shiftKey ? preview : decide)(current, DECISIONS[key]);
  else if (key === "s" && event.shiftKey) preview(current, "speciality");
  else if (key in FIELDS) current.elements[FIELDS[key]].select();
  else if (key === "p") preview(current);
  else if (key === "u") requests.then(() => undo(decided.includes(current) ? current : decided.at(-1)));
  else return;
  event.preventDefault();
}

if (list) {
  let typing;
  list.classList.add("scripted");
  select(current);
  document.addEventListener("keydown", press);
  list.addEventListener("focusin", ({ target }) => select(target.closest(".suggestion")));
  list.addEventListener("click", ({ target }) => target.name === "undo" && undo(target.form));
  list.addEventListener("input", ({ target }) => {
    clearTimeout(typing);
    if (target.name === "concept") typing = setTimeout(offerConcepts, 250, target);
  });
  list.addEventListener("submit", (event) => {
    event.preventDefault();
    if (event.submitter.name === "preview") preview(event.target);
    else decide(event.target, event.submitter.value);
  });
  document.querySelector("#apply").addEventListener("submit", (event) => {
    event.preventDefault();
    requests.then(() => event.target.submit());
  });
  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
}
