// The recording as content.py packed it. Times are the recording's own stamps.

const data = JSON.parse(document.getElementById("data").textContent);
const LONGEST_GAP = 0.5; // seconds after which a person counts as out of view
const MISSING = -32768;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function unpack(text, Type) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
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

class Person {
  constructor(packed) {
    this.id = packed.id;
    this.stamps = unpack(packed.poseStamps, Float64Array);
    this.centres = unpack(packed.centres, Float32Array);
    this.offsets = unpack(packed.offsets, Int16Array);
    this.scoreStamps = unpack(packed.scoreStamps, Float64Array);
    this.best = unpack(packed.best, Uint16Array);
    this.scores = unpack(packed.scores, Uint8Array);
    this.computed = data.computed.filter((span) => span.person === this.id);
    this.recorded = data.recorded.filter((span) => span.person === this.id);
  }

  isSeenBetween(start, end) {
    const index = indexAt(this.stamps, end);
    return index >= 0 && this.stamps[index] >= start - LONGEST_GAP;
  }

  // Each joint as [x, y, z], or null where it is missing. Empty when the person is out of view.
  jointsAt(time) {
    const index = recentIndex(this.stamps, time);
    if (index < 0) return [];
    return data.joints.map((_, joint) => {
      const at = 3 * (index * data.joints.length + joint);
      if (this.offsets[at] === MISSING) return null;
      return [0, 1, 2].map((axis) => this.centres[3 * index + axis] + this.offsets[at + axis] / 1000);
    });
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

const colours = new Map([["idle", "#8a93a3"], ["unknown", "#8a93a3"]]);
function colourOf(action) {
  // Steps of the golden angle keep any number of hues apart.
  if (!colours.has(action)) colours.set(action, `hsl(${colours.size * 137.5} 65% 66%)`);
  return colours.get(action);
}
data.actions.forEach(colourOf);

// Minutes and seconds since the recording began.
function clockText(time, decimals = 2) {
  const seconds = Number(Math.max(time - data.first, 0).toFixed(decimals));
  const rest = (seconds % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(seconds / 60)}:${rest}`;
}

// Clears a canvas, and returns its context in CSS pixels.
function cleared(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pixels = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

// Calls `move` on a press and while dragging.
function onDrag(canvas, move) {
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    move(event);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) move(event);
  });
}
