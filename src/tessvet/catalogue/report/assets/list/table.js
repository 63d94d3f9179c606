// The table of the selected rows, a page at a time.

const PAGE_ROWS = 100;
const knownText = (tce) => (tce.known_explained_by && `transits of ${tce.known_explained_by}`)
  || present([tce.known_id, tce.known_disposition, tce.known_state !== "matched" && KNOWN_STATES[tce.known_state]]).join(" · ");
const numeric = (title, name, className, show = rounded, descending = false) =>
  ({ title, name, className: `number ${className}`, descending, cell: (tce) => show(tce[name]) });
// Columns marked `medium` or `large` are left out of a window that is too narrow for them.
const HEADINGS = [
  { title: "TCE", name: "tce_id", cell: tceCell },
  numeric("Score", "p_planet", "", (score) => fixed(score, 3), true),
  { title: "Tier", name: "tier", cell: (tce) => tag(tce.tier, tce.tier) },
  numeric("Follow-up", "follow_up_rank", "medium"),
  numeric("Period, d", "period_days", "", (days) => fixed(days, 4)),
  numeric("Depth, ppm", "depth_ppm", "large", (ppm) => fixed(ppm, 0)),
  numeric("Radius, Earths", "planet_radius_rearth", "medium", (radius) => fixed(radius, 1)),
  numeric("MES", "mes", "large", (mes) => fixed(mes, 1), true),
  numeric("Tmag", "tess_mag", "medium", (magnitude) => fixed(magnitude, 1)),
  numeric("Runs", "signal_run_count", "large", rounded, true),
  { title: "Known", name: "known_id", className: "text", cell: knownText },
  { title: "Flags", name: "flags", className: "text medium", cell: (tce) => (tce.p_planet === null && tce.reason) || words(tce.flags) },
  { title: "Verdict", name: "verdict", className: "verdict", cell: verdictCell },
];

function tceCell(tce, row) {
  const matched = state.selection.found?.get(row);
  return [tceLink(tce.tce_id), matched && make("mark", { title: matched }, matched)];
}

function verdictCell(tce, row) {
  const { labels, disputed } = verdictOf(row);
  const covered = labels.length ? rowsWith("signal_id", tce.signal_id).length : 0;
  return [disputed ? make("b", { className: "disputed" }, labels.map(words).join(" / ")) : words(labels[0]), covered > 1 && make("small", { className: "soft" }, ` (${covered} TCEs)`)];
}

const lastPage = () => Math.max(Math.ceil(state.selection.rows.length / PAGE_ROWS), 1);
const shownPage = () => Math.min(Number(state.address.page), lastPage());
const shownRows = () => state.selection.rows.slice((shownPage() - 1) * PAGE_ROWS, shownPage() * PAGE_ROWS);
const showInFull = ({ target }) => (target.title = target.scrollWidth > target.clientWidth ? target.textContent : "");
const scrollToCursor = () => document.querySelector("tr.current")?.scrollIntoView({ block: "nearest" });

// The headings are made once, so that sorting leaves the focus where it is.
function startTable() {
  byId("tces").tHead.append(make("tr", {}, HEADINGS.map(({ title, name, className = "", descending }) => {
    const [first, second] = descending ? [`-${name}`, name] : [name, `-${name}`];
    const onclick = () => go({ sort: sortOf(state.address) === first ? second : first });
    const { description } = page.dictionary.find((entry) => entry.column === name);
    return make("th", { className, scope: "col" }, make("button", { className: "link", title: description, onclick }, title));
  })));
  for (const [id, pages] of [["page-back", -1], ["page-on", 1]]) {
    byId(id).onclick = () => {
      go({ page: String(shownPage() + pages) });
      byId("list").scrollIntoView();
    };
  }
  // Tab moves the cursor too, so that a key marks the row that has the focus.
  byId("tces").tBodies[0].addEventListener("focusin", ({ target }) => {
    const line = target.closest("tr");
    state.cursor = shownRows()[line.sectionRowIndex];
    for (const other of line.parentNode.rows) other.classList.toggle("current", other === line);
  });
  byId("show-all").onclick = () => go({ view: "all" });
}

function showTable() {
  const { rows, found } = state.selection;
  const sort = sortOf(state.address);
  HEADINGS.forEach(({ name }, index) => {
    byId("tces").tHead.rows[0].cells[index].ariaSort = { [name]: "ascending", [`-${name}`]: "descending" }[sort] ?? "none";
  });
  // A key must never mark a row that is out of sight.
  if (!shownRows().includes(state.cursor)) state.cursor = null;
  showRows();
  const first = (shownPage() - 1) * PAGE_ROWS;
  fill("shown", rows.length ? `${count(first + 1)}–${count(first + shownRows().length)} of ${count(rows.length)}` : "Nothing here.");
  byId("show-all").hidden = rows.length > 0 || Boolean(found) || state.address.view === "all";
  byId("page-back").disabled = shownPage() === 1;
  byId("page-on").disabled = shownPage() === lastPage();
}

function showRows() {
  byId("tces").tBodies[0].replaceChildren(...shownRows().map((row) => {
    const tce = rowView(row);
    const onclick = () => getSelection().isCollapsed && go({ tce: tce.tce_id });
    return make("tr", { className: row === state.cursor ? "current" : "", onclick },
      HEADINGS.map(({ cell, className = "" }) => make("td", { className, onmouseenter: showInFull }, cell(tce, row))));
  }));
}
