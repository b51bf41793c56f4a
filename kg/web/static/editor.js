// Runs a query, and shows its answer as a table, a map or text.

import { Refusal, byId, counted, dataBlock, element, explained, number, remember } from "./dom.js";
import { PointMap } from "./map.js";
import { equip } from "./query-text.js";

const ROWS_AT_ONCE = 200;
const MOST_POINTS = 10_000;
const LONGEST_TEXT = 200_000;
const setup = dataBlock("editor-setup");
const [form, area, rows, more] = ["query-form", "query", "rows", "more"].map(byId);
const map = new PointMap();
let running = null;

function href(iri) {
  if (iri.startsWith(setup.things)) return `${setup.root}/doc/${iri.slice(setup.things.length)}`;
  if (setup.concepts.some((start) => iri.startsWith(start))) return `${setup.root}/resource?iri=${encodeURIComponent(iri)}`;
  return /^https?:\/\//i.test(iri) ? iri : null;
}

function shorten(iri) {
  const [prefix, namespace] = Object.entries(setup.prefixes).find(([, start]) => iri.startsWith(start)) ?? [];
  return prefix ? `${prefix}:${iri.slice(namespace.length)}` : iri.replace(setup.things, "");
}

function cell(term) {
  const link = term?.type === "uri" && href(term.value);
  return element("td", {}, link ? element("a", { href: link, rel: "nofollow noreferrer" }, shorten(term.value)) : String(term?.value ?? ""));
}

function pointOf(row, names) {
  const terms = names.map((name) => row[name]).filter(Boolean);
  const wkt = terms.map((term) => /^(?:<[^>]*>\s*)?POINT\s*\(\s*(\S+)\s+([^\s)]+)/i.exec(term.value)).find(Boolean);
  const [lon, lat] = (wkt?.slice(1) ?? [(row.lon ?? row.longitude)?.value, (row.lat ?? row.latitude)?.value]).map(parseFloat);
  if (!(Math.abs(lon) <= 180 && Math.abs(lat) <= 90)) return [];
  const label = terms.find((term) => term.type === "literal" && !term.datatype)?.value ?? `${lat}, ${lon}`;
  const thing = terms.find((term) => term.type === "uri");
  return [{ lon, lat, label, href: thing && href(thing.value) }];
}

function showTable(names, bindings) {
  const body = element("tbody");
  const head = element("thead", {}, element("tr", {}, ...names.map((name) => element("th", {}, name))));
  const points = bindings.flatMap((row) => pointOf(row, names));
  rows.replaceChildren(element("table", {}, head, body));
  more.onclick = () => {
    const next = bindings.slice(body.children.length, body.children.length + ROWS_AT_ONCE);
    body.append(...next.map((row) => element("tr", {}, ...names.map((name) => cell(row[name])))));
    more.hidden = body.children.length === bindings.length;
  };
  const view = (mapped) => {
    [byId("show-map").ariaPressed, byId("show-table").ariaPressed] = [mapped, !mapped];
    [rows.hidden, map.frame.hidden] = [mapped, !mapped];
    more.hidden = mapped || body.children.length === bindings.length;
    remember({ mapped });
    if (mapped) map.show(points.slice(0, MOST_POINTS), { unlocated: bindings.length - points.length, beyond: Math.max(0, points.length - MOST_POINTS) });
  };
  byId("show-table").onclick = () => view(false);
  byId("show-map").onclick = () => view(true);
  byId("show-table").hidden = byId("show-map").hidden = !points.length;
  more.onclick();
  view(Boolean(history.state?.mapped && points.length));
  return counted(setup.rows, bindings.length);
}

function showText(text) {
  for (const id of ["show-table", "show-map", "map", "more"]) byId(id).hidden = true;
  rows.hidden = false;
  rows.replaceChildren(element("pre", {}, text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}\n…` : text));
  return "";
}

async function ask(query, signal) {
  const started = performance.now();
  const headers = { Accept: "application/sparql-results+json, text/turtle" };
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams({ query }), headers, signal });
  const text = await response.text();
  if (!response.ok) throw new Refusal(text);
  const time = `${number(Math.round(performance.now() - started))} ms`;
  const answer = response.headers.get("Content-Type").includes("json") && JSON.parse(text);
  byId("answer").hidden = false; // first, since a map is fitted to the room that it has
  const size = answer.results ? showTable(answer.head.vars, answer.results.bindings) : showText(answer ? setup[answer.boolean ? "yes" : "no"] : text);
  byId("summary").textContent = [size, time].filter(Boolean).join(" · ");
  for (const link of document.querySelectorAll("[data-format]")) {
    link.href = `${form.action}?${new URLSearchParams({ query, format: link.dataset.format })}`;
    link.hidden = link.dataset.format === (answer ? "ttl" : "csv");
  }
}

async function run() {
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("answer").hidden = byId("failure").hidden = true;
  byId("stop").hidden = false;
  try {
    await ask(area.value, signal);
    byId("answer").scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (!signal.aborted) Object.assign(byId("failure"), { textContent: explained(error), hidden: false });
  }
  if (running.signal === signal) byId("stop").hidden = true;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  history.replaceState(null, "", `#${new URLSearchParams({ query: area.value })}`);
  run();
});
byId("stop").onclick = () => running.abort();
area.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());

area.value = new URLSearchParams(location.hash.slice(1)).get("query") ?? area.value;
equip(area, byId("colours"), setup);
if (history.state?.mapped) run(); // back from a marker's link, or reloaded
