// The top of the page: counts, the plots that show up systematics, recall and what changed.

const { summary } = page;
const TIER_COLOURS = { other: "#aab3bd", unscored: "#5b6673", binary: "#c9473d", flagged: "#e69a1f", clean: "#15946c" };
const LIST_KINDS = { toi: "TOIs", ctoi: "community candidates", binary: "binaries" };
const MAX_LISTED = 300;
// A few real TCEs have a MES of millions, which would flatten all the others.
const MAX_MES_DRAWN = 2000;

function reportTitle() {
  const runs = summary.search_runs.map((run) => [...new Set(run.match(/\d+/g).map(Number))].join("–"));
  if (summary.cumulative) return "Cumulative catalogue";
  if (runs.length === 1) return `Sector${runs[0].includes("–") ? "s" : ""} ${runs[0]}`;
  return runs.length ? `${runs.length} search runs` : "Catalogue";
}

function showOverview() {
  fill("title", reportTitle(), summary.simulated > 0 && " (simulated)");
  document.title = `${reportTitle()} · tessvet`;
  const missingCount = Object.keys(summary.missing_files ?? {}).length + (summary.files_not_listed?.length ?? 0);
  const notices = [
    summary.simulated > 0 && `${count(summary.simulated)} of these TCEs are simulated. They borrow real TIC numbers, so they are not matched to known objects.`,
    summary.likely_planets_not_checked > summary.simulated && "No TOI list was at hand, so new and known planets are not told apart. Give one with --known.",
    summary.unreadable > 0 && `${count(summary.unreadable)} of the input files could not be read. They are listed under “Unreadable”.`,
    missingCount > 0 && `${count(missingCount)} of the files could not be fetched, so some TCEs lack a light curve or DV results. summary.json names them.`,
    ...(summary.fetch_notes ?? []).map((note) => `From the archive: ${note}.`),
  ];
  fill("notices", present(notices).map((text) => make("p", { className: "notice" }, text)));
  const checked = summary.likely_planets_not_checked === 0;
  const tiles = [
    [summary.tces, summary.cumulative ? "signals" : "TCEs"],
    [summary.with_light_curve, "with a light curve"],
    [summary.scored, "scored"],
    [summary.likely_planets, "likely planets", !checked],
    [summary.tiers.clean ?? 0, "of them with no flag"],
    checked && [summary.new_candidates, "new likely planets", true],
  ];
  fill("counts", tiles.filter(Boolean).map(([number, text, lead]) =>
    make("div", { className: lead ? "card lead" : "card" }, make("b", {}, count(number)), text)));
  drawPeriodAgainstMes();
  drawSkyline();
  drawScores();
  fill("overview-notes", recallCard(), changesCard(), listsCard());
  const { name, preset, training_data: trainingData } = summary.model;
  fill("provenance", `Model ${name}${preset ? ` (${preset})` : ""}. `, trainingData && `Training data: ${trainingData.replace(/\.$/, "")}. `,
    `A score ranks signals; it is not a validation probability. Written by tessvet ${summary.tessvet_version} on ${summary.created.slice(0, 10)}.`);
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
    scales: { x: logarithmic, y: logarithmic }, onPick: (index) => openCandidate(rows[index]),
  });
}

const FROM_ZERO = { range: (_, low, high) => [0, Math.max(1.05 * high, 1)] };

function drawSkyline() {
  const { btjd, counts, minPeriodDays } = page.skyline;
  if (btjd.length < 2) return;
  addChart(byId("overview-charts"), {
    title: `Transit times, for periods over ${minPeriodDays} d`, x: btjd, xLabel: "BTJD", yLabel: "TCEs", height: 180,
    traces: [{ style: "bars", colour: "#2563a8", values: counts }], scales: { y: FROM_ZERO },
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
    traces: [{ style: "bars", colour: "#2563a8", values: counts.map((number) => number || null) }],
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
      const text = `${count(recall.found)} of ${count(recall.count)} ${name} found (${(100 * recall.recall).toFixed(0)} %)`;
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
    make("p", {}, `${count(summary.seen_in_earlier_sectors)} of these were seen in an earlier sector.`),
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
