// The map beside a search's results.

import { byId, dataBlock, fetchJson } from "./dom.js";
import { PointMap } from "./map.js";
import { kmPerUnit, unproject } from "./mercator.js";

const { points, place } = dataBlock("search-map");
const hits = [...document.querySelectorAll(".hit")];
const ranks = new Map(hits.map((hit) => [hit.dataset.siren, hit.querySelector(".rank").textContent]));
const map = new PointMap(byId("map"));
const here = byId("search-here");

if (matchMedia("(max-width: 72rem)").matches) document.querySelector(".filters").open = false;
for (const hit of hits) {
  hit.onmouseenter = () => map.highlight(hit.dataset.siren);
  hit.addEventListener("focusin", hit.onmouseenter);
  hit.onmouseleave = () => map.highlight(null);
}

map.frame.addEventListener("moved", () => (here.hidden = false));
here.addEventListener("click", () => {
  const { lon, lat } = unproject(map.centre);
  const km = (Math.min(map.width, map.height) / 2 / map.size) * kmPerUnit(map.centre);
  const asked = new URLSearchParams(location.search);
  asked.set("near", `${lat.toFixed(4)},${lon.toFixed(4)}`);
  asked.set("radius", Math.min(1000, km.toPrecision(2)));
  asked.delete("page");
  location.search = asked;
});

const found = (await fetchJson(points, [])).map(([id, name, lon, lat]) => (
  { id, lon, lat, label: name ?? `SIREN ${id}`, href: byId("search").dataset.firms + id, rank: ranks.get(id) }
));
if (found.length) map.show(found, place?.radius_km ? place : null);
else document.querySelector(".map-pane").hidden = true;
