// The list of TCEs, the way between it and a candidate's page, and the keyboard. This script starts the page.

const PAGE_ROWS = 100;
const isLikely = (row) => column("follow_up_rank")(row) !== null;
const VIEWS = {
  "New likely planets": (row) => column("new_candidate")(row) === 1,
  "Likely planets": isLikely,
  "TOIs": (row) => column("known_kind")(row) === "toi",
  "Not scored": (row) => column("p_planet")(row) === null,
  "Unreadable": (row) => column("status")(row) === "unreadable",
  "All": () => true,
};
const knownText = (tce) => (tce.known_explained_by && `transits of ${tce.known_explained_by}`)
  || present([tce.known_id, tce.known_disposition, tce.known_state !== "matched" && KNOWN_STATES[tce.known_state]]).join(" · ");
const numeric = (title, name, show = rounded, descending = false) =>
  ({ title, name, className: "number", descending, cell: (tce) => show(tce[name]) });
const HEADINGS = [
  { title: "TCE", name: "tic_id", cell: (tce) => tce.tce_id },
  numeric("Score", "p_planet", (score) => fixed(score, 3), true),
  { title: "Tier", name: "tier", cell: (tce) => tag(tce.tier, tce.tier) },
  numeric("Follow-up", "follow_up_rank"),
  numeric("Period, d", "period_days", (days) => fixed(days, 4)),
  numeric("Depth, ppm", "depth_ppm", (ppm) => fixed(ppm, 0)),
  numeric("Radius, Earths", "planet_radius_rearth", (radius) => fixed(radius, 1)),
  numeric("MES", "mes", (mes) => fixed(mes, 1), true),
  numeric("Tmag", "tess_mag", (magnitude) => fixed(magnitude, 1)),
  numeric("Runs", "signal_run_count", rounded, true),
  { title: "Known", name: "known_id", cell: knownText },
  { title: "Flags", name: "flags", cell: (tce) => (tce.p_planet === null && tce.reason) || words(tce.flags) },
  { title: "Verdict", name: "verdict", cell: (_, row) => words(verdictOf(row)?.label) },
];
const SEARCHED = ["tce_id", "signal_id", "known_on_star", "known_disposition", "known_comment", "flags", "predicted_class", "reason"];
const FILTERS = {
  tier: ["Any tier", Object.keys(summary.tiers).map((tier) => [tier, tier]), (row, tier) => column("tier")(row) === tier],
  known_state: ["Any match", Object.entries(KNOWN_STATES), (row, state) => column("known_state")(row) === state],
  flag: ["Any flags", page.flags.map(({ name }) => [name, `fails ${words(name)}`]), (row, name) => column(`flag_${name}`)(row) === "fail"],
  verdict: ["Any verdict", ["none", ...page.labels].map((label) => [label, words(label)]), (row, label) => (verdictOf(row)?.label || "none") === label],
};
// `listed` is in the order shown. `current` is the row that is open, or that the keyboard is on.
const state = { view: "All", heading: HEADINGS[1], descending: true, listed: [], firstShown: 0, current: null, scrollY: 0 };
const isOpen = () => !byId("candidate").hidden;
const searchable = (text) => text.toLowerCase().replaceAll("_", " ");
const searchText = remembered((row) => searchable(present(SEARCHED.map((name) => column(name)(row))).join(" ")));

function listRows() {
  const terms = searchable(byId("search").value).replace(/\btic[\s-]*(?=\d)/g, "").replace(/\btoi\s*(?=\d)/g, "toi-").split(/\s+/).filter(Boolean);
  const chosen = Object.entries(FILTERS).map(([name, [, , test]]) => [test, byId(`filter-${name}`).value]).filter(([, value]) => value);
  const rows = allRows.filter((row) => VIEWS[state.view](row) && chosen.every(([test, value]) => test(row, value))
    && terms.every((term) => searchText(row).includes(term) || searchable(verdictOf(row)?.note ?? "").includes(term)));
  const key = state.heading.name === "verdict" ? (row) => verdictOf(row)?.label || null : column(state.heading.name);
  const direction = state.descending ? -1 : 1;
  const sorted = rows.filter((row) => key(row) !== null).sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
  Object.assign(state, { listed: [...sorted, ...rows.filter((row) => key(row) === null)], firstShown: 0, current: null });
  showTable();
}

const showInFull = ({ target }) => (target.title = target.scrollWidth > target.clientWidth ? target.textContent : "");

function showTable() {
  const { listed, firstShown } = state;
  const headings = HEADINGS.map((heading) => {
    const isSorted = heading === state.heading;
    const onclick = () => {
      Object.assign(state, { heading, descending: isSorted ? !state.descending : Boolean(heading.descending) });
      listRows();
    };
    const title = page.dictionary.find((entry) => entry.column === heading.name).description;
    const ariaSort = !isSorted ? "none" : state.descending ? "descending" : "ascending";
    return make("th", { className: heading.className ?? "", ariaSort }, make("button", { className: "link", title, onclick }, heading.title));
  });
  byId("tces").tHead.replaceChildren(make("tr", {}, headings));
  const shown = listed.slice(firstShown, firstShown + PAGE_ROWS);
  byId("tces").tBodies[0].replaceChildren(...shown.map((row) =>
    make("tr", { className: row === state.current ? "current" : "", onclick: () => openCandidate(row) },
      HEADINGS.map(({ cell, className = "" }) => make("td", { className, onmouseenter: showInFull }, cell(rowView(row), row))))));
  fill("shown", listed.length ? `${count(firstShown + 1)}–${count(firstShown + shown.length)} of ${count(listed.length)}` : "Nothing here.");
  byId("show-all").hidden = listed.length > 0 || state.view === "All";
  byId("page-back").disabled = firstShown === 0;
  byId("page-on").disabled = firstShown + PAGE_ROWS >= listed.length;
  for (const button of byId("views").children) button.ariaPressed = String(button.value === state.view);
}

