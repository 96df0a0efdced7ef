// The labels: always valid, undoable, and kept in the browser with their history after every
// change. A label is { id, start, end, action, person, isProposal }; its action is "" until named.

class Refusal extends Error {}

const UNDO_DEPTH = 200;
const NUMBER_KEYS = 9;
const KEYS_FOR_NEW_NAMES = 4;
const storageKey = (version) => `ros2_skaa/labels/${version}/${data.fingerprint}`;

// The form in which names are compared, as in vocabulary.py.
const plain = (name) => name.replaceAll("_", " ").toLowerCase().replace(/\s+/g, " ").replace(/^ |[ .]+$/g, "");
// A label with no person is everyone's.
const belongsTo = (label, person) => label.person === null || label.person === person;
const sharePerson = (a, b) => a.person === null || belongsTo(b, a.person);
const overlap = (a, b) => sharePerson(a, b) && a.start < b.end && b.start < a.end;
const byStart = (a, b) => a.start - b.start;
const accepted = (labels) => labels.filter((label) => !label.isProposal && label.action);
const namesIn = (labels) => [...new Set(accepted(labels).map((label) => label.action))];
// Equal for two lists exactly when their files would be.
const contentOf = (labels) =>
  accepted(labels).map(({ start, end, action, person }) => JSON.stringify([start, end, action, person])).sort().join();

function newLabel({ start, end, action, person }, isProposal = false) {
  return { id: Math.random().toString(36).slice(2), start, end, action, person, isProposal };
}

// Walking and lying go on beside other actions, so as labels they would be in the way.
function proposals() {
  const ends = new Map();
  return data.computed.flatMap((span) => {
    const isFree = !(span.start < ends.get(span.person));
    if (!isFree || span.end <= span.start || data.stateActions.includes(span.action)) return [];
    ends.set(span.person, span.end);
    return [newLabel(span, true)];
  });
}

// A name keeps its key. Only a name that no label has, and the model lacks, gives it up.
function keysFor(labels, keys) {
  const names = namesIn(labels);
  const kept = keys.map((name) => (names.includes(name) || data.actions.includes(name) ? name : null));
  const waiting = names.filter((name) => !kept.includes(name) && !data.actions.includes(name));
  return kept.map((name) => name ?? waiting.shift() ?? null);
}

function freshDraft(labels) {
  const gestures = data.actions.filter((name) => !data.stateActions.includes(name));
  const own = namesIn(labels);
  const others = gestures.filter((name) => !own.includes(name));
  const names = [...own, ...others.slice(0, Math.max(NUMBER_KEYS - KEYS_FOR_NEW_NAMES - own.length, 0))];
  const file = data.labels && contentOf(data.labels);
  return {
    labels,
    keys: Array.from({ length: NUMBER_KEYS }, (_, index) => names[index] ?? null),
    past: [], // steps: { removed, added, keys }, with the keys of the step's other side
    future: [],
    made: data.made, // when the newest page that has opened this draft was made,
    file, // and the content of its label file
    saved: file ?? "", // the content last known to be in a file
    offered: null, // the content last handed to the browser as a download
  };
}

class Labels {
  isKept = true; // in the browser's storage
  notice = ""; // on how this page came by its labels
  #draft = freshDraft(data.labels?.map((label) => newLabel(label)) ?? proposals());
  #stored = null;

  constructor() {
    if (this.refresh()) this.#meetTheFile();
    else this.#adoptFirstVersionDraft();
  }

