// The top of the page: title, notices and counts, and folded below them the tiers, recall, changes and plots.

const TIER_COLOURS = { other: "pale", unscored: "grey", binary: "red", flagged: "orange", clean: "green" };
const LIST_KINDS = { toi: "TOIs", ctoi: "community candidates", binary: "binaries" };
const MAX_LISTED = 300;
// A few real TCEs have a MES of millions, which would flatten all the others.
const MAX_MES_DRAWN = 2000;

const MAX_RANGES_IN_TITLE = 6;

const reportTitle = remembered(() => {
  const sectors = new Set();
  // A user's own candidates have no search run: theirs spans their star's light curves, with any gaps between.
  const observed = (row) => (summary.search_runs.length > 1 && column("sectors_observed")(row)) || `${column("first_sector")(row)}-${column("last_sector")(row)}`;
  for (const text of new Set(allRows.map(observed))) {
    for (const [, first, last] of text.matchAll(/(\d+)(?:-(\d+))?/g)) {
      for (let sector = Number(first); sector <= Number(last ?? first); sector++) sectors.add(sector);
    }
  }
  const ordered = [...sectors].filter(Boolean).sort((a, b) => a - b);
  const ends = ordered.filter((sector) => !sectors.has(sector + 1));
  const ranges = ordered.filter((sector) => sector === ordered[0] || !sectors.has(sector - 1))
    .map((start, index) => (start === ends[index] ? start : `${start}–${ends[index]}`));
  const text = ranges.length > MAX_RANGES_IN_TITLE ? `${ordered.length} sectors from ${ordered[0]} to ${ordered.at(-1)}`
    : ranges.length > 0 && `Sector${ordered.length > 1 ? "s" : ""} ${ranges.join(", ")}`;
  return present([text, summary.cumulative && "cumulative", summary.simulated > 0 && "simulated"]).join(", ") || "Catalogue";
});

function startOverview() {
  fill("title", reportTitle());
  const missingCount = Object.keys(summary.missing_files ?? {}).length + (summary.files_not_listed?.length ?? 0);
  const notices = [
    summary.notices,
    summary.simulated > 0 && `${count(summary.simulated)} of these TCEs are simulated. They borrow real TIC numbers, so they are not matched to known objects.`,
    (summary.known_states.not_checked ?? 0) > summary.simulated && "No TOI list was at hand, so new and known planets are not told apart. Give one with --known.",
    summary.unreadable > 0 && `${count(summary.unreadable)} of the input files could not be read. They are listed under “Unreadable”.`,
    missingCount > 0 && `${count(missingCount)} of the files could not be fetched, so some TCEs lack a light curve or DV results. summary.json names them.`,
    ...(summary.fetch_notes ?? []).map((note) => `From the archive: ${note}.`),
  ];
  fill("notices", present(notices).map((text) => make("p", { className: "notice" }, text)));
  const counts = [
    summary.search && [summary.search.stars, "stars searched"],
    [summary.tces, summary.cumulative ? "signals" : "TCEs"],
    [summary.with_light_curve, "with a light curve"],
    [summary.scored, "scored"],
    [summary.likely_planets, `likely planets${summary.likely_planet_tces > summary.likely_planets ? ` in ${count(summary.likely_planet_tces)} TCEs` : ""}`],
    summary.likely_planets_not_checked === 0 && [summary.new_candidates, "of them new"],
  ];
  fill("counts", counts.filter(Boolean).map(([number, text]) => make("span", {}, make("b", {}, count(number)), ` ${text}`)));
  byId("overview").ontoggle = () => byId("overview-notes").children.length || drawOverview();
  byId("overview").open = page.rowCount === 0;
  const { name, preset, training_data: trainingData } = summary.model;
  fill("provenance", `Model ${name}${preset ? ` (${preset})` : ""}. `, trainingData && `Training data: ${trainingData.replace(/\.$/, "")}. `,
    `A score ranks signals; it is not a validation probability. Written by tessvet ${summary.tessvet_version} on ${summary.created.slice(0, 10)}.`);
}

function drawOverview() {
  drawPeriodAgainstMes();
  drawSkyline();
  drawScores();
  fill("overview-notes", searchCard(), tiersCard(), recallCard(), changesCard(), listsCard());
}

function tierMeaning(tier) {
  const classed = () => rowsWith("tier", tier).filter((row) => column("predicted_class")(row).endsWith("binary")).length;
  const binaryFlags = page.flags.filter((rule) => rule.points_to_binary).map(({ name }) => words(name)).join(", ");
  return {
    clean: () => "The model says planet, and no flag casts doubt on it.",
    flagged: () => "The model says planet, but a flag casts doubt on it.",
    binary: () => `Not likely planets. The model classes ${count(classed())} of them as binaries; the rest are here only because they fail a flag that points to one (${binaryFlags}).`,
    other: () => "Not likely planets, and nothing points to a binary: mostly noise and variable stars.",
    unscored: () => "There was nothing to score. Each row gives the reason.",
  }[tier]();
}

function tiersCard() {
  return card("Tiers", page.tiers.filter((tier) => summary.tiers[tier]).map((tier) =>
    make("p", { className: "small" }, tag(tier, tier), addressLink({ ...NO_FILTERS, view: "all", tier }, count(summary.tiers[tier])), `: ${tierMeaning(tier)}`)));
}

