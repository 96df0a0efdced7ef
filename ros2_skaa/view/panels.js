// The text around the pictures: the status, the chosen label, the actions and the list of labels.

const SAVE_STATES = { saved: "", offered: ", download asked for", unsaved: ", not saved" };

function showChoice(node, text, action, isSelected) {
  showText(node, text);
  node.title = text;
  node.style.setProperty("--colour", colourOf(action));
  node.classList.toggle("selected", isSelected);
}

function selectionText({ selected, sketch, mark }) {
  if (mark !== null) return `Marking from ${clockText(mark)}: press M at the other end.`;
  const label = sketch ?? selected;
  if (!label) return "Drag on a lane to make a label, or click one to choose it.";
  const owner = label.person === null ? "anyone" : `person ${label.person}`;
  const when = `${clockText(label.start)} to ${clockText(label.end)}, ${owner}`;
  if (!label.action) return `${when}. Choose its action, or type one.`;
  return `${label.isProposal ? "The model proposes " : ""}${label.action}, ${when}`;
}

class Panels {
  #hasNewLabels = changeWatcher();
  #hasNewCount = changeWatcher();

  draw(editor, player) {
    const { time, person, labels, selected } = editor;
    showText(element("play"), player.isPlaying ? "Pause" : "Play");
    showText(element("clock"), `${clockText(time)} of ${clockText(data.last)} (stamp ${time.toFixed(2)})`);
    const warning = labels.isKept ? "" : "This browser cannot keep the labels over a reload: save them.";
    showText(element("status"), `${editor.notice} ${warning}`.trim());
    showText(element("selection"), selectionText(editor));
    showText(element("person"), person ? `Person ${person.id}` : "Nobody");
    const scores = (person?.scoresAt(time) ?? []).sort((a, b) => b[1] - a[1]);
    fill(element("scores"), "div", scores, (node, [name, share]) => {
      showText(node, `${Math.round(100 * share)}% ${name}`);
      node.style.color = colourOf(name);
    });
    if (this.#hasNewCount(labels.all, editor.notice)) this.#drawCounts(editor);
    if (this.#hasNewLabels(labels.all, selected)) {
      this.#drawChosen(editor);
      this.#drawList(editor);
    }
    showName(editor);
  }

  #drawCounts({ labels, mistakes, notice }) {
    const proposed = labels.all.filter((label) => label.isProposal).length;
    const own = counted(labels.all.length - proposed, "label") + SAVE_STATES[labels.state];
    showText(element("count"), proposed ? `${own}; ${counted(proposed, "proposal")}` : own);
    const misses = mistakes.filter((mistake) => mistake.label).length;
    showText(element("mistakes"), `${counted(misses, "miss", "misses")}, ${counted(mistakes.length - misses, "false trigger")}`);
    element("accept-all").hidden = element("dismiss-all").hidden = !proposed;
    const isOpeningNotice = notice && notice === labels.notice;
    element("use-file").hidden = !isOpeningNotice || !data.labels || contentOf(labels.all) === contentOf(data.labels);
    element("undo").disabled = !labels.canUndo;
    element("redo").disabled = !labels.canRedo;
  }

  #drawChosen({ selected, names, labels }) {
    for (const id of ["action", "delete", "set-start", "set-end"]) element(id).disabled = !selected;
    element("accept").hidden = !selected?.isProposal;
    fill(element("names"), "button", names, (node, name) => {
      const key = labels.keys.indexOf(name) + 1;
      showChoice(node, key ? `${key} ${name}` : name, name, name === selected?.action);
      node.value = name;
    });
  }

  #drawList({ labels, selected }) {
    fill(element("list"), "button", labels.all, (node, label) => {
      const owner = people.length > 1 && label.person !== null ? `, person ${label.person}` : "";
      const name = label.isProposal ? `${label.action} (proposed)` : spanText(label);
      showChoice(node, `${clockText(label.start, 1)} ${name}${owner}`, label.action, label === selected);
      node.classList.toggle("faint", label.isProposal);
      node.value = label.id;
    });
    element("list").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }
}

// The field is left alone while it is being typed in.
function showName({ selected, lastAction }) {
  const field = element("action");
  if (document.activeElement !== field) field.value = selected?.action ?? "";
  field.placeholder = !selected ? "" : lastAction ? `Type a name, or Enter for ${lastAction}` : "Type a name";
}
