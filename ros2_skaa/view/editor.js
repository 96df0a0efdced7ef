// Where the user is, what they have chosen, and what each key does to it.

class Editor {
  labels = new Labels();
  time = data.first;
  person = people[0];
  selected = null;
  action = ""; // of the next label
  mark = null; // the first edge of a label in the making
  names = [...new Set([...(data.labels ?? []).map((label) => label.action), ...data.actions])];

  constructor() {
    for (const { action } of this.labels.all) if (!this.names.includes(action)) this.names.unshift(action);
  }

  seek(time) {
    this.time = clamp(time, data.first, data.last);
    if (this.mark || this.person?.isSeenBetween(this.time, this.time)) return;
    this.person = people.find((person) => person.isSeenBetween(this.time, this.time)) ?? this.person;
  }

  stepFrame(direction) {
    const stamps = this.person?.stamps ?? [];
    const index = indexAt(stamps, this.time);
    const isBetweenFrames = direction < 0 && stamps[index] < this.time;
    this.seek(stamps[isBetweenFrames ? index : index + direction] ?? this.time + direction / 30);
  }

  // Chooses a person, and their label under the playhead.
  point(person = this.person) {
    const isHere = (label) => label.start <= this.time && this.time <= label.end;
    this.person = person;
    this.selected = this.labels.all.findLast((label) => belongsTo(label, person?.id) && isHere(label));
  }

  stepLabel(direction) {
    const all = this.labels.all;
    const isAtSelected = this.selected && Math.max(this.selected.start, data.first) === this.time;
    const next = isAtSelected
      ? all[all.indexOf(this.selected) + direction]
      : direction > 0
        ? all.find((label) => Math.max(label.start, data.first) >= this.time)
        : all.findLast((label) => label.start < this.time);
    if (!next) throw new Refusal(`There is no ${direction > 0 ? "later" : "earlier"} label.`);
    this.seek(next.start);
    this.selected = next;
    this.person = people.find((person) => person.id === next.person) ?? this.person;
  }

  markedSoFar() {
    const [start, end] = [this.mark.time, this.time].sort((a, b) => a - b);
    return { start, end, action: this.action, person: this.mark.person };
  }

  // Returns whether the label only lacks a name.
  markEdge() {
    if (!this.person) throw new Refusal("The recording has nobody to label.");
    if (!this.mark) {
      [this.mark, this.selected] = [{ time: this.time, person: this.person.id }, null];
      return false;
    }
    if (!this.action) return true;
    this.selected = this.labels.put(this.markedSoFar());
    this.mark = null;
    return false;
  }

  adjust(change) {
    this.selected = this.labels.put({ ...this.#chosenLabel(), ...change }, this.selected);
  }

  name(text) {
    const typed = text.trim().replace(/\s+/g, " ");
    const plain = (name) => name.toLowerCase().replaceAll("_", " ");
    if (!/[\p{L}\p{N}]/u.test(typed)) throw new Refusal("A name needs a letter or a digit.");
    if (["idle", "unknown"].includes(plain(typed))) {
      throw new Refusal("Whatever has no label is idle: delete the label instead.");
    }
    this.action = this.names.find((name) => plain(name) === plain(typed)) ?? typed;
    if (!this.names.includes(this.action)) this.names.unshift(this.action);
    if (this.selected) this.adjust({ action: this.action });
  }

  remove() {
    const unwanted = this.#chosenLabel();
    this.labels.remove((label) => label === unwanted);
    this.deselect();
  }

  removeAll() {
    this.labels.remove(() => true);
    this.deselect();
  }

  undo() {
    this.labels.undo();
    this.deselect();
  }

  deselect() {
    this.selected = this.mark = null;
  }

  #chosenLabel() {
    if (!this.selected) this.point();
    if (!this.selected) throw new Refusal("Choose a label first, with N or P.");
    return this.selected;
  }
}
