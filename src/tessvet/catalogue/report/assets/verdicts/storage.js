// The verdicts in the browser's storage. Each has a key of its own, so tabs and reports only ever add to each other's.

const ENTRY_PREFIX = "tessvet.log.";
const FIRST_RELEASE_PREFIX = "tessvet.verdict.";
const VETTER_KEY = "tessvet.who";
// Entries that the storage refused, because it is switched off or full.
const unstored = new Map();
const keyOf = (verdict) => JSON.stringify([verdict.tce_id, verdict.when, verdict.who, verdict.label, verdict.note, verdict.overrules]);

function withStorage(use) {
  try {
    return inFrame ? undefined : use(window.localStorage);
  } catch {
    return undefined;
  }
}

const storedUnder = (prefix) =>
  Object.keys(withStorage((storage) => storage) ?? {}).filter((key) => key.startsWith(prefix))
    .flatMap((key) => withStorage((storage) => JSON.parse(storage.getItem(key))) ?? []);

// An entry is a `verdict`, whether it is `saved` in a file, and the `reports` that it was loaded into.
function storeEntry(entry) {
  const key = keyOf(entry.verdict);
  unstored.set(key, entry);
  withStorage((storage) => {
    storage.setItem(ENTRY_PREFIX + key, JSON.stringify(entry));
    unstored.delete(key);
  });
}

function removeEntry(verdict) {
  unstored.delete(keyOf(verdict));
  withStorage((storage) => storage.removeItem(ENTRY_PREFIX + keyOf(verdict)));
}

const storedEntry = (verdict) =>
  unstored.get(keyOf(verdict)) ?? withStorage((storage) => JSON.parse(storage.getItem(ENTRY_PREFIX + keyOf(verdict))));

// All local files may share one storage. Verdicts on other projects' stars must not get into this one's file.
const belongsHere = ({ verdict, reports }) => reports?.includes(location.pathname) || rowsWith("tic_id", verdict.tic_id).length > 0;
const storedEntries = () => [...storedUnder(ENTRY_PREFIX), ...unstored.values()].filter(belongsHere);

// Release 0.1.0 kept one verdict a signal, with the texts of those that it replaced. They are left for its reports.
function firstReleaseEntries() {
  return storedUnder(FIRST_RELEASE_PREFIX).map(({ verdict, replaces }) => {
    const overrules = [...new Set(replaces.map((text) => text.split("|")[0] || CLEAR))].sort().join(" ");
    return { verdict: { ...verdict, label: verdict.label || CLEAR, who: "", when: new Date(1000).toISOString(), overrules } };
  }).filter(belongsHere);
}
