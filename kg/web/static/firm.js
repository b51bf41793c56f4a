// The map of a firm's establishments, and patience while a correction is published.

import { byId, dataBlock } from "./dom.js";
import { PointMap } from "./map.js";

const points = byId("firm-points") ? dataBlock("firm-points") : [];
if (points.length) new PointMap(byId("map")).show(points);

const waiting = byId("publishing");
if (waiting) {
  addEventListener("pageshow", () => (waiting.hidden = true));
  byId("content").addEventListener("submit", (event) => (waiting.hidden ? (waiting.hidden = false) : event.preventDefault()));
}
