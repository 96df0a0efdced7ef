// The way out of the page: the label CSV, and the commands that use it.

const LABEL_FILE = data.labelFile.split("/").at(-1);
let chosenFile = null;

function csvCell(value) {
  // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
  const text = /^\s*'*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function labelCsv(editor) {
  const unnamed = editor.labels.all.find((label) => !label.action);
  if (unnamed) {
    editor.goTo(unnamed);
    throw new Refusal("Not saved: this label has no action yet. Name it, or delete it.");
  }
  const rows = accepted(editor.labels.all).map(({ start, end, action, person }) =>
    [start, end, csvCell(action), csvCell(person ?? "")].join(","),
  );
  // The byte order mark tells spreadsheets that the names are UTF-8.
  return new Blob([["\ufeffstart,end,action,person", ...rows, ""].join("\n")], { type: "text/csv" });
}

function leftOut(labels) {
  const count = labels.filter((label) => label.isProposal).length;
  return count ? `, without ${counted(count, "proposal")} not accepted` : "";
}

// A page is never told whether a download was kept, so it claims no more than to have asked.
function download(editor) {
  const href = URL.createObjectURL(labelCsv(editor));
  Object.assign(make("a", ""), { href, download: LABEL_FILE }).click();
  editor.labels.note("offered", editor.labels.all);
  editor.notice = `Asked the browser for ${LABEL_FILE}${leftOut(editor.labels.all)}. See that it arrived.`;
}

// Only Chromium and its kin let a page write a file.
async function saveToFile(editor) {
  const [csv, labels] = [labelCsv(editor), editor.labels.all];
  try {
    chosenFile ??= await showSaveFilePicker({ suggestedName: LABEL_FILE });
    const stream = await chosenFile.createWritable();
    await stream.write(csv);
    await stream.close();
  } catch (error) {
    chosenFile = null;
    throw new Refusal(`Not saved: ${error.name === "AbortError" ? "no file was chosen." : error.message}`);
  }
  editor.labels.note("saved", labels);
  editor.notice = `Saved ${chosenFile.name}${leftOut(labels)}.`;
}

function shellLine(words) {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

function showCommands(editor) {
  const teachLines = namesIn(editor.labels.all).map((name) => {
    const options = ["--labels", data.labelFile, ...data.teachOptions];
    const words = name.startsWith("-") ? [...options, "--", name, data.recording] : [name, data.recording, ...options];
    return shellLine(["skaa", "teach", ...words]);
  });
  const train = ["skaa", "train", data.recording, "--labels", data.labelFile, ...data.trainOptions];
  showText(element("label-path"), data.labelFile);
  showText(element("teach"), teachLines.join("\n") || "# Make a label first.");
  showText(element("train"), shellLine([...train, "--output", "my_model"]));
  element("commands-dialog").showModal();
}
