// What the panels and canvases share.

const TEXT = "#e6e9ef";
const QUIET = "#b4bcc9";
const FONT = "12px system-ui, sans-serif";
const SIDE_COLOURS = { left: "#6cb6ff", right: "#ff9d6c" };
const BODY_JOINTS = data.joints.indexOf("left_hand_root");

const element = (id) => document.getElementById(id);
const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

const colours = new Map(["", "idle", "unknown"].map((name) => [name, QUIET]));
function colourOf(action) {
  // Steps of the golden angle keep any number of hues apart.
  if (!colours.has(action)) colours.set(action, `hsl(${colours.size * 137.5} 70% 76%)`);
  return colours.get(action);
}
data.actions.forEach(colourOf);

function make(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content); // strings become text, never markup
  return made;
}

function showText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Gives each item a child. Children are reused, as a click is lost if its element goes meanwhile.
function fill(parent, tag, items, show) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, index) => show(parent.children[index] ?? parent.appendChild(make(tag, "")), item));
}

// Returns a function that tells whether its arguments differ from those of its last call.
function changeWatcher() {
  let last = [];
  return (...now) => {
    const hasChanged = now.length !== last.length || now.some((value, index) => value !== last[index]);
    last = now;
    return hasChanged;
  };
}

// Clears a canvas, and returns its context in CSS pixels.
function cleared(canvas, sharpness = 1) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const ratio = devicePixelRatio * sharpness;
  const pixels = [width, height].map((size) => Math.round(size * ratio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  Object.assign(pen, { font: FONT, textBaseline: "middle", lineCap: "round" });
  return { pen, width, height };
}

function drawLine(pen, from, to) {
  if (!from || !to) return;
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

// `points` has [x, y] or null for each of `data.joints`.
function drawBones(pen, points, width) {
  for (const [parent, child] of data.bones) {
    pen.lineWidth = child < BODY_JOINTS ? width : width / 2;
    pen.strokeStyle = SIDE_COLOURS[data.joints[child].split("_")[0]] ?? TEXT;
    // A tracker that gives only a hand's tips lacks the joints between.
    let known = parent;
    while (!points[known] && known >= BODY_JOINTS) known = data.bones[known - 1][0];
    drawLine(pen, points[known], points[child]);
  }
}

function drawName(pen, person, time, points) {
  const top = points[data.joints.indexOf("head")] ?? points.find(Boolean);
  if (!top) return;
  const open = person.computed.filter((span) => span.start <= time && time < span.end);
  const text = [person.id, open.map((span) => span.action).join(", ")].filter(Boolean).join(": ");
  const place = [top[0] + 14, Math.max(top[1] - 14, 10)];
  Object.assign(pen, { lineWidth: 4, lineJoin: "round", strokeStyle: "#000", fillStyle: TEXT });
  pen.strokeText(text, ...place);
  pen.fillText(text, ...place);
}

// Calls `move` on a press and while dragging.
function onDrag(node, move) {
  node.addEventListener("pointerdown", (event) => {
    node.setPointerCapture(event.pointerId);
    move(event);
  });
  node.addEventListener("pointermove", (event) => {
    if (node.hasPointerCapture(event.pointerId)) move(event);
  });
}
