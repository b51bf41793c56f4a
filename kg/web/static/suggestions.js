// The search box: suggestions while typing, and "/" to reach it.

import { offerChoices } from "./choices.js";
import { byId, fetchJson } from "./dom.js";

const SIRET_LENGTH = 14;
const form = byId("search");
const { q, near } = form.elements;

async function suggestions(control) {
  return (await fetchJson(`${form.dataset.suggestions}&q=${encodeURIComponent(control.value)}`, { suggestions: [] })).suggestions;
}

offerChoices(q, {
  find: () => suggestions(q),
  pick({ kind, text, id }) {
    q.value = text;
    if (kind === "firm") location.assign(`${form.dataset.pages}${id.length === SIRET_LENGTH ? "establishment" : "company"}/${encodeURIComponent(id)}`);
    else form.requestSubmit();
  },
});
offerChoices(near, {
  find: async () => (await suggestions(near)).filter(({ kind, text, label }) => kind === "place" && text === label),
  pick: ({ label }) => (near.value = label),
});

form.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value && name !== "last_q") formData.delete(name);
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, select, textarea")) return;
  event.preventDefault();
  q.select();
});
