// The map on the card of a firm or an establishment, and patience while a correction is published.

import { byId, dataBlock } from "./dom.js";
import { PointMap } from "./map.js";

if (byId("firm-points")) {
  const { points, ...omitted } = dataBlock("firm-points");
  new PointMap().show(points, omitted);
}

const waiting = byId("publishing");
if (waiting) {
  addEventListener("pageshow", () => (waiting.hidden = true));
  byId("content").addEventListener("submit", (event) => (waiting.hidden ? (waiting.hidden = false) : event.preventDefault()));
}
