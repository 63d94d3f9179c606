// The controls above the list. They only change the address, and are set from it.

const control = (key) => byId(key === "search" ? "search" : `filter-${key}`);
// The control that is being typed in: a run of keys is one step of the browser's history.
let typingIn = null;

function startControls() {
  fill("views", Object.entries(VIEWS).filter(([view]) => viewSize(view) || view === "all").map(([view, { title }]) =>
    make("button", { value: view, onclick: () => go({ view, search: "", sort: "" }) }, `${title} (${count(viewSize(view))})`)));
  fill("choices", Object.entries(CHOICES).map(([key, { any, options }]) =>
    make("select", { id: `filter-${key}`, ariaLabel: any.replace("Any", "Filter by"), autocomplete: "off" },
      Object.entries({ "": any, ...options }).map(([value, text]) => make("option", { value }, text)))));
  fill("ranges", Object.entries(RANGES).map(([range, { title }]) =>
    make("span", { className: "range" }, title, ["min", "max"].map((end) =>
      make("input", { id: `filter-${range}_${end}`, placeholder: end, ariaLabel: `${title}, ${end}`, inputMode: "decimal", autocomplete: "off" })))));
  for (const key of Object.keys(NO_FILTERS)) {
    control(key).oninput = () => {
      go({ [key]: control(key).value.trim() }, { replace: typingIn === key });
      typingIn = key in CHOICES ? null : key;
    };
    control(key).onblur = () => (typingIn = null);
  }
  byId("filters").open = window.innerWidth > 900;
  byId("clear-filters").onclick = () => go(NO_FILTERS);
  byId("export").onclick = exportRows;
  byId("export").hidden = inFrame;
}

function showControls() {
  const { address, selection: { rows, found, isIdentifier, filteredOut } } = state;
  for (const key of Object.keys(NO_FILTERS)) {
    if (control(key).value.trim() !== address[key]) control(key).value = address[key];
    control(key).classList.toggle("set", address[key] !== "");
  }
  for (const button of byId("views").children) button.ariaPressed = String(!found && button.value === address.view);
  const filterCount = filterTests(address).length;
  if (filterCount) byId("filters").open = true;
  byId("clear-filters").disabled = !filterCount && !found;
  byId("export").disabled = !rows.length;
  const notNumbers = BOUNDS.filter((key) => Number.isNaN(parseBound(address[key])));
  fill("selection-note", present([
    found && `${counted(found.size, "row")} in the whole report for “${address.search}”${isIdentifier && filterCount ? ", whatever the filters" : ""}.`,
    notNumbers.map((key) => `“${address[key]}” is not a number.`),
    filteredOut > 0 && `The filters hide ${count(filteredOut)}.`,
    address.tier && tierMeaning(address.tier),
  ]).join(" "));
}

// Every page of the list, in its order, with all the catalogue's columns and the verdicts as they are now.
function exportRows() {
  const cells = state.selection.rows.map((row) => {
    const { label, note, disputed, standing } = verdictOf(row);
    const by = standing.filter(hasLabel).map((verdict) => `${vetterName(verdict)}: ${verdict.label}`).join("; ");
    const now = { verdict: label, verdict_note: note, verdict_by: by, verdict_disputed: label ? Number(disputed) : null };
    return page.dictionary.map((entry) => cellValue(entry, entry.column in now ? now[entry.column] : column(entry.column)(row)));
  });
  downloadCsv("tessvet-rows.csv", page.dictionary.map((entry) => entry.column), cells);
}

// A value as the catalogue's CSV has it, without the digits that packing as float32 made up.
function cellValue({ column: name, type }, value) {
  if (value === null) return null;
  if (type === "true or false") return value ? "True" : "False";
  return page.columns[name]?.values.type === "float32" ? Number(value.toPrecision(7)) : value;
}
