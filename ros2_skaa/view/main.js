// Joins the keys, the controls and the drawing.

const editor = new Editor();
const picture = new Picture(redraw);
const player = new Player(editor, picture);
const stage = new Stage(redraw);
const timeline = new Timeline();
const panels = new Panels();
const field = element("action");
const canWriteFiles = "showSaveFilePicker" in window;
let typedFor = null; // the id of the label whose name has been typed in, until that is applied
let isDrawDue = false;

// By the id of the button that gives each.
const COMMANDS = {
  play: () => player.toggle(),
  back: (event) => step(-1, event),
  forward: (event) => step(1, event),
  "zoom-in": () => timeline.zoom(0.5, editor.time),
  "zoom-out": () => timeline.zoom(2, editor.time),
  "set-start": () => editor.move({ start: editor.time }),
  "set-end": () => editor.move({ end: editor.time }),
  accept: () => editor.accept(),
  "accept-all": () => editor.decideProposals(true),
  "dismiss-all": () => editor.decideProposals(false),
  delete: (event) => (event.shiftKey ? editor.removeAll() : editor.remove()),
  undo: (event) => (event.shiftKey ? editor.labels.redo() : editor.labels.undo()),
  redo: () => editor.labels.redo(),
  "next-mistake": () => editor.stepMistake(1),
  "previous-mistake": () => editor.stepMistake(-1),
  "use-file": () => editor.labels.useFile(),
  save: () => download(editor),
  "save-as": () => saveToFile(editor),
  "show-commands": () => showCommands(editor),
  "show-keys": () => element("keys-dialog").showModal(),
  names: ({ target }) => target.value && pickName(target.value),
  list: ({ target }) => editor.labels.find(target.value) && editor.goTo(editor.labels.find(target.value)),
};

const KEYS = [
  ["Space", "play or pause", { " ": COMMANDS.play }],
  ["← →", "a frame; with Shift, a second", { arrowleft: COMMANDS.back, arrowright: COMMANDS.forward }],
  ["Home End", "first or last frame", { home: () => editor.seek(data.first), end: () => editor.seek(data.last) }],
  ["↑ ↓", "another person", { arrowup: () => stepPerson(-1), arrowdown: () => stepPerson(1) }],
  ["+ −", "zoom the timeline", { "+": COMMANDS["zoom-in"], "=": COMMANDS["zoom-in"], "-": COMMANDS["zoom-out"] }],
  ["N P", "next or previous label", { n: () => editor.stepLabel(1), p: () => editor.stepLabel(-1) }],
  ["] [", "next or previous mistake", { "]": COMMANDS["next-mistake"], "[": COMMANDS["previous-mistake"] }],
  ["M … M", "mark a new label's two ends", { m: () => editor.markEdge() && startTyping() }],
  ["I O", "move its start or end here", { i: COMMANDS["set-start"], o: COMMANDS["set-end"] }],
  ["Enter", "type its action", { enter: startTyping }],
  ["1 to 9", "pick its action", Object.fromEntries([..."123456789"].map((digit) => [digit, () => pickByKey(digit)]))],
  ["A", "accept a proposal", { a: COMMANDS.accept }],
  ["Delete", "delete it; with Shift, all", { delete: COMMANDS.delete, backspace: COMMANDS.delete }],
  ["Esc", "choose none", { escape: () => editor.deselect() }],
  ["Z Y", "undo, redo", { z: COMMANDS.undo, y: COMMANDS.redo }],
  ["S", "download the label CSV", { s: COMMANDS.save }],
];
const keyCommands = new Map(KEYS.flatMap(([, , bound]) => Object.entries(bound)));

function step(direction, event) {
  player.pause();
  if (event.shiftKey) editor.seek(editor.time + direction);
  else editor.stepFrame(direction);
}

function stepPerson(direction) {
  const shown = timeline.peopleShown(editor.person);
  editor.choosePerson(shown.at((shown.indexOf(editor.person) + direction) % shown.length));
}

