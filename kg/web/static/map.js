// A map of points {lon, lat, label, href, id, rank}. Without tiles, it draws the graph's towns as landmarks.

import { counted, element, fetchJson, number } from "./dom.js";
import { steer } from "./gestures.js";
import { TILE, bounds, cluster, kmPerUnit, project } from "./mercator.js";

const [WIDEST, CLOSEST, CLOSEST_FIT] = [2, 18, 15];
const CLUSTER_PIXELS = 40;
const MARGIN = 24;
const MOST_LISTED = 100;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export class PointMap {
  centre = project({ lon: 2.5, lat: 46.6 });
  zoom = 5;
  points = [];
  clusters = [];
  tiles = new Map();
  towns = [];

  constructor(frame) {
    this.frame = frame;
    this.part = (name) => frame.querySelector(`.map-${name}`);
    steer(this);
    new ResizeObserver(() => this.draw()).observe(frame);
  }

  get size() {
    return TILE * 2 ** this.zoom;
  }

  /** `circle` is {lon, lat, radius_km}. */
  show(points, circle = null) {
    this.frame.hidden = false;
    this.points = points.map((point) => ({ ...point, ...project(point) }));
    this.circle = circle && { ...project(circle), radius: circle.radius_km / kmPerUnit(project(circle)) };
    this.fit([...this.points, ...(this.circle ? [this.circle] : [])], CLOSEST_FIT);
    if (!this.frame.dataset.tiles) this.loadTowns();
  }

  fit(points, closest) {
    const { west, east, north, south } = bounds(points);
    const { clientWidth, clientHeight } = this.frame;
    const size = Math.min((clientWidth - 2 * MARGIN) / (east - west), (clientHeight - 2 * MARGIN) / (south - north));
    this.centre = { x: (west + east) / 2, y: (north + south) / 2 };
    this.setZoom(Math.min(closest, Math.floor(Math.log2(size / TILE))));
  }

  pan(right, down) {
    this.centre = { x: clamp(this.centre.x + right / this.size, 0, 1), y: clamp(this.centre.y + down / this.size, 0, 1) };
    this.frame.dispatchEvent(new Event("moved"));
    this.draw();
  }

  /** What lies at that offset from the centre stays there. */
  zoomBy(steps, right = 0, down = 0) {
    const growth = 2 ** (clamp(this.zoom + steps, WIDEST, CLOSEST) - this.zoom);
    this.setZoom(this.zoom + steps);
    this.pan(right * (growth - 1), down * (growth - 1));
  }

  setZoom(zoom) {
    this.frame.dataset.level = this.zoom = clamp(zoom || WIDEST, WIDEST, CLOSEST);
    this.clusters = cluster(this.points, CLUSTER_PIXELS / this.size);
    this.part("markers").replaceChildren();
    this.closePopup();
    this.draw();
  }

  highlight(id) {
    for (const { marker, members } of this.clusters) marker?.classList.toggle("lit", members.some((one) => one.id === id));
  }

  open(group) {
    const { west, east, north, south } = bounds(group.members);
    if (this.zoom < CLOSEST && Math.max(east - west, south - north) * TILE * 2 ** CLOSEST > CLUSTER_PIXELS) {
      const before = this.zoom;
      this.fit(group.members, CLOSEST);
      this.zoomBy(this.zoom > before ? 0 : before + 1 - this.zoom);
      return this.frame.focus();
    }
    const lines = group.members.slice(0, MOST_LISTED).map(({ label, href }) => (href ? element("a", { href }, label) : label));
    const popup = this.part("popup");
    popup.replaceChildren(...lines.map((line) => element("li", {}, line)), group.members.length > MOST_LISTED ? "…" : "");
    popup.hidden = false;
    popup.querySelector("a")?.focus({ preventScroll: true });
    this.highlight(group.members[0].id ?? NaN);
  }

  closePopup() {
    this.part("popup").hidden = true;
  }

  async loadTowns() {
    this.loadingTowns ??= fetchJson(this.frame.dataset.towns, []);
    this.towns = (await this.loadingTowns).map(([name, lon, lat]) => ({ name, ...project({ lon, lat }) }));
    this.draw();
  }

  draw() {
    cancelAnimationFrame(this.pending);
    this.pending = requestAnimationFrame(() => {
      [this.width, this.height] = [this.frame.clientWidth, this.frame.clientHeight];
      if (!this.width) return;
      if (this.frame.dataset.tiles) this.drawTiles();
      this.drawTowns();
      this.drawMarkers();
      this.drawMeasures();
    });
  }

  pixel({ x, y }) {
    return [(x - this.centre.x) * this.size + this.width / 2, (y - this.centre.y) * this.size + this.height / 2].map(Math.round);
  }

  inView(point) {
    const [left, top] = this.pixel(point);
    return left >= 0 && top >= 0 && left <= this.width && top <= this.height;
  }

  place(node, point) {
    [node.style.left, node.style.top] = this.pixel(point).map((pixels) => `${pixels}px`);
    return node;
  }

  drawTiles() {
    const count = 2 ** this.zoom;
    const range = (middle, pixels) => [-1, 1].map((side) => clamp(Math.floor(middle * count + (side * pixels) / 2 / TILE), 0, count - 1));
    const [[west, east], [north, south]] = [range(this.centre.x, this.width), range(this.centre.y, this.height)];
    const wanted = new Map();
    for (let x = west; x <= east; x++) {
      for (let y = north; y <= south; y++) {
        const src = this.frame.dataset.tiles.replace(/\{([sxyzr])\}/g, (_, key) => ({ s: "a", r: "", x, y, z: this.zoom })[key]);
        const onerror = ({ target }) => { target.hidden = true; this.loadTowns(); };
        const tile = this.tiles.get(src) ?? element("img", { src, alt: "", draggable: false, onerror });
        wanted.set(src, this.place(tile, { x: x / count, y: y / count }));
      }
    }
    this.tiles = wanted;
    this.part("tiles").replaceChildren(...wanted.values());
  }

  drawTowns() {
    // A name is about four times as wide as the room that it needs above and below.
    const squeezed = this.towns.filter((town) => this.inView(town)).map((town) => ({ town, x: town.x / 4, y: town.y }));
    const spaced = cluster(squeezed, 30 / this.size).map(({ members }) => members[0].town);
    const ground = this.part("ground");
    ground.replaceChildren(...spaced.map((town) => this.place(element("span", {}, town.name), town)));
    ground.style.backgroundPosition = this.pixel({ x: 0, y: 0 }).map((pixels) => `${pixels % TILE}px`).join(" ");
  }

  drawMarkers() {
    for (const group of this.clusters) {
      if (this.inView(group)) {
        group.marker ??= this.part("markers").appendChild(this.markerOf(group));
        this.place(group.marker, group).hidden = false;
      } else if (group.marker) {
        group.marker.hidden = true;
      }
    }
  }

  markerOf(group) {
    const [{ label, rank }, ...others] = group.members;
    const count = number(group.members.length);
    const title = others.length ? counted(JSON.parse(this.frame.dataset.cluster), group.members.length) : label;
    const className = others.length ? "marker cluster" : rank ? "marker ranked" : "marker";
    const onclick = () => this.open(group);
    return element("button", { type: "button", className, title, ariaLabel: title, onclick }, others.length ? count : rank ?? "");
  }

  drawMeasures() {
    const [ring, scale] = [this.part("circle"), this.part("scale")];
    ring.hidden = !this.circle;
    if (this.circle) this.place(ring, this.circle).style.width = `${2 * this.circle.radius * this.size}px`;
    const metres = (1000 * kmPerUnit(this.centre)) / this.size;
    const power = 10 ** Math.floor(Math.log10(100 * metres));
    const length = [5, 2, 1].find((step) => step * power <= 100 * metres) * power;
    scale.style.width = `${length / metres}px`;
    scale.textContent = length < 1000 ? `${length} m` : `${number(length / 1000)} km`;
  }
}
