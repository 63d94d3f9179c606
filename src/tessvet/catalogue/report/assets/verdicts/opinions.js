// The rules of one signal's log, as in labels/opinions.py. A verdict has the cells of a line of the file.

const CLEAR = "clear";
const UNDATED = new Date(0).toISOString();
const hasLabel = (verdict) => verdict.label !== CLEAR;
const isUndated = (verdict) => verdict.when.startsWith("1970");
const sameVetter = (first, second) => first.toLowerCase() === second.toLowerCase();
const tickAfter = (when) => new Date(Date.parse(when) + 1).toISOString();
const labelsOf = (verdicts) => [...new Set(verdicts.map((verdict) => verdict.label))].sort();
const compare = (first, second) => (first > second) - (first < second);
const inOrder = (verdicts) =>
  [...verdicts].sort((a, b) => compare(a.when, b.when) || compare(a.who, b.who) || compare(a.label, b.label) || compare(a.note, b.note));

function supersedes(later, other) {
  if (later.when <= other.when) return false;
  if (later.who && sameVetter(later.who, other.who)) return true;
  return later.overrules.split(" ").includes(other.label) && (other.label !== later.label || !other.who);
}

const standing = (log) =>
  inOrder(log).filter((verdict) => (hasLabel(verdict) || verdict.note) && !log.some((later) => supersedes(later, verdict)));

// Gives a time to those of one file's lines about one signal that have none, so that the last line counts.
function dated(lines) {
  const latest = new Map();
  return lines.map((line) => {
    if (!line.when) {
      const above = inOrder([...latest.values()].filter((other) => !(other.who && line.who) || other.who === line.who));
      const isCopy = above.length === 1 && above[0].label === line.label && above[0].note === line.note;
      const when = above.length ? tickAfter(above.at(-1).when) : UNDATED;
      line = isCopy ? above[0] : { ...line, when, overrules: labelsOf(above).join(" ") };
    }
    const key = `${line.label} ${line.who}`;
    latest.set(key, inOrder([latest.get(key) ?? line, line])[1]);
    return line;
  });
}

// What a signal's log comes to. Labels that differ are `disputed`, and count as unclear.
function outcomeOf(log) {
  const verdicts = standing(log);
  const labels = labelsOf(verdicts.filter(hasLabel));
  const disputed = labels.length > 1;
  const note = [...new Set(present(verdicts.map((verdict) => verdict.note)))].join("; ");
  return { log, standing: verdicts, labels, disputed, label: disputed ? "unclear" : (labels[0] ?? ""), note };
}
