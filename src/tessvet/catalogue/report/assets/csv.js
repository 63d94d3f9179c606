// Reading and saving CSV.

const formulaStart = new RegExp(`^${page.formulaStart}`);

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${formulaStart.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function downloadCsv(name, header, rows) {
  const lines = [header.join(","), ...rows.map((cells) => cells.map(csvCell).join(",")), ""];
  make("a", { href: URL.createObjectURL(new Blob([lines.join("\n")], { type: "text/csv" })), download: name }).click();
}

// Rows of cells. A row is `broken` where a quote is not closed, or text follows the closing one.
function parseCsv(text, separator) {
  const rows = [[]];
  const cell = new RegExp(` *(?:"([^"]*(?:""[^"]*)*)" *|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "gy");
  for (const [, quoted, bare, ending] of text.matchAll(cell)) {
    const value = (quoted?.replaceAll('""', '"') ?? bare).trim();
    rows.at(-1).push(value.startsWith("'") && formulaStart.test(value) ? value.slice(1) : value);
    if (bare?.startsWith('"')) rows.at(-1).broken = true;
    if (ending !== separator) rows.push([]);
  }
  return rows;
}
