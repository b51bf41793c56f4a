// Web Mercator on a world one unit wide, and the grouping of points that would overlap.

export const TILE = 256;
const EQUATOR_KM = 40075.017;
const RADIANS = Math.PI / 180;

export function project({ lon, lat }) {
  const latitude = Math.max(-85, Math.min(85, lat)) * RADIANS;
  return { x: lon / 360 + 0.5, y: 0.5 - Math.asinh(Math.tan(latitude)) / (2 * Math.PI) };
}

export function unproject({ x, y }) {
  return { lon: (x - 0.5) * 360, lat: Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) / RADIANS };
}

export const kmPerUnit = (point) => EQUATOR_KM * Math.cos(unproject(point).lat * RADIANS);

export function bounds(points) {
  const box = { west: 1, east: 0, north: 1, south: 0 };
  for (const { x, y } of points) {
    box.west = Math.min(box.west, x);
    box.east = Math.max(box.east, x);
    box.north = Math.min(box.north, y);
    box.south = Math.max(box.south, y);
  }
  return box;
}

/** Each point joins an earlier one that is within `reach`, so no two clusters are closer than that. */
export function cluster(points, reach) {
  const cells = new Map();
  const clusters = [];
  for (const point of points) {
    const [column, row] = [Math.floor(point.x / reach), Math.floor(point.y / reach)];
    const around = [0, -1, 1].flatMap((i) => [0, -1, 1].flatMap((j) => cells.get(`${column + i} ${row + j}`) ?? []));
    const near = around.find(({ x, y }) => Math.hypot(x - point.x, y - point.y) < reach);
    if (near) {
      near.members.push(point);
    } else {
      clusters.push({ x: point.x, y: point.y, members: [point] });
      cells.set(`${column} ${row}`, [...(cells.get(`${column} ${row}`) ?? []), clusters.at(-1)]);
    }
  }
  return clusters;
}
