// A Leaflet map of points {lon, lat, label, detail, href, vague}. Without tiles, the graph's towns are its landmarks.
// Leaflet reads a string as markup, so whatever comes from data is handed to it as an element.

import { byId, counted, dataBlock, element, fetchJson, number, remember } from "./dom.js";

const [WIDEST, CLOSEST, CLOSEST_FIT] = [2, 19, 16];
const CLUSTER_PIXELS = 50;
const MARGIN = [52, 28]; // wide enough to keep markers from under the zoom buttons
const [PIN_SIZE, CLUSTER_SIZE] = [[24, 24], [36, 36]];
const GRID_PIXELS = 128;
const MOST_LANDMARKS = 60;

export class PointMap {
  frame = byId("map");
  setup = dataBlock("map-setup");
  markers = [];

  /** Called when someone moves the map, not when it is fitted or resized. */
  onMove = () => {};

  /**
   * `omitted` counts what is not drawn, by the reasons that `map.html` puts in words.
   * The map frames the `box` [west, south, east, north], or else its points. `circle` is {lon, lat, radius_km}.
   */
  show(points, omitted = {}, { circle, box } = {}) {
    this.frame.hidden = false;
    this.explain({ ...omitted, vague: points.filter((point) => point.vague).length });
    this.frame.classList.toggle("blank", !points.length && !box);
    if (!points.length && !box) return;
    this.leaflet ??= this.create();
    this.markers = points.map((point) => L.marker(point, { point, icon: pinIcon(point), keyboard: false }));
    this.quietly(() => {
      const view = history.state?.view;
      this.leaflet.invalidateSize({ animate: false });
      if (view) this.leaflet.setView(view, view.zoom, { animate: false });
      else if (box) this.leaflet.fitBounds([[box[1], box[0]], [box[3], box[2]]], { padding: [-2, -2], animate: false });
      else this.leaflet.fitBounds(L.latLngBounds(points), { padding: MARGIN, maxZoom: CLOSEST_FIT, animate: false });
    });
    if (circle) L.circle(circle, { radius: circle.radius_km * 1000, className: "map-circle", interactive: false }).addTo(this.leaflet);
    this.leaflet.closePopup();
    this.clusters.clearLayers().addLayers(this.markers);
    this.placeLabels();
  }

  /** What is in view, as [west, south, east, north]. */
  get box() {
    const view = this.leaflet.wrapLatLngBounds(this.leaflet.getBounds());
    return [Math.max(view.getWest(), -180), view.getSouth(), Math.min(view.getEast(), 180), view.getNorth()];
  }

  /** Lights the markers, or the clusters, of the points that link to these addresses. */
  highlight(hrefs) {
    for (const lit of this.frame.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const marker of this.markers.filter(({ options }) => hrefs.includes(options.point.href))) {
      this.clusters.getVisibleParent(marker)?.getElement()?.classList.add("lit");
    }
  }

  explain(counts) {
    const notes = Object.entries(this.setup.notes).filter(([reason]) => counts[reason]);
    this.frame.querySelector(".map-notes").textContent = notes.map(([reason, forms]) => counted(forms, counts[reason])).join(" ");
  }

  quietly(move) {
    this.fitting = true;
    move();
    this.fitting = false;
  }

  create() {
    const canvas = this.frame.querySelector(".map-canvas");
    const options = { minZoom: WIDEST, maxZoom: CLOSEST, zoomControl: false, attributionControl: false, scrollWheelZoom: false, trackResize: false };
    const map = L.map(canvas, options);
    L.control.zoom({ position: "topright", zoomInTitle: this.setup.zoomIn, zoomOutTitle: this.setup.zoomOut }).addTo(map);
    L.control.scale({ imperial: false }).addTo(map);
    this.addGround(map);

    this.clusters = L.markerClusterGroup({
      maxClusterRadius: CLUSTER_PIXELS, animate: false, showCoverageOnHover: false, zoomToBoundsOnClick: false, spiderfyOnMaxZoom: false,
      iconCreateFunction: (cluster) => this.clusterIcon(cluster),
    }).addTo(map);
    this.clusters.on("click", ({ layer }) => this.list(layer, [layer]));
    this.clusters.on("clusterclick", ({ layer }) => this.open(layer));

    // The wheel scrolls the page until the map has been chosen.
    canvas.addEventListener("focusin", () => map.scrollWheelZoom.enable());
    canvas.addEventListener("focusout", () => map.scrollWheelZoom.disable());
    canvas.addEventListener("keydown", ({ key }) => key === "Escape" && this.closeList());
    new ResizeObserver(() => canvas.clientWidth && this.quietly(() => map.invalidateSize({ animate: false }))).observe(canvas);
    map.on("moveend", () => {
      requestAnimationFrame(() => this.placeLabels()); // once the clusters have been redrawn
      if (this.fitting) return;
      remember({ view: { ...map.getCenter(), zoom: map.getZoom() } });
      this.onMove();
    });
    return map;
  }

  addGround(map) {
    if (!this.setup.tiles) return this.addLandmarks(map);
    const attribution = element("span", {}, this.setup.credit).outerHTML;
    L.control.attribution({ prefix: false }).addTo(map);
    L.tileLayer(this.setup.tiles, { maxZoom: CLOSEST, attribution }).once("tileerror", () => this.addLandmarks(map)).addTo(map);
  }

