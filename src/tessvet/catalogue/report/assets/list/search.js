// Finds rows by an identifier, which must match whole, or by words.

const SEARCHED = ["known_name", "known_comment", "known_on_star", "known_disposition", "flags", "predicted_class", "reason"];
const OBJECT_NAME = /^(c?toi)?[\s_-]*0*(\d+)(?:[.,](\d\d?)|[\s-]*([a-z]))?$/;
const TCE_NAME = /^(?:tic|tce)?[\s_-]*0*(\d+)(?:[-_.]0*(\d+))?(?:[-_ ]s0*(\d+)(?:-s?0*(\d+))?)?$/;

// Words and numbers between spaces, so that "WASP-018b" and "wasp 18 b" are the same.
const spaced = remembered((text) => ` ${(text.toLowerCase().match(/\d+(?:\.\d+)?|\p{L}+/gu) ?? []).join(" ").replace(/(?<![\d.])0+(?=\d)/g, "")} `);
const matches = (describe, rows = allRows) => new Map(rows.map((row) => [row, describe(rowView(row), row)]).filter(([, text]) => text));
const firstFound = (...searches) => searches.reduce((found, next) => (found.size ? found : next()), new Map());

// `found` gives what matched, by row.
function search(query) {
  const text = query.trim().toLowerCase().replace(/[‐-―−]/g, "-");
  const found = new Map([...findSignal(text), ...findTces(text), ...findObjects(text)]);
  if (OBJECT_NAME.test(text) || TCE_NAME.test(text) || found.size) return { found, isIdentifier: true };
  const isIdentifier = /\d|\S [b-i]$/.test(text);
  // A name has a number or a planet's letter, and is one whole phrase. Other words may come in any order, and be cut short.
  const terms = isIdentifier ? [spaced(text)] : spaced(text).trim().split(" ").map((word) => ` ${word}${word.length > 1 ? "" : " "}`);
  return { found: findText(terms), isIdentifier };
}

function findSignal(text) {
  return /-p\d/.test(text) ? matches((tce) => tce.signal_id?.toLowerCase() === text && tce.signal_id) : [];
}

function findTces(text) {
  const [star, number, first, last] = (TCE_NAME.exec(text) ?? []).slice(1).map((digits) => digits && Number(digits));
  const isWanted = (tce) => (!number || tce.tce_number === number) && (!first || (tce.first_sector === first && tce.last_sector === (last ?? first)));
  return matches((tce) => isWanted(tce) && `TIC ${star}${number ? `, TCE ${number}` : ""}`, rowsWith("tic_id", star ?? null));
}

function findObjects(text) {
  const [, kind, star, number, letter] = OBJECT_NAME.exec(text) ?? [];
  if (!star) return [];
  const id = new RegExp(`(?<![A-Z])${kind?.toUpperCase() ?? "C?TOI"}-${star}\\.${number?.padEnd(2, "0") ?? "\\d\\d"}(?!\\d)`);
  const named = (ids, suffix = "") => ids && id.test(ids) && id.exec(ids)[0] + suffix;
  const itself = (tce) => named(tce.known_id) || named(tce.known_explained_by, ", by its transits");
  return firstFound(
    () => (letter ? findText([spaced(`toi ${star} ${letter}`)]) : matches((tce) => number && itself(tce))),
    () => matches((tce) => itself(tce) || named(tce.known_on_star, " is on this star")));
}

function findText(terms) {
  const columns = SEARCHED.map(column);
  return matches((_, row) => {
    const { note, standing } = verdictOf(row);
    const texts = present([columns.map((value) => value(row)), note, standing.map(({ who }) => who)]);
    const hits = terms.map((term) => texts.find((text) => spaced(text).includes(term)));
    return hits.every(Boolean) && [...new Set(hits)].join("; ");
  });
}
