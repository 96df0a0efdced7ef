// The labels: always valid, undoable, and kept in the browser after every change.

class Refusal extends Error {}

const UNDO_DEPTH = 200;
const STORAGE_KEY = `ros2_skaa/labels/1/${data.fingerprint}`;

// A label with no person is everyone's.
const belongsTo = (label, person) => label.person === null || label.person === person;

function labelsFromEvents() {
  return data.computed
    .filter((span) => span.end > span.start)
    .map(({ start, end, action, person }) => ({ start, end, action, person }));
}

function csvCell(value) {
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const text = /^\s*'*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

class Labels {
  all = data.labels ?? labelsFromEvents();
  isSaved = true;
  isKept = true; // in the browser's storage
  isRestored = false;
  #past = [];
  #fromFile = JSON.stringify(data.labels);

  constructor() {
    let draft = null;
    try {
      draft = JSON.parse(localStorage.getItem(STORAGE_KEY));
    } catch {
      this.isKept = false;
    }
    // A page made from a newer label file outranks saved work, but never unsaved work.
    if (draft && (!draft.isSaved || draft.fromFile === this.#fromFile)) {
      this.#past.push(this.all);
      [this.all, this.isSaved, this.isRestored] = [draft.labels, draft.isSaved, true];
    }
  }

  // Adds `label`, in place of `old` if given.
  put(label, old = null) {
    if (!(label.end > label.start)) throw new Refusal("A label must end after it starts.");
    const others = this.all.filter((other) => other !== old);
    const clash = others.find(
      (other) =>
        (label.person === null || belongsTo(other, label.person)) &&
        other.start < label.end &&
        label.start < other.end,
    );
    if (clash) throw new Refusal(`That overlaps “${clash.action}” at ${clockText(clash.start)}.`);
    this.#change([...others, label].sort((a, b) => a.start - b.start));
    return label;
  }

  remove(isUnwanted) {
    this.#change(this.all.filter((label) => !isUnwanted(label)));
  }

  undo() {
    if (!this.#past.length) throw new Refusal("There is nothing to undo.");
    this.all = this.#past.pop();
    this.#keep(false);
  }

  download() {
    const rows = this.all.map(({ start, end, action, person }) =>
      [start, end, csvCell(action), csvCell(person ?? "")].join(","),
    );
    // The byte order mark tells spreadsheets that the names are UTF-8.
    const text = ["\ufeffstart,end,action,person", ...rows, ""].join("\n");
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
    link.download = data.labelFile;
    link.click();
    this.#keep(true);
  }

  #change(labels) {
    this.#past = [...this.#past.slice(-UNDO_DEPTH), this.all];
    this.all = labels;
    this.#keep(false);
  }

  #keep(isSaved) {
    this.isSaved = isSaved;
    try {
      const draft = { labels: this.all, isSaved, fromFile: this.#fromFile };
      localStorage.setItem(STORAGE_KEY, JSON.stringify(draft));
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }
}
