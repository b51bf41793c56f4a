// Colours and completion for a SPARQL textarea.

import { offerChoices } from "./choices.js";
import { element, fetchJson } from "./dom.js";

const KEYWORDS = `SELECT CONSTRUCT DESCRIBE ASK WHERE PREFIX BASE FROM DISTINCT OPTIONAL UNION MINUS FILTER BIND VALUES SERVICE
  GRAPH NOT EXISTS IN AS ORDER GROUP BY HAVING ASC DESC LIMIT OFFSET COUNT SUM AVG MIN MAX SAMPLE GROUP_CONCAT STR LANG
  CONTAINS STRSTARTS STRENDS REGEX REPLACE CONCAT LCASE UCASE BOUND COALESCE IF ROUND YEAR`.split(/\s+/);
const TOKENS = /(?<comment>#.*)|(?<iri><[^\s<>"]*>)|(?<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?<variable>[?$]\w+)|(?<name>\w*:[\w.-]*)|(?<word>\w+)|[^]/g;

export function equip(area, backdrop, { names, prefixes }) {
  const typed = () => area.value.slice(0, area.selectionStart).slice(-100).match(/(?:[?$]\w*|\w+:[\p{L}\d_.-]*|\w*)$/u)[0];

  function paint() {
    backdrop.replaceChildren();
    for (const { 0: text, groups } of `${area.value}\n\n`.matchAll(TOKENS)) {
      const className = Object.keys(groups).find((kind) => groups[kind]);
      backdrop.append(className ? element("span", { className }, text) : text);
    }
    area.onscroll();
  }

  async function find(forced) {
    const start = typed();
    if (start.includes(":")) {
      const found = await fetchJson(`${names}?q=${encodeURIComponent(start)}`, []);
      return found.map(({ text, detail }) => ({ label: text, detail }));
    }
    if (!forced && start.length < 2 && start !== "?") return [];
    const words = /^[?$]/.test(start) ? area.value.match(/[?$]\w+/g) : [...Object.keys(prefixes).map((name) => `${name}:`), ...KEYWORDS];
    const fitting = [...new Set(words)].filter((word) => word !== start && word.toLowerCase().startsWith(start.toLowerCase()));
    return fitting.map((label) => ({ label }));
  }

  function pick({ label }) {
    area.setRangeText(label, area.selectionStart - typed().length, area.selectionStart, "end");
    paint();
    if (label.endsWith(":")) setTimeout(() => area.dispatchEvent(new Event("input")));
  }

  function onOpen(list) {
    const lines = area.value.slice(0, area.selectionStart - typed().length).split("\n");
    list.style.left = `clamp(0px, ${lines.at(-1).length}ch - ${area.scrollLeft}px, 100% - 26rem)`;
    list.style.top = `calc(${lines.length} * 1.4rem + .8rem - ${area.scrollTop}px)`;
  }

  area.onscroll = () => backdrop.scrollTo(area.scrollLeft, area.scrollTop);
  area.addEventListener("input", paint);
  area.classList.add("painted");
  offerChoices(area, { find, pick, onOpen });
  paint();
}
