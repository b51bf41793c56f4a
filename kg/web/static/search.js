// The map beside a search's results. On a narrow screen it waits behind a button, so that the results come first.

import { byId, dataBlock, fetchJson, remember } from "./dom.js";
import { PointMap } from "./map.js";

const BOX_DIGITS = 6;
const { points: address, place, box } = dataBlock("search-map");
const [here, toggle] = [byId("search-here"), byId("show-map")];
const narrow = matchMedia("(max-width: 60rem)");
const map = new PointMap();
let loading = null;

async function load() {
  const found = await fetchJson(address, null);
  if (!found) return void (byId("map-failure").hidden = false);
  const { points, ...omitted } = found;
  map.show(points, omitted, { box, circle: place?.radius_km ? place : null });
  here.hidden = !history.state?.view;
}

function arrange() {
  const wanted = history.state?.mapped ?? Boolean(box);
  toggle.hidden = !narrow.matches;
  toggle.ariaPressed = wanted;
  document.querySelector(".map-pane").hidden = narrow.matches && !wanted;
  if (wanted || !narrow.matches) loading ??= load();
}

toggle.onclick = () => {
  remember({ mapped: toggle.ariaPressed !== "true" });
  arrange();
};
narrow.onchange = arrange;
arrange();

for (const hit of document.querySelectorAll(".hit")) {
  const light = () => map.highlight([...hit.querySelectorAll("a")].map((link) => link.getAttribute("href")));
  hit.addEventListener("mouseenter", light);
  hit.addEventListener("focusin", light);
  hit.addEventListener("mouseleave", () => map.highlight([]));
}

map.onMove = () => (here.hidden = false);
here.onclick = () => {
  const asked = new URLSearchParams(location.search);
  asked.set("bbox", map.box.map((side) => side.toFixed(BOX_DIGITS)).join());
  asked.delete("town");
  asked.delete("page");
  location.search = asked;
};