  get all() {
    return this.#draft.labels;
  }
  get keys() {
    return this.#draft.keys;
  }
  get canUndo() {
    return this.#draft.past.length > 0;
  }
  get canRedo() {
    return this.#draft.future.length > 0;
  }
  get state() {
    const content = contentOf(this.all);
    if (content === this.#draft.saved) return "saved";
    return content === this.#draft.offered ? "offered" : "unsaved";
  }

  find(id) {
    return this.all.find((label) => label.id === id);
  }

  // Takes up what another tab has stored, and returns whether there was any.
  refresh() {
    const stored = this.#read(2);
    if (!stored || stored === this.#stored) return false;
    [this.#draft, this.#stored] = [JSON.parse(stored), stored];
    return true;
  }

  // Adds a label, or replaces the one with its id. Proposals make way for it.
  put(label) {
    if (!(label.end > label.start)) throw new Refusal("A label must end after it starts.");
    const inTheWay = this.all.filter((other) => other.id !== label.id && overlap(label, other));
    const clash = inTheWay.find((other) => !other.isProposal);
    if (clash) throw new Refusal(`That overlaps “${clash.action}” at ${clockText(clash.start)}.`);
    const [old, last] = [this.find(label.id), this.#draft.past.at(-1)];
    const added = { ...label, isProposal: false };
    if (JSON.stringify(added) === JSON.stringify(old)) return;
    // Making a label and naming it are one step to undo.
    if (old && !old.action && added.action && last?.added.length === 1 && last.added[0].id === old.id) {
      this.#travel("past", "future");
      return this.replace([...last.removed, ...inTheWay], [added]);
    }
    this.replace(old ? [old, ...inTheWay] : inTheWay, [added]);
  }

  replace(removed, added) {
    const { past, keys } = this.#draft;
    this.#apply(removed, added);
    const step = { removed, added, keys };
    Object.assign(this.#draft, { past: [...past.slice(-UNDO_DEPTH), step], future: [], keys: keysFor(this.all, keys) });
    this.#keep();
  }

  useFile() {
    this.replace(this.all, data.labels.map((label) => newLabel(label)));
  }

  undo() {
    if (!this.canUndo) throw new Refusal("There is nothing to undo.");
    this.#travel("past", "future");
    this.#keep();
  }

  redo() {
    if (!this.canRedo) throw new Refusal("There is nothing to redo.");
    this.#travel("future", "past");
    this.#keep();
  }

  // `how` is "saved" or "offered".
  note(how, labels) {
    this.refresh();
    this.#draft[how] = contentOf(labels);
    this.#keep();
  }

  // A file that changed since the draft began is shown, with the draft one undo away.
  #meetTheFile() {
    const draft = this.#draft;
    const file = data.labels && contentOf(data.labels);
    const isNewer = data.made > draft.made;
    const isNews = isNewer && ![null, draft.file, draft.saved, draft.offered].includes(file);
    if (isNewer) Object.assign(draft, { made: data.made, file, saved: file ?? draft.saved });
    if (contentOf(this.all) !== (file ?? "")) {
      this.notice = isNews
        ? "The label file has changed, and is shown. Undo brings back this browser's draft."
        : `This is the draft that this browser kept${file === null ? "." : "; the page's label file differs."}`;
      if (isNews) this.useFile();
    }
    if (isNewer) this.#keep();
  }

  // Version 1 stored { labels, isSaved, fromFile }.
  #adoptFirstVersionDraft() {
    const old = JSON.parse(this.#read(1));
    if (!old) return;
    const file = JSON.parse(old.fromFile);
    this.replace(this.all, old.labels.map((label) => newLabel(label)));
    Object.assign(this.#draft, { made: 0, file: file && contentOf(file) });
    this.#meetTheFile();
  }

  #travel(from, to) {
    const { removed, added, keys } = this.#draft[from].pop();
    this.#apply(added, removed);
    this.#draft[to].push({ removed: added, added: removed, keys: this.keys });
    this.#draft.keys = keys;
  }

  #apply(removed, added) {
    const gone = new Set(removed.map((label) => label.id));
    this.#draft.labels = [...this.all.filter((label) => !gone.has(label.id)), ...added].sort(byStart);
  }

  #read(version) {
    try {
      return localStorage.getItem(storageKey(version));
    } catch {
      this.isKept = false;
      return null;
    }
  }

  #keep() {
    try {
      const stored = JSON.stringify(this.#draft);
      localStorage.setItem(storageKey(2), stored);
      [this.#stored, this.isKept] = [stored, true];
    } catch {
      this.isKept = false;
    }
  }
}
