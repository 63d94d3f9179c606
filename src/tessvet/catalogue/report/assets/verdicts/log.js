// This report's log: the union of the verdicts that were filed when it was written and those in the browser.

const NO_OUTCOME = outcomeOf([]);
const filedKeys = new Set(page.verdicts.map(keyOf));
// `drafts` are this visit's verdicts by signal. Until one is saved, a change replaces it, so typing makes one line.
const verdictLog = { outcomes: new Map(), unsaved: [], drafts: new Map(), vetter: withStorage((storage) => storage.getItem(VETTER_KEY)) ?? "" };
const verdictOf = (row) => verdictLog.outcomes.get(column("signal_id")(row)) ?? NO_OUTCOME;
const canBeJudged = (row) => !inFrame && row !== null && column("signal_id")(row) !== null;
const wholeLog = () => inOrder([...verdictLog.outcomes.values()].flatMap(({ log }) => log));

function readLog() {
  const stamp = (verdict) => JSON.stringify([verdict.tce_id, verdict.when, verdict.who]);
  const text = (verdict) => JSON.stringify([verdict.signal_id, verdict.label, verdict.note]);
  const filedStamps = new Set(page.verdicts.filter((verdict) => !isUndated(verdict)).map(stamp));
  const filedTexts = new Set(page.verdicts.map(text));
  const entries = [
    ...firstReleaseEntries().filter(({ verdict }) => !filedTexts.has(text(verdict)) && !storedEntry(verdict)),
    // A filed line with the same stamp is this verdict, as it was saved or as someone edited it in the file.
    ...storedEntries().filter(({ verdict }) => !filedStamps.has(stamp(verdict))),
  ].filter(({ verdict }) => !filedKeys.has(keyOf(verdict)));
  verdictLog.unsaved = entries.filter((entry) => !entry.saved);
  const bySignal = grouped([...page.verdicts, ...entries.map(({ verdict }) => attached(verdict))], signalOf);
  verdictLog.outcomes = new Map([...bySignal].map(([signal, log]) => [signal, outcomeOf(log)]));
}

// The standing verdict that the vetter edits: their own, or else one with no name.
function ownVerdict({ standing }) {
  return standing.findLast(({ who }) => who && sameVetter(who, verdictLog.vetter)) ?? standing.findLast(({ who }) => !who);
}

// `change` has a label, which overrules all that stand, or a note, which leaves the labels of others alone.
function judge(row, change) {
  if (!canBeJudged(row)) return;
  const tce = rowView(row);
  const own = ownVerdict(verdictOf(row));
  const isRepeat = change.label && own?.label === change.label && own.who === verdictLog.vetter && verdictOf(row).labels.length === 1;
  if (isRepeat && hasLabel(own)) return;
  let draft = verdictLog.drafts.get(tce.signal_id);
  if (draft && (draft.who !== verdictLog.vetter || storedEntry(draft)?.saved !== false)) draft = undefined;
  const others = verdictOf(row).log.filter((verdict) => !draft || keyOf(verdict) !== keyOf(draft));
  const setAside = labelsOf(standing(others).filter((verdict) => (change.label && hasLabel(verdict)) || (verdict === own && !own.who)));
  // A colleague's clock may be ahead of this one.
  const when = [new Date().toISOString(), ...verdictOf(row).log.map((verdict) => tickAfter(verdict.when))].sort().at(-1);
  const overrules = [...new Set(present([...setAside, draft?.overrules.split(" ")]))].sort().join(" ");
  const verdict = { ...identityOf(tce), label: own?.label ?? CLEAR, note: own?.note ?? "", who: verdictLog.vetter, when, overrules, ...change };
  const saysSomething = hasLabel(verdict) || verdict.note || standing(others).length > 0;
  if (saysSomething) storeEntry({ verdict, saved: false });
  if (draft) removeEntry(draft);
  verdictLog.drafts.set(tce.signal_id, saysSomething ? verdict : undefined);
  // Only this signal has changed, and reading a long log again would slow every key.
  verdictLog.outcomes.set(tce.signal_id, outcomeOf(saysSomething ? [...others, verdict] : others));
  verdictLog.unsaved = verdictLog.unsaved.filter((entry) => !draft || keyOf(entry.verdict) !== keyOf(draft));
  if (saysSomething) verdictLog.unsaved.push({ verdict, saved: false });
}

// A name that is typed late also goes on the unnamed verdicts that are not yet saved.
function setVetter(who) {
  verdictLog.vetter = who;
  withStorage((storage) => storage.setItem(VETTER_KEY, who));
  for (const entry of verdictLog.unsaved.filter(({ verdict }) => who && !verdict.who && !isUndated(verdict))) {
    storeEntry({ ...entry, verdict: { ...entry.verdict, who } });
    removeEntry(entry.verdict);
  }
  readLog();
}
