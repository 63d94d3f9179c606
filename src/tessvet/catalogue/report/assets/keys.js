// The keyboard, and stepping through the list.

function step(rows) {
  const listed = state.selection.rows;
  const place = listed.indexOf(state.cursor);
  const row = place < 0 ? shownRows()[0] : listed[place + rows];
  if (row === undefined) return;
  const itsPage = String(Math.floor(listed.indexOf(row) / PAGE_ROWS) + 1);
  if (openRow() !== null) return go({ tce: column("tce_id")(row), page: itsPage }, { replace: true });
  state.cursor = row;
  document.activeElement.blur();
  if (itsPage === state.address.page) showRows();
  else go({ page: itsPage }, { replace: true });
  scrollToCursor();
}

const closeCandidate = () => go({ tce: "" });

function focusSearch() {
  if (openRow() !== null) closeCandidate();
  byId("search").focus();
  byId("search").select();
}

function markCursor(label) {
  mark(state.cursor, { label });
  if (openRow() === null) scrollToCursor();
}

function openCursor() {
  const row = state.cursor ?? shownRows()[0];
  if (row !== undefined) go({ tce: column("tce_id")(row) });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape" || event.key === "Enter") event.target.blur();
    return;
  }
  const actions = {
    "j": () => step(1),
    "k": () => step(-1),
    "/": focusSearch,
    ...Object.fromEntries([CLEAR, ...page.labels].map((label, digit) => [digit, () => markCursor(label)])),
    ...(openRow() !== null
      ? { ArrowRight: () => step(1), ArrowLeft: () => step(-1), Escape: closeCandidate, n: () => byId("note").focus() }
      : { Enter: !event.target.matches("a, button, summary") && openCursor }),
  };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}