function startTyping() {
  Object.assign(field, { value: editor.chosenLabel().action, disabled: false });
  player.pause();
  field.focus();
  field.select();
}

// Whatever ends the typing applies it, and to the label that it was typed for.
function applyTyped() {
  const label = editor.labels.find(typedFor);
  typedFor = null;
  if (label && field.value.trim()) editor.name(field.value, label);
}

function stopTyping(isKept) {
  if (isKept && !field.value.trim() && editor.selected && !editor.selected.action) {
    editor.name(editor.lastAction);
  } else if (isKept) {
    applyTyped();
  }
  typedFor = null;
  field.blur();
}

function pickName(name) {
  stopTyping(false);
  editor.name(name);
}

function pickByKey(digit) {
  const name = editor.labels.keys[digit - 1];
  if (!name) throw new Refusal(`No action has the key ${digit} yet.`);
  pickName(name);
}

// Every command starts from the stored labels, so that two tabs edit the same ones.
async function run(command, event) {
  const isFromAnotherTab = editor.labels.refresh();
  editor.notice = isFromAnotherTab ? "The labels were changed in another tab, and are the same here." : "";
  redraw();
  try {
    await command(event);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    editor.notice = error.message;
  }
  redraw();
}

function redraw() {
  if (isDrawDue) return;
  isDrawDue = true;
  requestAnimationFrame(() => {
    isDrawDue = false;
    player.advance();
    timeline.draw(editor);
    picture.draw(editor.time, editor.person);
    stage.draw(editor.time, editor.person);
    panels.draw(editor, player);
    if (player.isPlaying) redraw();
  });
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const hasControl = event.ctrlKey || event.metaKey;
  if (hasControl && key === "s") {
    event.preventDefault();
    field.blur();
    run(canWriteFiles ? COMMANDS["save-as"] : COMMANDS.save, event);
  } else if (event.target === field) {
    if (["enter", "escape"].includes(key) && !event.isComposing) run(() => stopTyping(key === "enter"));
  } else {
    const isBrowsers = (hasControl || event.altKey) && !["z", "y", "[", "]"].includes(key);
    const isControls = event.target.matches("button, select, input") && ["enter", " "].includes(key);
    if (isBrowsers || isControls || document.querySelector("dialog[open]") || !keyCommands.has(key)) return;
    event.preventDefault();
    run(keyCommands.get(key), event);
  }
});
for (const [id, command] of Object.entries(COMMANDS)) {
  element(id).addEventListener("click", (event) => run(command, event));
}
// After the mouse has used a control, Space is again for playing.
for (const type of ["click", "change"]) {
  addEventListener(type, (event) => {
    if (event.target.matches(type === "click" ? "button" : "select, #show-overlay") && event.detail !== 0) event.target.blur();
    redraw();
  });
}
// Picking an action replaces what is half typed, so the field must not lose the focus to it first.
element("names").addEventListener("mousedown", (event) => event.preventDefault());
field.addEventListener("input", () => (typedFor ??= editor.selected?.id));
field.addEventListener("focus", () => player.pause());
field.addEventListener("blur", () => typedFor && run(applyTyped));
listenToTimeline({ editor, timeline, player, run, startTyping });

element("lanes").addEventListener("scroll", redraw);
addEventListener("resize", redraw);
addEventListener("storage", ({ key }) => key === storageKey(2) && run(() => {}));
addEventListener("pagehide", () => typedFor && run(applyTyped));
addEventListener("beforeunload", (event) => {
  if (!editor.labels.isKept && editor.labels.state !== "saved") event.preventDefault();
});

document.title = `${data.title} · skaa view`;
showText(element("title"), data.title);
element("save-as").hidden = !canWriteFiles;
element("keys").append(...KEYS.map((row) => make("tr", "", make("td", "", row[0]), make("td", "", row[1]))));
redraw();
