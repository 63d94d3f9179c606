// Which rows an address lists, and in what order.

const KNOWN_STATES = {
  matched: "matched",
  matched_on_other_star: "matched on another star",
  same_period_other_phase: "same period, other phase",
  same_star_other_signal: "same star, other signal",
  no_match: "no match",
  not_checked: "not checked",
};
const VIEWS = {
  new: { title: "New likely planets", sort: "follow_up_rank", has: (row) => column("new_candidate")(row) === 1 },
  likely: { title: "Likely planets", sort: "follow_up_rank", has: (row) => column("follow_up_rank")(row) !== null },
  tois: { title: "TOIs", sort: "known_id", has: (row) => column("known_kind")(row) === "toi" },
  unscored: { title: "Not scored", sort: "tce_id", has: (row) => column("p_planet")(row) === null },
  unreadable: { title: "Unreadable", sort: "tce_id", has: (row) => column("status")(row) === "unreadable" },
  all: { title: "All", sort: "-p_planet", has: () => true },
};
const viewSize = remembered((view) => allRows.filter(VIEWS[view].has).length);
const FIRST_VIEW = ["new", "likely"].find(viewSize) ?? "all";

const named = (names) => Object.fromEntries(names.map((name) => [name, words(name)]));
const CHOICES = {
  tier: { any: "Any tier", options: named(page.tiers), has: (row, tier) => column("tier")(row) === tier },
  match: { any: "Any match", options: KNOWN_STATES, has: (row, state) => column("known_state")(row) === state },
  flag: {
    any: "Any flags",
    options: Object.fromEntries(page.flags.map(({ name }) => [name, `fails ${words(name)}`])),
    has: (row, name) => column(`flag_${name}`)(row) === "fail",
  },
  verdict: {
    any: "Any verdict",
    options: named(["none", "disputed", ...page.labels]),
    has: (row, label) => (label === "disputed" ? verdictOf(row).disputed : (verdictOf(row).label || "none") === label),
  },
  curve: {
    any: "Any data",
    options: { yes: "with a light curve", no: "with no light curve" },
    has: (row, wanted) => (column("flux_source")(row) !== null) === (wanted === "yes"),
  },
};
const RANGES = {
  score: { title: "Score", name: "p_planet" },
  radius: { title: "Radius, Earths", name: "planet_radius_rearth" },
  period: { title: "Period, d", name: "period_days" },
  tmag: { title: "Tmag", name: "tess_mag" },
};
const BOUNDS = Object.keys(RANGES).flatMap((range) => [`${range}_min`, `${range}_max`]);
const NO_FILTERS = Object.fromEntries(["search", ...Object.keys(CHOICES), ...BOUNDS].map((key) => [key, ""]));
const parseBound = (text) => Number(text.replace(",", "."));

function filterTests(address) {
  const choices = Object.entries(CHOICES).filter(([key]) => address[key]).map(([key, { has }]) => (row) => has(row, address[key]));
  const bounds = BOUNDS.filter((key) => address[key]).map((key) => {
    const [value, bound] = [column(RANGES[key.slice(0, -4)].name), parseBound(address[key])];
    // Most numbers are packed as float32, and one that equals the bound must stay inside it.
    const slack = Math.abs(bound) * 1e-7;
    return (row) => value(row) !== null && (key.endsWith("min") ? value(row) >= bound - slack : value(row) <= bound + slack);
  });
  return [...choices, ...bounds];
}

const sortOf = (address) => address.sort || VIEWS[address.search ? "all" : address.view].sort;

function sorted(rows, sort) {
  const name = sort.replace(/^-/, "");
  // Padded, the numbers in a text sort by value: TOI-105, TOI-106, TOI-1052.
  const natural = (value) => (typeof value === "string" ? value.replace(/\d+/g, (digits) => digits.padStart(12, "0")) : value);
  const keyOfRow = {
    tier: (row) => page.tiers.indexOf(column("tier")(row)),
    verdict: (row) => verdictOf(row).label || null,
  }[name] ?? ((row) => natural(column(name)(row)));
  const keyed = rows.map((row) => ({ row, key: keyOfRow(row) }));
  const direction = sort === name ? 1 : -1;
  const filled = keyed.filter(({ key }) => key !== null).sort((a, b) => direction * compare(a.key, b.key));
  return [...filled, ...keyed.filter(({ key }) => key === null)].map(({ row }) => row);
}

// A search covers the whole report, whatever the view. One for an identifier sets the filters aside too.
function select(address) {
  const { found, isIdentifier } = address.search ? search(address.search) : {};
  const inView = allRows.filter(found ? (row) => found.has(row) : VIEWS[address.view].has);
  const tests = isIdentifier ? [] : filterTests(address);
  const rows = sorted(inView.filter((row) => tests.every((test) => test(row))), sortOf(address));
  return { rows, found, isIdentifier, filteredOut: inView.length - rows.length };
}