function chooseView(view) {
  state.view = view;
  listRows();
}

function turnPage(pages) {
  state.firstShown += pages * PAGE_ROWS;
  showTable();
  byId("list").scrollIntoView();
}

function openCandidate(row) {
  if (row === undefined) return;
  if (!isOpen()) state.scrollY = window.scrollY;
  state.current = row;
  byId("sector").hidden = true;
  byId("candidate").hidden = false;
  const place = state.listed.indexOf(row);
  fill("position", place >= 0 && `${count(place + 1)} of ${count(state.listed.length)}`);
  byId("previous").disabled = place <= 0;
  byId("next").disabled = place === state.listed.length - 1;
  showCandidate(row);
  window.scrollTo(0, 0);
  setAddress(column("tce_id")(row));
}

function showList() {
  const wasOpen = isOpen();
  byId("candidate").hidden = true;
  byId("sector").hidden = false;
  const place = state.listed.indexOf(state.current);
  if (place >= 0) state.firstShown = place - (place % PAGE_ROWS);
  showTable();
  if (wasOpen) window.scrollTo(0, state.scrollY);
  document.querySelector("tr.current")?.scrollIntoView({ block: "nearest" });
  setAddress("");
}

// report.html#261136679-1-S1 opens on that TCE, and the browser's Back button leads to the list.
function setAddress(tceId) {
  const hash = tceId && `#${encodeURIComponent(tceId)}`;
  if (inFrame || location.hash === hash) return;
  history[location.hash ? "replaceState" : "pushState"](null, "", hash || location.href.split("#")[0]);
}

function followAddress() {
  const row = allRows.find((row) => `#${encodeURIComponent(column("tce_id")(row))}` === location.hash);
  if (row === undefined) showList();
  else openCandidate(row);
}

function step(rows) {
  const place = state.listed.indexOf(state.current);
  const row = state.listed[place < 0 ? state.firstShown : place + rows];
  if (row === undefined) return;
  if (isOpen()) return openCandidate(row);
  state.current = row;
  document.activeElement.blur();
  showList();
}

function mark(label) {
  if (state.current === null) return;
  setVerdict(state.current, { label });
  showVerdicts();
}

function showVerdicts() {
  if (isOpen()) showVerdict(state.current);
  else showTable();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape" || event.key === "Enter") event.target.blur();
    return;
  }
  const actions = {
    j: () => step(1),
    k: () => step(-1),
    0: () => mark(""),
    ...Object.fromEntries(page.labels.map((label, index) => [index + 1, () => mark(label)])),
    ...(isOpen()
      ? { ArrowRight: () => step(1), ArrowLeft: () => step(-1), Escape: showList, n: () => byId("note").focus() }
      : { "/": () => byId("search").focus(), Enter: !event.target.matches("button, summary") && (() => openCandidate(state.current ?? state.listed[0])) }),
  };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
}

function start() {
  restoreVerdicts();
  showVerdictStatus();
  showOverview();
  const sizes = Object.entries(VIEWS).map(([view, test]) => [view, allRows.filter(test).length]);
  fill("views", sizes.filter(([view, size]) => size || view === "All").map(([view, size]) =>
    make("button", { value: view, onclick: () => chooseView(view) }, `${view} (${count(size)})`)));
  for (const [name, [any, choices]] of Object.entries(FILTERS)) {
    fill(`filter-${name}`, [["", any], ...choices].map(([value, text]) => make("option", { value }, text)));
    byId(`filter-${name}`).onchange = listRows;
  }
  const clicks = {
    "back": showList,
    "previous": () => step(-1),
    "next": () => step(1),
    "page-back": () => turnPage(-1),
    "page-on": () => turnPage(1),
    "show-all": () => chooseView("All"),
    "save-verdicts": saveVerdicts,
    "load-verdicts": () => byId("verdict-file").click(),
    "verdict-copy-close": () => (byId("verdict-copy").hidden = true),
  };
  for (const [id, onclick] of Object.entries(clicks)) byId(id).onclick = onclick;
  byId("search").oninput = listRows;
  byId("note").oninput = () => setVerdict(state.current, { note: byId("note").value.trim() });
  byId("night").value = (page.rowCount && column("observing_date")(0)) || new Date().toISOString().slice(0, 10);
  byId("night").oninput = () => showNextTransit(rowView(state.current));
  byId("verdict-file").onchange = async ({ target }) => {
    if (target.files.length) await loadVerdicts(target.files[0]);
    target.value = "";
    showVerdicts();
  };
  document.addEventListener("keydown", onKey);
  chooseView(sizes.slice(0, 2).find(([, size]) => size)?.[0] ?? "All");
  if (!inFrame) {
    window.addEventListener("popstate", followAddress);
    if (location.hash) followAddress();
  }
}

start();
