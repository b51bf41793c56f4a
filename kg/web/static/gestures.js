// Moves a map by pointer, wheel and keyboard.

const ARROWS = { ArrowLeft: [-80, 0], ArrowRight: [80, 0], ArrowUp: [0, -80], ArrowDown: [0, 80] };
const ZOOMS = { "+": 1, "=": 1, "-": -1 };
const PINCH_STEP = 1.5;
const WHEEL_PAUSE = 200; // milliseconds: a trackpad sends dozens of events for one gesture

export function steer(map) {
  const { frame } = map;
  const pointers = new Map();
  let [spread, wheeled] = [0, 0];
  const onGround = (event) => !event.target.closest("button, .map-popup");
  const offset = ({ clientX, clientY }) => {
    const box = frame.getBoundingClientRect();
    return [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2];
  };

  frame.addEventListener("pointerdown", (event) => {
    if (!onGround(event) || event.button) return;
    frame.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, offset(event));
    spread = 0;
    map.closePopup();
  });
  frame.addEventListener("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), offset(event)];
    if (!before) return;
    pointers.set(event.pointerId, now);
    map.pan((before[0] - now[0]) / pointers.size, (before[1] - now[1]) / pointers.size);
    if (pointers.size !== 2) return;
    const [[x1, y1], [x2, y2]] = pointers.values();
    const apart = Math.hypot(x2 - x1, y2 - y1);
    spread ||= apart;
    if (Math.max(apart / spread, spread / apart) > PINCH_STEP) {
      map.zoomBy(Math.sign(apart - spread), (x1 + x2) / 2, (y1 + y2) / 2);
      spread = apart;
    }
  });
  frame.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  frame.addEventListener("dblclick", (event) => onGround(event) && map.zoomBy(1, ...offset(event)));
  frame.addEventListener("wheel", (event) => {
    // Until the map is chosen, the wheel scrolls the page.
    if (event.target.closest(".map-popup") || !(event.ctrlKey || frame.matches(":focus-within"))) return;
    event.preventDefault();
    if (event.timeStamp - wheeled < WHEEL_PAUSE) return;
    wheeled = event.timeStamp;
    map.zoomBy(-Math.sign(event.deltaY), ...offset(event));
  }, { passive: false });
  frame.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) map.pan(...ARROWS[event.key]);
    else if (event.key in ZOOMS) map.zoomBy(ZOOMS[event.key]);
    else if (event.key === "Escape") map.closePopup();
    else return;
    event.preventDefault();
    frame.focus();
  });
  for (const button of frame.querySelectorAll("[data-zoom]")) {
    button.addEventListener("click", () => map.zoomBy(Number(button.dataset.zoom)));
  }
}
