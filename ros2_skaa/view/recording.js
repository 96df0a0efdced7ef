// The recording as content.py packed it. Times are the recording's own stamps.

const data = JSON.parse(document.getElementById("data").textContent);
const LONGEST_GAP = 0.5; // seconds after which a person counts as out of view
const MISSING = -32768;
const PICTURE = 10000; // units across a picture, and down it

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// All of a base64 array, or one row of `count` values: an hour's joints are never decoded whole.
function unpack(text, Type, row = 0, count = null) {
  const size = count === null ? text.length : count * Type.BYTES_PER_ELEMENT;
  const from = row * size;
  const letters = atob(text.slice(4 * Math.floor(from / 3), 4 * Math.ceil((from + size) / 3)));
  const bytes = new Uint8Array(Math.min(size, letters.length));
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt((from % 3) + index);
  return new Type(bytes.buffer);
}

// The index of the last stamp up to `time`, or -1.
function indexAt(stamps, time) {
  let [low, high] = [0, stamps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stamps[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function recentIndex(stamps, time) {
  const index = indexAt(stamps, time);
  return index >= 0 && time - stamps[index] <= LONGEST_GAP ? index : -1;
}

const frameStamps = unpack(data.stamps, Float64Array);
const frameAt = (time) => frameStamps[Math.max(indexAt(frameStamps, time), 0)];

// A body or a hand. Each point is null where it is missing.
class Part {
  constructor(packed) {
    Object.assign(this, packed, { stamps: unpack(packed.stamps, Float64Array) });
  }

  joints(stamp) {
    const row = indexAt(this.stamps, stamp);
    if (this.stamps[row] !== stamp) return Array(this.count).fill(null);
    const centre = unpack(this.centres, Float32Array, row, 3);
    return this.#points(this.millimetres, row, 3, (value, axis) => centre[axis] + value / 1000);
  }

  // As shares of the picture's width and height.
  places(stamp) {
    const row = indexAt(this.stamps, stamp);
    if (!this.pixels || this.stamps[row] !== stamp) return Array(this.count).fill(null);
    return this.#points(this.pixels, row, 2, (value) => value / PICTURE);
  }

  #points(text, row, axes, scale) {
    const values = [...unpack(text, Int16Array, row, this.count * axes)];
    return Array.from({ length: this.count }, (_, joint) => {
      const point = values.slice(joint * axes, (joint + 1) * axes);
      return point[0] === MISSING ? null : point.map(scale);
    });
  }
}

class Person {
  constructor(packed) {
    this.id = packed.id;
    this.parts = packed.parts.map((part) => new Part(part));
    this.stamps = this.parts[0].stamps;
    this.scoreStamps = unpack(packed.scoreStamps, Float64Array);
    this.best = unpack(packed.best, Uint16Array);
    this.scores = unpack(packed.scores, Uint8Array);
    this.computed = data.computed.filter((span) => span.person === this.id);
    this.recorded = data.recorded.filter((span) => span.person === this.id);
  }

  isSeenBetween(start, end = start) {
    const index = indexAt(this.stamps, end);
    return index >= 0 && this.stamps[index] >= start - LONGEST_GAP;
  }

  // The stretch without its ends in which the person is absent; null if nothing is left.
  seenPart(start, end) {
    const from = this.isSeenBetween(start) ? start : this.stamps[indexAt(this.stamps, start) + 1];
    const to = this.isSeenBetween(end) ? end : this.stamps[indexAt(this.stamps, end)];
    const hasFrame = this.stamps[indexAt(this.stamps, end)] >= start;
    return hasFrame && from < to ? { start: from, end: to } : null;
  }

  jointsAt(time) {
    const stamp = this.stamps[recentIndex(this.stamps, time)] ?? NaN;
    return this.parts.flatMap((part) => part.joints(stamp));
  }

  placesAt(time) {
    return this.parts.flatMap((part) => part.places(frameAt(time)));
  }

  // [name, probability] of idle, unknown, and then the likeliest actions in order.
  scoresAt(time) {
    const index = recentIndex(this.scoreStamps, time);
    if (index < 0) return [];
    const kept = this.best.length / this.scoreStamps.length;
    const names = ["idle", "unknown"];
    for (let rank = 0; rank < kept; rank++) names.push(data.actions[this.best[index * kept + rank]]);
    return names.map((name, column) => [name, this.scores[index * names.length + column] / 255]);
  }
}

const people = data.people.splice(0).map((packed) => new Person(packed));
const personCalled = (id) => people.find((person) => person.id === id);

// Minutes and seconds since the recording began.
function clockText(time, decimals = 2) {
  const seconds = Number(Math.max(time - data.first, 0).toFixed(decimals));
  const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(seconds / 60)}:${rest}`;
}
