// The mouse on the timeline. A click moves the playhead; a drag makes, moves or resizes a label.

const LEAST_DRAG = 4; // pixels; less is a click
const SHORTEST_LABEL = 0.03; // seconds

// The stretch around `time` that no other label of the person takes.
function freeAround(time, label, labels) {
  const others = labels.filter((other) => other.id !== label.id && !other.isProposal && sharePerson(label, other));
  return [
    Math.max(data.first, ...others.map((other) => other.end).filter((end) => end <= time)),
    Math.min(data.last, ...others.map((other) => other.start).filter((start) => start >= time)),
  ];
}

// `grip` is "new", "start", "end" or "whole". Returns the label with the mouse at `time`.
function draggedTo({ label, grip, time: from }, time, labels) {
  const [low, high] = freeAround(grip === "new" ? from : (label.start + label.end) / 2, label, labels);
  const shift = time - from;
  if (grip === "new") return { ...label, start: clamp(time, low, from), end: clamp(time, from, high) };
  if (grip === "start") return { ...label, start: clamp(label.start + shift, low, label.end - SHORTEST_LABEL) };
  if (grip === "end") return { ...label, end: clamp(label.end + shift, label.start + SHORTEST_LABEL, high) };
  const allowed = clamp(shift, low - label.start, high - label.end);
  return { ...label, start: Math.max(label.start + allowed, low), end: Math.min(label.end + allowed, high) };
}

function listenToTimeline({ editor, timeline, player, run, startTyping }) {
  const lanes = element("lanes");
  let press = null;

  function begin(event) {
    const lane = event.target.closest(".lane");
    const person = personCalled(lane.dataset.person);
    if (event.target.closest(".gutter")) return editor.choosePerson(person);
    const label = editor.labels.find(event.target.closest("[data-id]")?.dataset.id);
    const grip = !label ? "new" : event.target.matches(".edge") ? event.target.classList[1] : "whole";
    const time = timeline.timeAt(event);
    press = { x: event.clientX, time, grip, person, label: label ?? { action: "", person: person.id } };
    lanes.setPointerCapture(event.pointerId);
  }

  function drag(event) {
    if (!press.hasMoved) {
      if (Math.abs(event.clientX - press.x) < LEAST_DRAG) return;
      press.hasMoved = true;
      player.pause();
      editor.deselect();
      editor.choosePerson(press.person);
      if (press.grip !== "new") editor.select(press.label);
    }
    editor.dragged = draggedTo(press, timeline.timeAt(event), editor.labels.all);
    // The picture shows the frame at the end that moves.
    const edge = { start: editor.dragged.start, end: editor.dragged.end }[press.grip];
    editor.seek(edge ?? timeline.timeAt(event));
  }

  function finish() {
    const [{ grip, label, time, person, hasMoved }, dragged] = [press, editor.dragged];
    press = editor.dragged = null;
    if (!hasMoved) {
      editor.seek(time);
      editor.choosePerson(person);
      // A click beside the chosen label keeps it chosen, so that an end can be moved there.
      if (grip !== "new") editor.select(label);
    } else if (dragged && grip === "new") {
      editor.add(dragged);
      startTyping();
    } else if (dragged) {
      editor.move({ start: dragged.start, end: dragged.end });
    }
  }

  lanes.addEventListener("pointerdown", (event) => {
    if (event.button === 0 && event.target.closest(".lane")) run(begin, event);
  });
  lanes.addEventListener("pointermove", (event) => press && run(drag, event));
  lanes.addEventListener("pointerup", () => press && run(finish));
  lanes.addEventListener("pointercancel", () => run(() => (press = editor.dragged = null)));
  onDrag(element("ruler"), (event) => run(() => editor.seek(timeline.timeAt(event))));
  onDrag(element("overview"), ({ offsetX, target }) => {
    run(() => editor.seek(data.first + (DURATION * offsetX) / target.clientWidth));
  });
  // Up and down over the lanes is the browser's own scrolling.
  element("timeline").addEventListener("wheel", (event) => {
    const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
    if (!sideways && !event.ctrlKey && event.target.id !== "ruler") return;
    event.preventDefault();
    run(() => {
      if (sideways) timeline.start += (timeline.seconds * sideways) / 1000;
      else timeline.zoom(1.25 ** Math.sign(event.deltaY), timeline.timeAt(event));
    });
  });
}
