// A list of completions under a text control, as in ARIA's combobox pattern.

import { element } from "./dom.js";

const TYPING_PAUSE = 120; // milliseconds

/** `find()` gives [{label, detail, kind}], and `pick(choice)` applies one. */
export function offerChoices(control, { find, pick, onOpen = () => {} }) {
  const list = element("ul", { id: `${control.name}-choices`, className: "choices plain", role: "listbox", hidden: true });
  let [choices, active, asked, timer] = [[], -1, 0, 0];
  control.parentElement.append(list);
  control.setAttribute("aria-controls", list.id);
  control.ariaAutoComplete = "list";
  if (control.matches("input")) Object.assign(control, { role: "combobox", ariaExpanded: "false" });

  function activate(index) {
    active = index;
    [...list.children].forEach((option, position) => (option.ariaSelected = position === index));
    control.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function show(found) {
    choices = found;
    list.replaceChildren(...found.map(({ label, detail, kind }, index) => element(
      "li",
      { id: `${list.id}-${index}`, role: "option", className: kind ?? "", onclick: () => choose(index) },
      element("span", {}, label), element("small", {}, detail && detail !== label ? detail : ""),
    )));
    list.hidden = !found.length;
    if (control.role) control.ariaExpanded = !list.hidden;
    activate(-1);
    if (found.length) onOpen(list);
  }

  function close() {
    clearTimeout(timer);
    asked++; // so that a reply still on its way is dropped
    show([]);
  }

  function choose(index) {
    pick(choices[index]);
    close();
  }

  async function refresh(forced) {
    const turn = ++asked;
    const found = await find(forced);
    if (turn === asked) show(found);
  }

  control.addEventListener("input", () => {
    clearTimeout(timer);
    activate(-1);
    timer = setTimeout(refresh, TYPING_PAUSE);
  });
  control.addEventListener("blur", close);
  control.addEventListener("click", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  control.addEventListener("keydown", (event) => {
    if (event.ctrlKey && event.key === " ") refresh(true);
    else if (list.hidden) return event.key === "Enter" ? close() : undefined;
    else if (event.key === "ArrowDown") activate((active + 1) % choices.length);
    else if (event.key === "ArrowUp") activate((active > 0 ? active : choices.length) - 1);
    else if (event.key === "Enter" && active >= 0) choose(active);
    else if (event.key === "Tab" && control.matches("textarea")) choose(Math.max(active, 0));
    else if (event.key === "Escape") close();
    else return /^(Enter|Arrow|Home|End)/.test(event.key) ? close() : undefined;
    event.preventDefault();
  });
}
