// Where the user is, what they have chosen, and what they can do to it.

class Editor {
  labels = new Labels();
  time = data.first;
  person = people[0];
  notice = this.labels.notice;
  lastAction = "";
  mark = null; // the time of the first edge of a label in the making
  dragged = null; // a label as it would be if the mouse let go now
  #selectedId = null;
  #mistakes = [];
  #mistake = null; // the one last stepped to
  #hasNewLabels = changeWatcher();

  get selected() {
    return this.labels.find(this.#selectedId);
  }

  // Those with a number key first, in the keys' order.
  get names() {
    return [...new Set([...this.labels.keys, ...namesIn(this.labels.all), ...data.actions])].filter(Boolean);
  }

  get mistakes() {
    if (this.#hasNewLabels(this.labels.all)) this.#mistakes = mistakesAgainst(this.labels.all);
    return this.#mistakes;
  }

  // The label in the making, by mouse or by keys.
  get sketch() {
    if (this.mark === null) return this.dragged;
    const [start, end] = [this.mark, this.time].sort((a, b) => a - b);
    return { start, end, action: "", person: this.person.id };
  }

  seek(time) {
    this.time = clamp(time, data.first, data.last);
    if (this.sketch || this.selected || this.person?.isSeenBetween(this.time)) return;
    this.person = people.find((person) => person.isSeenBetween(this.time)) ?? this.person;
  }

  stepFrame(direction) {
    const index = indexAt(frameStamps, this.time);
    const isBetweenFrames = direction < 0 && frameStamps[index] < this.time;
    this.seek(frameStamps[isBetweenFrames ? index : index + direction] ?? this.time);
  }

  choosePerson(person = this.person) {
    if (person === this.person) return;
    this.person = person;
    if (this.selected?.person !== null) this.deselect();
  }

  select(label) {
    this.choosePerson(personCalled(label.person));
    [this.#selectedId, this.mark] = [label.id, null];
  }

  deselect() {
    this.#selectedId = this.mark = this.dragged = null;
  }

  goTo(label) {
    this.select(label);
    this.seek(label.start);
  }

  stepLabel(direction) {
    this.goTo(this.#neighbour(this.labels.all, this.selected, (label) => label.start, direction, "label"));
  }

  stepMistake(direction) {
    const mistake = this.#neighbour(this.mistakes, this.#mistake, ({ time }) => time, direction, "mistake");
    this.deselect();
    this.seek(mistake.time);
    if (mistake.label) this.select(mistake.label);
    else this.choosePerson(personCalled(mistake.person));
    this.#mistake = mistake;
    this.notice = `${mistake.kind}: “${mistake.action}” at ${clockText(mistake.time)}.`;
  }

  // Returns whether that made a label.
  markEdge() {
    if (!this.person) throw new Refusal("The recording has nobody to label.");
    if (this.mark !== null) {
      this.add(this.sketch);
      return true;
    }
    this.deselect();
    this.mark = this.time;
    return false;
  }

  add(sketch) {
    const label = newLabel(this.#whileSeen(sketch));
    this.labels.put(label);
    this.select(label);
  }

  move(ends) {
    this.labels.put(this.#whileSeen({ ...this.chosenLabel(), ...ends }));
  }

  name(text, label = this.chosenLabel()) {
    const typed = text.trim().replace(/\s+/g, " ");
    if (!/[\p{L}\p{N}]/u.test(typed)) throw new Refusal("A name needs a letter or a digit.");
    if (["idle", "unknown"].includes(plain(typed))) {
      throw new Refusal("Whatever has no label is idle: delete the label instead.");
    }
    const known = [...data.actions, ...namesIn(this.labels.all.filter((other) => other.id !== label.id))];
    this.lastAction = known.find((name) => plain(name) === plain(typed)) ?? typed;
    this.labels.put({ ...label, action: this.lastAction });
  }

  accept() {
    this.labels.put(this.chosenLabel());
  }

  decideProposals(areAccepted) {
    const all = this.labels.all.filter((label) => label.isProposal);
    this.labels.replace(all, areAccepted ? all.map((label) => ({ ...label, isProposal: false })) : []);
  }

  remove() {
    this.labels.replace([this.chosenLabel()], []);
    this.deselect();
  }

  removeAll() {
    const { all } = this.labels;
    if (all.length && confirm(`Delete all ${counted(all.length, "label")}?`)) this.labels.replace(all, []);
  }

  chosenLabel() {
    if (!this.selected) throw new Refusal("Choose a label first, or drag on a lane to make one.");
    return this.selected;
  }

  #whileSeen(label) {
    const person = personCalled(label.person);
    if (!person || !(label.end > label.start)) return label;
    const seen = person.seenPart(label.start, label.end);
    if (!seen) throw new Refusal(`Person ${person.id} is not in view then.`);
    if (seen.start !== label.start || seen.end !== label.end) {
      this.notice = `The label is cut to where person ${person.id} is in view.`;
    }
    return { ...label, ...seen };
  }

  // The item after or before `current` if the playhead is on that; else the nearest that way.
  #neighbour(items, current, timeOf, direction, noun) {
    const shownAt = (item) => Math.max(timeOf(item), data.first);
    const next =
      items.includes(current) && shownAt(current) === this.time
        ? items[items.indexOf(current) + direction]
        : direction > 0
          ? items.find((item) => shownAt(item) >= this.time)
          : items.findLast((item) => shownAt(item) < this.time);
    if (!next) throw new Refusal(`There is no ${direction > 0 ? "later" : "earlier"} ${noun}.`);
    return next;
  }
}
