// The vetter's verdicts, one a signal: from the catalogue's verdicts.csv, then the browser's storage, then this visit.

const verdictKey = (verdict) => verdict.signal_id || verdict.tce_id;
const filedVerdicts = new Map(page.verdicts.map((verdict) => [verdictKey(verdict), verdict]));
const verdicts = new Map(filedVerdicts);
const STORAGE_PREFIX = "tessvet.verdict.";
const formulaStart = new RegExp(`^${page.formulaStart}`);
const verdictText = (verdict) => `${verdict?.label ?? ""}|${verdict?.note ?? ""}`;
const verdictOf = (row) => verdicts.get(column("signal_id")(row));
let savedVerdicts = new Map();
let unsaved = false;
let storageWorks = true;

// A sandboxed frame throws on any use of storage, and so does storage that is full.
function withStorage(use) {
  try {
    use(window.localStorage);
  } catch {
    storageWorks = false;
  }
}

function restoreVerdicts() {
  withStorage((storage) => {
    const signalIds = new Set(page.columns.signal_id?.texts);
    for (const name of Object.keys(storage)) {
      const key = name.slice(STORAGE_PREFIX.length);
      if (!name.startsWith(STORAGE_PREFIX) || !signalIds.has(key)) continue;
      const { verdict, replaces } = JSON.parse(storage.getItem(name));
      const inFile = verdictText(filedVerdicts.get(key));
      // A verdict in the file that this browser has never seen, as from a colleague, is the newer of the two.
      if (verdictText(verdict) !== inFile && (!filedVerdicts.has(key) || replaces.includes(inFile))) {
        verdicts.set(key, verdict);
        savedVerdicts.set(key, verdict); // on an earlier visit it may have been
        unsaved = true;
      }
    }
  });
}

function keepVerdict(verdict) {
  const key = verdictKey(verdict);
  verdicts.set(key, verdict);
  unsaved = true;
  withStorage((storage) => {
    const earlier = JSON.parse(storage.getItem(STORAGE_PREFIX + key))?.replaces ?? [];
    const replaces = [...new Set([...earlier, verdictText(filedVerdicts.get(key)), verdictText(savedVerdicts.get(key))])];
    storage.setItem(STORAGE_PREFIX + key, JSON.stringify({ verdict, replaces }));
  });
}

function verdictOn(row, change) {
  const identity = Object.fromEntries(page.verdictColumns.map((name) => [name, column(name)(row)]));
  return { ...identity, label: verdictOf(row)?.label ?? "", note: verdictOf(row)?.note ?? "", ...change };
}

function setVerdict(row, change) {
  if (!column("signal_id")(row)) return;
  keepVerdict(verdictOn(row, change));
  showVerdictStatus();
}

const givenVerdicts = () => [...verdicts.values()].filter((verdict) => verdict.label || verdict.note);

function showVerdictStatus(message = "") {
  const total = givenVerdicts().length;
  const risk = storageWorks ? ", not yet saved to a file" : ", lost if you leave without saving";
  fill("verdict-status", message || (total > 0 && `${count(total)} verdict${total === 1 ? "" : "s"}${unsaved ? risk : ""}`));
}

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${formulaStart.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function saveVerdicts() {
  const lines = givenVerdicts().map((verdict) => page.verdictColumns.map((name) => csvCell(verdict[name])).join(","));
  const csv = [page.verdictColumns.join(","), ...lines, ""].join("\n");
  savedVerdicts = new Map(verdicts);
  if (inFrame) {
    byId("verdict-copy").hidden = false;
    byId("verdict-csv").value = csv;
    byId("verdict-csv").select();
  }
  // A sandbox, which shows itself by refusing storage, refuses downloads too.
  if (!inFrame || storageWorks) {
    make("a", { href: URL.createObjectURL(new Blob([csv], { type: "text/csv" })), download: "verdicts.csv" }).click();
    unsaved = false;
  }
  showVerdictStatus();
}

function parseCsv(text, separator) {
  const rows = [[]];
  const cell = new RegExp(` *(?:"((?:[^"]|"")*)" *|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "gy");
  for (const [, quoted, bare, ending] of text.matchAll(cell)) {
    const value = (quoted?.replaceAll('""', '"') ?? bare).trim();
    rows.at(-1).push(value.startsWith("'") && formulaStart.test(value) ? value.slice(1) : value);
    if (ending !== separator) rows.push([]);
  }
  return rows;
}

// Also as a spreadsheet saves the file again: other separators, decimal commas, rows above the header.
function parseVerdicts(text) {
  const plain = (cell) => cell.toLowerCase().replace(/[\s-]+/g, "_");
  for (const separator of [",", ";", "\t"]) {
    const rows = parseCsv(text, separator);
    const start = rows.map((cells) => cells.map(plain)).findIndex((names) =>
      names.includes("label") && (names.includes("signal_id") || names.includes("tce_id")));
    if (start < 0) continue;
    const header = rows[start].map(plain);
    const loaded = rows.slice(start + 1).map((cells) => {
      const verdict = Object.fromEntries(page.verdictColumns.map((name) => [name, cells[header.indexOf(name)] ?? ""]));
      for (const name of ["tic_id", "period_days", "epoch_btjd", "duration_hours"]) {
        verdict[name] = Number(verdict[name].replace(",", ".")) || null;
      }
      return { ...verdict, label: plain(verdict.label) };
    });
    const wrong = loaded.find((verdict) => verdict.label && !Object.hasOwn(page.labelWords, verdict.label));
    if (wrong) throw new Error(`the label "${wrong.label}" is not one of ${page.labels.join(", ")}`);
    return loaded.filter((verdict) => verdictKey(verdict) && (verdict.label || verdict.note))
      .map((verdict) => ({ ...verdict, label: verdict.label && page.labelWords[verdict.label] }));
  }
  throw new Error("it has no header line with label and signal_id or tce_id; save it as CSV (UTF-8)");
}

// Reprocessing renumbers TCEs, so a TCE id counts only if the period, where there is one, still agrees.
function rowOfVerdict(verdict, rowsById) {
  if (rowsById.has(verdict.signal_id)) return rowsById.get(verdict.signal_id);
  const row = rowsById.get(verdict.tce_id);
  if (row === undefined || !verdict.period_days) return row;
  const period = column("period_days")(row);
  const orbits = (column("epoch_btjd")(row) - verdict.epoch_btjd) / period;
  const samePhase = !verdict.epoch_btjd || Math.abs(orbits - Math.round(orbits)) * period < column("duration_hours")(row) / 48;
  return Math.abs(verdict.period_days / period - 1) < 0.01 && samePhase ? row : undefined;
}

async function loadVerdicts(file) {
  try {
    const loaded = parseVerdicts(await file.text());
    const vettable = allRows.filter((row) => column("signal_id")(row));
    const rowsById = new Map(vettable.flatMap((row) => [[column("signal_id")(row), row], [column("tce_id")(row), row]]));
    const rows = loaded.map((verdict) => rowOfVerdict(verdict, rowsById));
    loaded.forEach((verdict, index) =>
      keepVerdict(rows[index] === undefined ? verdict : verdictOn(rows[index], { label: verdict.label, note: verdict.note })));
    const here = rows.filter((row) => row !== undefined).length;
    showVerdictStatus(`Loaded ${count(loaded.length)}, of which ${count(here)} on signals in this report`);
  } catch (error) {
    showVerdictStatus(`${file.name} was not loaded: ${error.message}`);
  }
}
