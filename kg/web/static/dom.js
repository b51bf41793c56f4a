// Elements are built from properties and text nodes, never from markup, so that data stays text.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id) => document.getElementById(id);
export const dataBlock = (id) => JSON.parse(byId(id).textContent);
export const number = new Intl.NumberFormat(document.documentElement.lang).format;

/** For extras that a page can do without: a failure gives the fallback. */
export function fetchJson(url, fallback) {
  return fetch(url).then((response) => (response.ok ? response.json() : fallback)).catch(() => fallback);
}
