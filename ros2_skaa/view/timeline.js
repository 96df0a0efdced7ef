// Draws the stretch of time that is shown: the ruler, and a lane for each person.

const GUTTER = 96; // as in page.css
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600]; // seconds
const MOST_LANES = 12;
const BAR_ROW = { model: 22, bag: 22, labels: 30 }; // pixels
const CAPTION_ROW = 14;
const MOST_CAPTION_ROWS = 3;
const DURATION = Math.max(data.last - data.first, 1);

const measurer = Object.assign(make("canvas", "").getContext("2d"), { font: FONT });

function spanText(span) {
  if (span.isProposal) return `${span.action}?`;
  return span.outcome?.startsWith("cancelled") ? `× ${span.action}` : span.action || "no action yet";
}

class Timeline {
  start = data.first;
  seconds = Math.min(DURATION, 30);
  #lanes = element("lanes");
  #hasMoved = changeWatcher();
  #hasNewLanes = changeWatcher();
  #hasNewChoice = changeWatcher();
  #hasNewWindow = changeWatcher();

  get #width() {
    return this.#lanes.clientWidth - GUTTER;
  }

  #xOf(time) {
    return ((time - this.start) * this.#width) / this.seconds;
  }

  timeAt(event) {
    const x = event.clientX - this.#lanes.getBoundingClientRect().left - GUTTER;
    return Math.min(this.start + clamp(x / this.#width, 0, 1) * this.seconds, data.last);
  }

  zoom(factor, time) {
    const seconds = clamp(this.seconds * factor, 1, DURATION);
    this.start = time - ((time - this.start) * seconds) / this.seconds;
    this.seconds = seconds;
  }

  // Those in the stretch shown: a tracker gives out hundreds of ids in an hour.
  peopleShown(chosen) {
    return people.filter((one) => one === chosen || one.isSeenBetween(this.start, this.start + this.seconds));
  }

  draw(editor) {
    const { time, person, labels } = editor;
    const isOutside = time < this.start || time > this.start + this.seconds;
    if (this.#hasMoved(time, editor.selected?.id) && isOutside) this.start = time - this.seconds / 5;
    this.start = clamp(this.start, data.first, data.first + DURATION - this.seconds);
    if (editor.selected && !this.#holds(editor.selected)) this.#letGo(editor);

    const view = [this.start, this.seconds, this.#width];
    if (this.#hasNewWindow(...view)) this.#drawRuler();
    if (this.#hasNewLanes(...view, labels.all, person, editor.selected, JSON.stringify(editor.sketch))) {
      this.#drawLanes(editor);
    }
    const lane = this.#lanes.querySelector(".chosen");
    if (this.#hasNewChoice(person, editor.selected, editor.mark)) {
      lane?.scrollIntoView({ block: "nearest" });
      lane?.querySelector(".labels").scrollIntoView({ block: "nearest" });
    }
    const bar = lane?.querySelector(".selected")?.getBoundingClientRect();
    const room = this.#lanes.getBoundingClientRect();
    if (bar && (bar.bottom <= room.top || bar.top >= room.bottom)) this.#letGo(editor);

    element("playhead").style.left = `${GUTTER + this.#xOf(time)}px`;
    element("playhead").hidden = !this.#holds({ start: time, end: time });
    this.#drawOverview(editor);
  }

  #holds(span) {
    return span.end >= this.start && span.start <= this.start + this.seconds;
  }

  // What cannot be seen must take no edits.
  #letGo(editor) {
    editor.deselect();
    editor.notice = "The chosen label has left the view, so it is no longer chosen.";
  }

  #drawRuler() {
    const step = TICKS.find((tick) => (tick * this.#width) / this.seconds > 80) ?? this.seconds / 10;
    const ticks = [];
    for (let tick = Math.ceil((this.start - data.first) / step); ticks.length < 100; tick++) {
      const at = data.first + tick * step;
      if (this.#xOf(at) > this.#width - 40) break;
      ticks.push(at);
    }
    fill(element("ruler"), "span", ticks, (node, at) => {
      showText(node, clockText(at, step < 1 ? 1 : 0));
      node.style.left = `${this.#xOf(at)}px`;
    });
  }

  #drawLanes(editor) {
    const shown = this.peopleShown(editor.person);
    const skipped = Math.max(shown.indexOf(editor.person) + 1 - MOST_LANES, 0);
    const [lanes, sketch] = [shown.slice(skipped, skipped + MOST_LANES), editor.sketch];
    const labels = [...editor.labels.all.filter((label) => label.id !== sketch?.id), ...(sketch ? [sketch] : [])];
    const scrolled = this.#lanes.scrollTop;
    this.#lanes.replaceChildren(...lanes.map((person) => this.#lane(person, labels.sort(byStart), editor)));
    this.#lanes.scrollTop = scrolled;
    this.#lanes.querySelectorAll("canvas").forEach((canvas, index) => this.#drawScores(canvas, lanes[index]));
  }

  #lane(person, labels, editor) {
    const row = (kind, title, track) => make("div", `row ${kind}`, make("div", "gutter", make("div", "", title)), track);
    const spans = { model: person.computed, bag: person.recorded, labels: labels.filter((l) => belongsTo(l, person.id)) };
    const lane = make("div", "lane", row("scores", `Person ${person.id}`, make("canvas", "track")));
    for (const kind of data.recorded.length ? ["model", "bag", "labels"] : ["model", "labels"]) {
      lane.append(row(kind, kind, this.#track(kind, spans[kind].filter((span) => this.#holds(span)), editor.selected)));
    }
    if (!labels.length) lane.querySelector(".labels .track").append(make("div", "hint", "Drag here to make a label"));
    lane.classList.toggle("chosen", person === editor.person);
    lane.dataset.person = person.id;
    return lane;
  }

  // A name that is longer than its bar goes below it, in the first row that has room.
  #track(kind, spans, selected) {
    const [track, width, rowEnds] = [make("div", "track"), this.#width, []];
    const place = (node, span, style) => {
      node.style.cssText = `--colour: ${colourOf(span.action)}; ${style}`;
      track.append(node);
    };
    // Events may overlap, as a wave does a walk; each then takes the first level that is free.
    const levelEnds = [];
    const levels = spans.map((span) => {
      const level = kind === "labels" ? 0 : [...levelEnds, -Infinity].findIndex((end) => end <= span.start);
      levelEnds[level] = span.end;
      return level;
    });
    const barsHeight = BAR_ROW[kind] * Math.max(levelEnds.length, 1);
    spans.forEach((span, index) => {
      const [left, right] = [span.start, span.end].map((time) => clamp(this.#xOf(time), 0, width));
      const text = spanText(span);
      const needed = measurer.measureText(text).width + 8;
      const bar = make("div", "span", needed <= right - left ? text : "");
      bar.title = `${text}, ${clockText(span.start)} to ${clockText(span.end)}`;
      bar.classList.toggle("faint", Boolean(span.isProposal || span.outcome?.startsWith("cancelled")));
      if (span.id) {
        bar.dataset.id = span.id;
        bar.classList.toggle("selected", span.id === selected?.id);
        bar.append(make("div", "edge start"), make("div", "edge end"));
      }
      place(bar, span, `left: ${left}px; width: ${right - left}px; margin-top: ${levels[index] * BAR_ROW[kind]}px`);
      const from = Math.min(left, width - needed);
      const row = [...rowEnds, -Infinity].findIndex((end) => end <= from);
      if (bar.textContent || row >= MOST_CAPTION_ROWS) return;
      rowEnds[row] = from + needed;
      place(make("div", "caption", text), span, `left: ${from}px; top: ${barsHeight + row * CAPTION_ROW}px`);
    });
    track.style.height = `${barsHeight + CAPTION_ROW * Math.max(rowEnds.length, kind === "labels" ? 1 : 0) + 2}px`;
    return track;
  }

  // The likeliest action's probability, with unknown stacked on it; stripes where they are absent.
  #drawScores(canvas, person) {
    const { pen, width, height } = cleared(canvas);
    for (let x = 0; x < width; x += 2) {
      const time = this.start + (x * this.seconds) / width;
      pen.fillStyle = "#4a5261";
      if (x % 8 === 0 && !person.isSeenBetween(time)) pen.fillRect(x, 0, 1, height);
      const [, unknown, best] = person.scoresAt(time);
      let y = height;
      for (const [name, probability] of [best, unknown].filter(Boolean)) {
        const size = Math.max(probability * (height - 2), name === "unknown" ? 1 : 0);
        pen.fillStyle = name === "unknown" ? "#687286" : colourOf(name);
        pen.fillRect(x, (y -= size), 2, size);
      }
    }
  }

  #drawOverview(editor) {
    const { pen, width, height } = cleared(element("overview"));
    const xOf = (at) => ((at - data.first) * width) / DURATION;
    pen.fillStyle = "#39414f";
    pen.fillRect(xOf(this.start), 0, Math.max((this.seconds * width) / DURATION, 2), height);
    for (const { start, end, action, isProposal } of editor.labels.all) {
      pen.fillStyle = colourOf(action);
      pen.fillRect(xOf(start), isProposal ? 7 : 4, Math.max(xOf(end) - xOf(start), 1), isProposal ? 2 : 8);
    }
    pen.fillStyle = "#fff";
    pen.fillRect(xOf(editor.time) - 1, 0, 2, height);
  }
}
