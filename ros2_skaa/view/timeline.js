// Lanes of scores, events and labels. Scores are looked up by pixel, whatever the length.

const GUTTER = 110;
const RULER = 20;
const SCORES = 44;
const ROW = 22;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600]; // seconds
const MOST_LANES = 12;
const DURATION = Math.max(data.last - data.first, 1);

class Timeline {
  #canvas;
  #overview;
  #start = data.first;
  #seconds = Math.min(DURATION, 30);
  #lanes = [];
  #rows = data.recorded.length ? ["model", "bag", "labels"] : ["model", "labels"];
  #laneHeight = SCORES + ROW * this.#rows.length + 10;

  constructor(canvas, overview, editor, redraw) {
    [this.#canvas, this.#overview] = [canvas, overview];
    onDrag(canvas, (event) => {
      const share = clamp((event.offsetX - GUTTER) / (canvas.clientWidth - GUTTER), 0, 1);
      editor.seek(this.#start + share * this.#seconds);
      if (event.type === "pointerdown") {
        editor.point(this.#lanes[Math.floor((event.offsetY - RULER) / this.#laneHeight)]);
      }
      redraw();
    });
    onDrag(overview, (event) => {
      editor.seek(data.first + (DURATION * event.offsetX) / overview.clientWidth);
      redraw();
    });
  }

  zoom(factor, time) {
    const seconds = clamp(this.#seconds * factor, 1, DURATION);
    this.#start = time - ((time - this.#start) * seconds) / this.#seconds;
    this.#seconds = seconds;
  }

  // Those in the stretch shown: a tracker gives out hundreds of ids in an hour.
  peopleShown() {
    return people.filter((person) => person.isSeenBetween(this.#start, this.#start + this.#seconds));
  }

  draw(editor) {
    const { time, person: chosen } = editor;
    if (time < this.#start || time > this.#start + this.#seconds) this.#start = time - this.#seconds / 5;
    this.#start = clamp(this.#start, data.first, data.first + DURATION - this.#seconds);
    const shown = this.peopleShown();
    const skipped = Math.max(shown.indexOf(chosen) + 1 - MOST_LANES, 0);
    this.#lanes = shown.slice(skipped, skipped + MOST_LANES);
    this.#canvas.style.height = `${RULER + this.#laneHeight * Math.max(this.#lanes.length, 1)}px`;

    const { pen, width, height } = cleared(this.#canvas);
    const xOf = (at) => GUTTER + ((at - this.#start) * (width - GUTTER)) / this.#seconds;
    this.#drawRuler(pen, xOf, width);
    this.#lanes.forEach((person, lane) => {
      const top = RULER + lane * this.#laneHeight;
      pen.fillStyle = person === chosen ? "#252b36" : "#191d24";
      pen.fillRect(0, top, width, this.#laneHeight - 4);
      this.#drawScores(pen, person, top + SCORES, width);
      const labels = editor.labels.all.filter((label) => belongsTo(label, person.id));
      if (editor.mark?.person === person.id) labels.push(editor.markedSoFar());
      const spans = { model: person.computed, bag: person.recorded, labels };
      this.#rows.forEach((row, index) => {
        const y = top + SCORES + 4 + index * ROW;
        for (const span of spans[row]) this.#drawSpan(pen, span, xOf, y, span === editor.selected);
        pen.fillStyle = "#9aa3b2";
        pen.fillText(row, 20, y + ROW / 2);
      });
      pen.fillText("scores", 20, top + SCORES - 8);
      pen.fillStyle = person === chosen ? "#ffd479" : "#dfe3ea";
      pen.fillText(`person ${person.id}`, 8, top + 14, GUTTER - 12);
    });
    pen.fillStyle = "#fff";
    pen.fillRect(xOf(time) - 1, 0, 2, height);
    this.#drawOverview(editor);
  }

  #drawRuler(pen, xOf, width) {
    const step = TICKS.find((tick) => (tick * width) / this.#seconds > 80) ?? this.#seconds / 10;
    pen.fillStyle = "#9aa3b2";
    for (let tick = Math.ceil((this.#start - data.first) / step); ; tick++) {
      const at = data.first + tick * step;
      if (!(at <= this.#start + this.#seconds)) return;
      pen.fillRect(xOf(at), 4, 1, RULER - 4);
      pen.fillText(clockText(at, step < 1 ? 1 : 0), xOf(at) + 4, RULER / 2);
    }
  }

  // The likeliest action's probability, with unknown stacked on it. The rest is mostly idle.
  #drawScores(pen, person, bottom, width) {
    for (let x = GUTTER; x < width; x += 2) {
      const time = this.#start + ((x - GUTTER) * this.#seconds) / (width - GUTTER);
      const [, unknown, best] = person.scoresAt(time);
      let y = bottom;
      for (const [name, probability] of [best, unknown].filter(Boolean)) {
        const size = Math.max(probability * (SCORES - 4), name === "unknown" ? 1 : 0);
        pen.fillStyle = name === "unknown" ? "#4a5261" : colourOf(name);
        pen.fillRect(x, (y -= size), 2, size);
      }
    }
  }

  #drawSpan(pen, span, xOf, y, isSelected) {
    if (span.end < this.#start || span.start > this.#start + this.#seconds) return;
    const x = Math.max(xOf(span.start), GUTTER);
    const size = Math.max(xOf(span.end) - x, 1);
    const isCancelled = span.outcome?.startsWith("cancelled");
    pen.globalAlpha = isCancelled ? 0.4 : 1;
    pen.fillStyle = colourOf(span.action);
    pen.fillRect(x, y + 1, size, ROW - 4);
    pen.globalAlpha = 1;
    if (isSelected) {
      [pen.strokeStyle, pen.lineWidth] = ["#fff", 3];
      pen.strokeRect(x, y + 1, size, ROW - 4);
    }
    if (size < 20) return;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, size - 2, ROW);
    pen.clip();
    pen.fillStyle = isCancelled ? "#dfe3ea" : "#14171c";
    pen.fillText(isCancelled ? `× ${span.action}` : span.action, x + 4, y + ROW / 2 - 1);
    pen.restore();
  }

  #drawOverview(editor) {
    const { pen, width, height } = cleared(this.#overview);
    const xOf = (at) => ((at - data.first) * width) / DURATION;
    pen.fillStyle = "#39414f";
    pen.fillRect(xOf(this.#start), 0, Math.max((this.#seconds * width) / DURATION, 2), height);
    for (const { start, end, action } of editor.labels.all) {
      pen.fillStyle = colourOf(action);
      pen.fillRect(xOf(start), 7, Math.max(xOf(end) - xOf(start), 1), height - 14);
    }
    pen.fillStyle = "#fff";
    pen.fillRect(xOf(editor.time) - 1, 0, 2, height);
  }
}
