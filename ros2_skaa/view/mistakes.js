// The model's events against the labels, by the rule of evaluation/stream_metrics.py.

// Each is { kind, time, action, person, label }, in order of time; only a miss has a label.
function mistakesAgainst(all) {
  const labels = accepted(all);
  const labelled = new Set(labels.map((label) => plain(label.action)));
  const undecided = new Set(all.filter((l) => l.isProposal).map((l) => `${l.start} ${l.person}`));
  const closed = new Map();
  const waiting = labels.map((label) => {
    const action = plain(label.action);
    const key = JSON.stringify([action, label.person]);
    const opens = Math.max(label.start - data.allowance, closed.get(key) ?? -Infinity);
    closed.set(key, label.end);
    return { label, action, opens };
  });
  const mistakes = [];
  for (const { start, action, person } of data.computed) {
    const name = plain(action);
    const hit = waiting.findIndex(
      (w) => w.opens <= start && start <= w.label.end && w.action === name && belongsTo(w.label, person),
    );
    const isUnlabelledState = data.stateActions.includes(action) && !labelled.has(name);
    if (hit >= 0) waiting.splice(hit, 1);
    else if (!isUnlabelledState && !undecided.has(`${start} ${person}`)) {
      mistakes.push({ kind: "False trigger", time: start, action, person });
    }
  }
  // The model cannot miss an action that is not on its list.
  const listed = data.actions.map(plain);
  for (const { label } of waiting.filter((w) => listed.includes(w.action))) {
    mistakes.push({ kind: "Miss", time: label.start, action: label.action, person: label.person, label });
  }
  return mistakes.sort((a, b) => a.time - b.time);
}
