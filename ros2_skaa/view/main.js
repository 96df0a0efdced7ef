// Joins the keys, the controls and the drawing.

const element = (id) => document.getElementById(id);
const editor = new Editor();
const stage = new Stage(element("stage"), redraw);
const timeline = new Timeline(element("timeline"), element("overview"), editor, redraw);
const field = element("action");
let playedUntil = null; // the browser's clock at the last frame played; null while paused
let isDrawDue = false;
let isNamingMark = false;
let notice = editor.labels.isRestored ? "Your last labels are back; Z returns to the page's own." : "";

const KEYS = [
  ["Space", "play or pause", { " ": togglePlay }],
  ["← →", "a frame; with Shift, a second", { arrowleft: (e) => step(-1, e), arrowright: (e) => step(1, e) }],
  ["Home End", "first or last frame", { home: () => editor.seek(data.first), end: () => editor.seek(data.last) }],
  ["↑ ↓", "another person", { arrowup: () => stepPerson(-1), arrowdown: () => stepPerson(1) }],
  ["+ −", "zoom the timeline", { "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2) }],
  ["N P", "next or previous label", { n: () => editor.stepLabel(1), p: () => editor.stepLabel(-1) }],
  ["M … M", "mark a new label's two ends", { m: mark }],
  ["I O", "move its start or end here", {
    i: () => editor.adjust({ start: editor.time }),
    o: () => editor.adjust({ end: editor.time }),
  }],
  ["Enter", "type its action", { enter: startTyping }],
  ["1 to 9", "pick its action", Object.fromEntries(
    [..."123456789"].map((digit) => [digit, () => editor.name(editor.names[digit - 1] ?? "")]),
  )],
  ["Delete", "delete it; with Shift, all", { delete: remove, backspace: remove }],
  ["Esc", "choose none", { escape: () => editor.deselect() }],
  ["Z", "undo", { z: () => editor.undo() }],
  ["S", "save the label CSV", { s: save }],
];
const commands = new Map(KEYS.flatMap(([, , bound]) => Object.entries(bound)));

function togglePlay() {
  if (playedUntil === null && editor.time >= data.last) editor.seek(data.first);
  playedUntil = playedUntil === null ? performance.now() : null;
}

function step(direction, event) {
  if (event.shiftKey) editor.seek(editor.time + direction);
  else editor.stepFrame(direction);
}

function stepPerson(direction) {
  const shown = timeline.peopleShown();
  editor.deselect();
  editor.person = shown.at((shown.indexOf(editor.person) + direction) % shown.length) ?? editor.person;
}

function zoom(factor) {
  timeline.zoom(factor, editor.time);
}

function mark() {
  isNamingMark = editor.markEdge();
  if (isNamingMark) startTyping();
}

function startTyping() {
  playedUntil = null;
  field.value = editor.selected?.action ?? editor.action;
  field.focus();
  field.select();
}

function finishTyping() {
  editor.name(field.value);
  field.blur();
  if (isNamingMark && editor.mark) mark();
}

function remove(event) {
  if (event.shiftKey) editor.removeAll();
  else editor.remove();
}

function save() {
  editor.labels.download();
  notice = `Downloaded ${data.labelFile}: put it beside the recording.`;
}

function run(command, event) {
  notice = "";
  try {
    command(event);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notice = error.message;
  }
  redraw();
}

function make(tag, content, colour = "") {
  const made = document.createElement(tag);
  made.append(...content); // strings become text, never markup
  made.style.color = colour;
  return made;
}

const tableRow = (cells, colour) => make("tr", cells.map((cell) => make("td", [cell])), colour);

function statusText() {
  const { all, isSaved, isKept } = editor.labels;
  const count = `${all.length} label${all.length === 1 ? "" : "s"}${isSaved ? "" : ", not saved"}.`;
  return [notice, count, isKept ? "" : "This browser cannot keep them over a reload."].join(" ").trim();
}

function selectionText() {
  const label = editor.selected;
  if (editor.mark) return `Marking from ${clockText(editor.mark.time)}: press M at the other end.`;
  if (!label) return "For the next label that you mark.";
  return `${label.action}, ${clockText(label.start)} to ${clockText(label.end)}`;
}

function showText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

function drawPanels() {
  const { time, person, names } = editor;
  showText("play", playedUntil === null ? "Play" : "Pause");
  showText("clock", `${clockText(time)} of ${clockText(data.last)} (stamp ${time.toFixed(2)})`);
  showText("status", statusText());
  showText("selection", selectionText());
  showText("person", person ? `Person ${person.id}` : "Nobody");
  const scores = (person?.scoresAt(time) ?? []).sort((a, b) => b[1] - a[1]);
  element("scores").replaceChildren(
    ...scores.map(([name, share]) => tableRow([name, `${Math.round(100 * share)}%`], colourOf(name))),
  );
  if (document.activeElement !== field) field.value = editor.selected?.action ?? editor.action;
  if (element("names").children.length !== names.length) {
    element("names").replaceChildren(...names.map((name) => new Option(name)));
    element("shortcuts").replaceChildren(...names.slice(0, 9).map((n) => make("li", [n], colourOf(n))));
  }
}

function redraw() {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    if (playedUntil !== null) {
      const now = performance.now();
      editor.seek(editor.time + ((now - playedUntil) / 1000) * element("speed").value);
      playedUntil = editor.time < data.last ? now : null;
      redraw();
    }
    stage.draw(editor.time, editor.person);
    timeline.draw(editor);
    drawPanels();
  });
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (event.target === field) {
    if (key === "enter" && !event.isComposing) run(finishTyping);
    if (key === "escape") run(() => field.blur());
    return;
  }
  const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !["s", "z"].includes(key);
  const isControls = event.target !== document.body && ["enter", " "].includes(key);
  if (isBrowsers || isControls || !commands.has(key)) return;
  event.preventDefault();
  run(commands.get(key), event);
});
for (const [id, type, command] of [["play", "click", togglePlay], ["save", "click", save], ["speed", "change", redraw]]) {
  element(id).addEventListener(type, () => {
    element(id).blur();
    run(command);
  });
}
addEventListener("resize", redraw);
addEventListener("beforeunload", (event) => {
  if (!editor.labels.isSaved && !editor.labels.isKept) event.preventDefault();
});

document.title = `${data.title} · skaa view`;
showText("title", data.title);
element("keys").append(...KEYS.map(([keys, meaning]) => tableRow([keys, meaning])));
redraw();
