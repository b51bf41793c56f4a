// Elements are built from properties and text nodes, never from markup, so that data stays text.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id) => document.getElementById(id);
export const dataBlock = (id) => JSON.parse(byId(id).textContent);
export const number = new Intl.NumberFormat(document.documentElement.lang).format;
const plurals = new Intl.PluralRules(document.documentElement.lang);

/** A count in words, from what a template's `plural_forms` gives. */
export const counted = (forms, count) => forms[plurals.select(count)].replace("%(num)s", number(count));

/** Kept with this entry of the browser's history, and so through Back and reload. Read it from `history.state`. */
export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");

/** What the server said is in the page's language; what the browser says of a lost connection is not. */
export class Refusal extends Error {}
export const explained = (error) => (error instanceof Refusal ? error.message : document.body.dataset.noAnswer);

/** For extras that a page can do without: a failure gives the fallback. */
export function fetchJson(url, fallback) {
  return fetch(url).then((response) => (response.ok ? response.json() : fallback)).catch(() => fallback);
}