  async addLandmarks(map) {
    L.gridLayer({ className: "graticule", tileSize: GRID_PIXELS, zIndex: 0 }).addTo(map);
    const towns = (await fetchJson(this.setup.towns, [])).map(([name, lng, lat]) => ({ name, lng, lat }));
    const layer = L.layerGroup().addTo(map);
    const draw = () => {
      const view = map.getBounds();
      layer.clearLayers();
      for (const town of towns.filter((each) => view.contains(L.latLng(each))).slice(0, MOST_LANDMARKS)) {
        const icon = L.divIcon({ className: "landmark", iconSize: [0, 0], html: element("span", { ariaHidden: true }, town.name) });
        L.marker(town, { icon, interactive: false, keyboard: false, pane: "overlayPane" }).addTo(layer);
      }
      spreadLabels([...this.frame.querySelectorAll(".landmark span")], map.getContainer(), []);
    };
    map.on("moveend", draw);
    draw();
  }

  placeLabels() {
    const shown = this.markers.map((marker) => marker.getElement()).filter(Boolean); // the best results first
    const obstacles = this.frame.querySelectorAll(".pin, .cluster, .leaflet-control");
    spreadLabels(shown.map((node) => node.querySelector(".pin-label")), this.leaflet.getContainer(), obstacles);
  }

  clusterIcon(cluster) {
    const count = cluster.getChildCount();
    const bounds = cluster.getBounds();
    const stacked = bounds.getNorthEast().equals(bounds.getSouthWest());
    const vague = stacked && cluster.getAllChildMarkers().every(({ options }) => options.point.vague);
    const title = counted(stacked && !vague ? this.setup.together : this.setup.places, count);
    const className = ["cluster", stacked && "stacked", vague && "vague"].filter(Boolean).join(" ");
    const html = element("button", { type: "button", className, title, ariaLabel: title }, `×${number(count)}`);
    cluster.options.keyboard = false; // the button takes the focus, not its holder
    return L.divIcon({ className: "marker", iconSize: CLUSTER_SIZE, html });
  }

  /** Zooms in on a cluster, or lists it if no zoom would part it. */
  open(cluster) {
    const [map, bounds] = [this.leaflet, cluster.getBounds()];
    const extent = map.project(bounds.getNorthEast(), CLOSEST).distanceTo(map.project(bounds.getSouthWest(), CLOSEST));
    if (map.getZoom() === CLOSEST || extent < CLUSTER_PIXELS) return this.list(cluster, cluster.getAllChildMarkers());
    const zoom = Math.max(map.getBoundsZoom(bounds, false, L.point(MARGIN).multiplyBy(2)), map.getZoom() + 1);
    map.setView(bounds.getCenter(), zoom);
    map.getContainer().focus({ preventScroll: true });
  }

  list(opener, markers) {
    const members = new Set(markers);
    const points = this.markers.filter((marker) => members.has(marker)).map(({ options }) => options.point);
    const lines = points.map(({ label, detail, href }) => (
      element("li", {}, href ? element("a", { href }, label) : element("b", {}, label), element("small", {}, detail ?? ""))
    ));
    const content = element("div", {}, element("ul", { className: "plain" }, ...lines));
    if (points.every((point) => point.vague)) content.prepend(element("p", {}, this.setup.townOnly));
    const size = this.leaflet.getSize();
    const popup = L.popup({ maxHeight: size.y / 2, maxWidth: Math.min(300, size.x - 110), offset: [0, -6] });
    popup.setLatLng(opener.getLatLng()).setContent(content).openOn(this.leaflet);
    popup.getElement().querySelector(".leaflet-popup-close-button").ariaLabel = this.setup.close;
    content.querySelector("a")?.focus({ preventScroll: true });
    this.opener = opener;
  }

  closeList() {
    this.leaflet.closePopup();
    this.opener?.getElement()?.querySelector("button").focus({ preventScroll: true });
    this.opener = null;
  }
}

function pinIcon({ label, vague }) {
  const pin = element("button", { type: "button", className: vague ? "pin vague" : "pin", ariaLabel: label }, element("span", { className: "pin-label" }, label));
  return L.divIcon({ className: "marker", iconSize: PIN_SIZE, html: pin });
}

/** Shows each label that has room on the right of its point, or else on the left. Earlier ones are served first. */
function spreadLabels(labels, canvas, obstacles) {
  const view = canvas.getBoundingClientRect();
  const taken = [...obstacles].map((node) => node.getBoundingClientRect());
  const isFree = (own) => own.left >= view.left && own.right <= view.right
    && !taken.some((other) => own.left < other.right && other.left < own.right && own.top < other.bottom && other.top < own.bottom);
  // All are measured at once: each change between two measures would lay the page out again.
  const [right, left] = [false, true].map((flipped) => {
    for (const label of labels) label.classList.toggle("flipped", flipped);
    return labels.map((label) => label.getBoundingClientRect());
  });
  labels.forEach((label, index) => {
    const room = [right[index], left[index]].find(isFree);
    label.classList.toggle("flipped", room === left[index]);
    label.classList.toggle("crowded", !room);
    if (room) taken.push(room);
  });
}
