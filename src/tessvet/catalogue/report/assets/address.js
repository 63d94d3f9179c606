// The address holds all that is shown, as in #261136679-1-S1&view=all&tier=clean, so reload, Back and links work.

const DEFAULT_ADDRESS = { tce: "", view: FIRST_VIEW, sort: "", page: "1", ...NO_FILTERS };
// `selection` stays as it is while verdicts change, so that marking a row does not move the next one.
// `cursor` is the row that is open or that the keyboard is on. `faults` are the parts of a link that mean nothing here.
const state = { address: DEFAULT_ADDRESS, faults: [], selection: null, selectedBy: null, cursor: null, scrollY: 0 };
const openRow = () => (byId("candidate").hidden ? null : state.cursor);

function hashOf({ tce, ...list }) {
  const changed = new URLSearchParams(Object.entries(list).filter(([key, value]) => value !== DEFAULT_ADDRESS[key]));
  return `#${present([encodeURIComponent(tce), changed.toString()]).join("&")}`;
}

function readAddress() {
  const isValid = (key, value) => {
    if (key === "view") return Object.hasOwn(VIEWS, value);
    if (key === "sort") return HEADINGS.some(({ name }) => name === value.replace(/^-/, ""));
    if (key === "page") return /^[1-9]\d*$/.test(value);
    return Object.hasOwn(CHOICES, key) ? Object.hasOwn(CHOICES[key].options, value) : Object.hasOwn(DEFAULT_ADDRESS, key);
  };
  const parts = [...new URLSearchParams(location.hash.slice(1))]
    .flatMap(([key, value]) => (value ? [[key, value]] : Object.hasOwn(DEFAULT_ADDRESS, key) ? [] : [["tce", key]]));
  state.address = { ...DEFAULT_ADDRESS, ...Object.fromEntries(parts.filter((part) => isValid(...part))) };
  state.faults = parts.filter((part) => !isValid(...part)).map((part) => part.join("="));
}

// Any change to what is listed starts at the first page.
const changedAddress = (changes) => ({ ...state.address, ...(Object.keys(changes).some((key) => key !== "tce") && { page: "1" }), ...changes });

function go(changes, { replace = false } = {}) {
  const before = hashOf(state.address);
  Object.assign(state, { address: changedAddress(changes), faults: [] });
  // A sandboxed frame has no address of its own.
  if (!inFrame) history[replace || hashOf(state.address) === before ? "replaceState" : "pushState"](null, "", hashOf(state.address));
  showAddress();
}

function addressLink(changes, ...children) {
  const onclick = (event) => {
    event.stopPropagation();
    if (!inFrame && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
    event.preventDefault();
    go(changes);
  };
  const refresh = () => (link.href = hashOf(changedAddress(changes)));
  const link = make("a", { onclick, onfocus: refresh, onpointerenter: refresh }, ...children);
  refresh();
  return link;
}

const tceLink = (tceId, text = tceId) => addressLink({ tce: tceId }, text);

// A link may also name a candidate as the search does, such as #TOI-144.01.
function rowOfLink(name) {
  const exact = rowsWith("tce_id", name)[0];
  if (exact !== undefined) return exact;
  const { found, isIdentifier } = search(name);
  return isIdentifier ? allRows.find((row) => found.has(row)) : undefined;
}

function showAddress({ relist = false } = {}) {
  const { tce, page: _, ...listing } = state.address;
  if (relist || JSON.stringify(listing) !== state.selectedBy) {
    Object.assign(state, { selection: select(state.address), selectedBy: JSON.stringify(listing) });
  }
  const row = tce ? rowOfLink(tce) : undefined;
  const wasOpen = openRow() !== null;
  if (!wasOpen) state.scrollY = window.scrollY;
  fill("link-faults",
    tce && row === undefined && make("p", { className: "notice" }, `The link names “${tce}”, which is not in this report.`),
    state.faults.length > 0 && make("p", { className: "notice" }, `This part of the link was not understood: ${state.faults.join(", ")}`));
  byId("sector").hidden = row !== undefined;
  byId("candidate").hidden = row === undefined;
  showVerdictStatus();
  if (row !== undefined) {
    state.cursor = row;
    showCandidate(row);
    window.scrollTo(0, 0);
    return;
  }
  showControls();
  showTable();
  document.title = `${reportTitle()} · tessvet`;
  if (wasOpen) window.scrollTo(0, state.scrollY);
  if (wasOpen) scrollToCursor();
}