function searchCard() {
  const outcomes = { with_signal: "with a signal", no_signal: "with none", too_little_data: "with too little data", unreadable: "unreadable" };
  const account = summary.search && Object.entries(outcomes).map(([key, text]) => `${count(summary.search[key])} ${text}`).join(", ");
  return account && card("Search", make("p", {}, `${counted(summary.search.stars, "star")}: ${account}.`));
}

function drawPeriodAgainstMes() {
  const [period, mes, tier] = ["period_days", "mes", "tier"].map(column);
  const rows = allRows.filter((row) => period(row) > 0 && mes(row) > 0).sort((a, b) => period(a) - period(b));
  if (!rows.length) return;
  const traces = Object.entries(TIER_COLOURS).filter(([name]) => summary.tiers[name]).map(([name, colour]) =>
    ({ label: name, colour, size: rows.length > 3000 ? 2 : 4, values: rows.map((row) => (tier(row) === name ? Math.min(mes(row), MAX_MES_DRAWN) : null)) }));
  const logarithmic = { distr: 3, range: (_, low, high) => [low / 1.2, high * 1.2] };
  addChart(byId("overview-charts"), {
    title: "Period and MES", x: rows.map(period), traces, xLabel: "period, days", yLabel: `MES, capped at ${count(MAX_MES_DRAWN)}`, height: 180,
    scales: { x: logarithmic, y: logarithmic }, onPick: (index) => go({ tce: column("tce_id")(rows[index]) }),
  });
}

const FROM_ZERO = { range: (_, low, high) => [0, Math.max(1.05 * high, 1)] };

function drawSkyline() {
  const { btjd, counts, minPeriodDays } = page.skyline;
  if (btjd.length < 2) return;
  addChart(byId("overview-charts"), {
    title: `Transit times, for periods over ${minPeriodDays} d`, x: btjd, xLabel: "BTJD", yLabel: "TCEs", height: 180,
    traces: [{ style: "bars", colour: "blue", values: counts }], scales: { y: FROM_ZERO },
  });
}

function drawScores() {
  if (!summary.scored) return;
  const counts = Array(20).fill(0);
  for (const score of allRows.map(column("p_planet"))) {
    if (score !== null) counts[Math.min(Math.floor(score * counts.length), counts.length - 1)]++;
  }
  addChart(byId("overview-charts"), {
    title: "Scores", x: counts.map((_, bin) => (bin + 0.5) / counts.length), xLabel: "p_planet", yLabel: "TCEs", height: 180,
    traces: [{ style: "bars", colour: "blue", values: counts.map((number) => number || null) }],
    scales: { x: { range: [0, 1] }, y: { distr: 3, range: (_, low, high) => [0.7, Math.max(1.3 * high, 10)] } },
  });
}

function folded(heading, items, describe, restFile) {
  const list = make("ul", {}, items.slice(0, MAX_LISTED).map((item) => make("li", {}, describe(item))));
  const rest = items.length > MAX_LISTED && soft(`The rest are in ${restFile}.`);
  return make("details", {}, make("summary", {}, heading), list, rest);
}

function recallCard() {
  const describe = (tce) => [`${tce.known_id} as `, tceLink(tce.tce_id), `: ${fixed(tce.p_planet, 2) || words(tce.status)}`];
  const lines = [[summary.known_planets, "confirmed planets"], [summary.known_candidates, "TOI candidates"]]
    .filter(([recall]) => recall.count)
    .map(([recall, name]) => {
      const text = `${count(recall.found)} of ${count(recall.count)} ${name} found (${(100 * recall.recall).toFixed(0)}\u00a0%${recall.unscored ? `; ${count(recall.unscored)} more not scored` : ""})`;
      return recall.missed.length ? folded(`${text}; see those missed`, recall.missed, describe, "summary.json") : make("p", {}, text);
    });
  return card("Recall on known planets", lines.length ? lines : soft("No TCE here is matched to a confirmed planet or a TOI candidate."));
}

function changesCard() {
  const describe = ({ change, tce_id: tceId, was, now }) =>
    [change === "gone" ? tceId : tceLink(tceId), ` ${change}: ${was ?? "none"} → ${now ?? "none"}`];
  const counts = Object.entries(summary.changes ?? {}).map(([kind, number]) => `${count(number)} ${kind}`).join(", ");
  const unchanged = summary.changes ? "Nothing has changed since the last catalogue." : "There is no earlier catalogue of these sectors.";
  return card("History",
    summary.seen_in_earlier_sectors !== null && make("p", {}, `${count(summary.seen_in_earlier_sectors)} of these were seen in an earlier sector.`),
    !summary.cumulative && (counts ? folded(`Changes since the last catalogue: ${counts}`, page.changes, describe, "changes.csv") : make("p", {}, unchanged)));
}

function listsCard() {
  const lines = Object.entries(LIST_KINDS).map(([kind, name]) => {
    const lists = summary.known_lists.filter((list) => list.kind === kind);
    const dates = lists.map((list) => `${count(list.objects)}, of ${list.date ?? "unknown date"}`).join("; ");
    return [name, dates || "not checked"];
  });
  if (summary.cumulative && !summary.known_lists.length) return card("Known objects", "As matched when each sector was scored.");
  return card("Known objects", make("dl", {}, definitions(lines)));
}
