// Saving the log as a file, and adding files to it.

function saveVerdicts() {
  readLog();
  // No two vetters' files get one name, so none is copied over another.
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "");
  const name = present(["verdicts", verdictLog.vetter.replace(/[^\p{L}\p{N}]+/gu, "_"), stamp]).join("-");
  downloadCsv(`${name}.csv`, page.verdictColumns, wholeLog().map((verdict) => page.verdictColumns.map((key) => verdict[key])));
  for (const entry of verdictLog.unsaved) storeEntry({ ...entry, saved: true });
  readLog();
}

// Also as a spreadsheet saves the file again: other separators, decimal commas, rows above the header.
function parseVerdicts(text) {
  const plain = (cell) => cell.toLowerCase().replace(/[^a-z0-9]/g, "");
  const isHeader = (names) => names.includes("label") && (names.includes("signalid") || names.includes("tceid"));
  for (const separator of ",;\t|") {
    const rows = parseCsv(text, separator);
    const start = rows.findIndex((cells) => isHeader(cells.map(plain)));
    if (start < 0) continue;
    const header = rows[start].map(plain);
    return rows.flatMap((cells, index) => {
      const isComment = cells[0]?.startsWith("#") && !cells[header.indexOf("label")];
      if (index <= start || isComment || isHeader(cells.map(plain))) return [];
      try {
        if (cells.broken) throw new Error("a quote is not closed");
        if (cells.slice(header.length).join("")) throw new Error(`it has ${cells.length} cells, and the header ${header.length}`);
        return parseVerdict((name) => cells[header.indexOf(plain(name))] ?? "") ?? [];
      } catch (error) {
        throw new Error(`row ${index + 1}: ${error.message}`);
      }
    });
  }
  throw new Error("it has no header line with label and signal_id or tce_id; save it as CSV (UTF-8)");
}

function parseVerdict(cell) {
  if (!cell("label") && !cell("note") && !cell("when")) return null;
  const word = cell("label").toLowerCase().replace(/[\s-]+/g, "_") || CLEAR;
  if (word !== CLEAR && !Object.hasOwn(page.labelWords, word)) throw new Error(`the label "${cell("label")}" is not one of ${page.labels.join(", ")} or clear`);
  const tceId = cell("tce_id").toUpperCase().replace(/^TIC[\s-]*/, "");
  const star = /^(?:sim-)?(\d{1,12})-/.exec(cell("signal_id") || tceId);
  if (!star && word === CLEAR) return null;
  if (!star) throw new Error(`"${cell("signal_id") || tceId}" is not an id such as 261136679-1-S1`);
  const [period, epoch, duration] = ["period_days", "epoch_btjd", "duration_hours"].map((name) => {
    const value = parseNumber(cell(name));
    if (Number.isNaN(value)) throw new Error(`${name} is "${cell(name)}", which is not a number`);
    return value;
  });
  return {
    tce_id: tceId, signal_id: cell("signal_id"), tic_id: Number(star[1]),
    period_days: period, epoch_btjd: epoch > 2400000 ? epoch - 2457000 : epoch, duration_hours: duration,
    label: page.labelWords[word] ?? CLEAR, note: cell("note"), who: cell("who"), when: cell("when") && parseTime(cell("when")),
    overrules: [...new Set(cell("overrules").toLowerCase().match(/\w+/g))].sort().join(" "),
  };
}

// The last mark is the decimal one. Any before it that is of another kind stands between thousands.
function parseNumber(text) {
  if (/^(|nan|n\/?a|#n\/a|null|none|-+)$/i.test(text)) return null;
  return Number(text.replace(/[\s'](?=\d{3})|,(?=\d{3}.*\.)|\.(?=\d{3}.*,)/g, "").replace(",", "."));
}

function parseTime(text) {
  const [, day, clock, zone] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[-+]\d\d:?\d\d)?)?$/.exec(text) ?? [];
  const time = new Date(`${day}T${clock ?? "00:00"}${zone?.replace(/(\d\d)(\d\d)/, "$1:$2") ?? "Z"}`).toJSON();
  if (!day || !time) throw new Error(`when is "${text}"; write it as 2027-03-31T21:30:00Z, or leave it empty`);
  return time;
}

// Adds all the files' lines, or none if one is faulty. Returns the lines, and those of them that were new.
async function loadVerdicts(files) {
  const lines = [];
  for (const file of files) {
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
      for (const ofSignal of grouped(parseVerdicts(text).map(attached), signalOf).values()) lines.push(...dated(ofSignal));
    } catch (error) {
      throw new Error(`${file.name} was not loaded: ${error instanceof TypeError ? "it is not UTF-8 text; save it as CSV (UTF-8)" : error.message}`);
    }
  }
  const known = new Set(wholeLog().map(keyOf));
  const added = lines.filter((verdict) => !known.has(keyOf(verdict)));
  for (const verdict of lines.filter((line) => !filedKeys.has(keyOf(line)))) {
    storeEntry({ verdict, saved: true, reports: [...new Set([...(storedEntry(verdict)?.reports ?? []), location.pathname])] });
  }
  readLog();
  return { lines, added };
}
