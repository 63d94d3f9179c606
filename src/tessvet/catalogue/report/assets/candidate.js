// One TCE's page.

const KNOWN_STATES = {
  matched: "matched",
  same_period_other_phase: "same period, other phase",
  same_star_other_signal: "same star, other signal",
  no_match: "no match",
  not_checked: "not checked",
};
const DISPOSITIONS = {
  CP: "confirmed planet", KP: "known planet", PC: "planet candidate", APC: "ambiguous candidate",
  FP: "false positive", FA: "false alarm", EB: "eclipsing binary",
};
const EVIDENCE = { table: "the TCE table alone", light_curve: "the light curve alone", both: "the table and the light curve" };
const LINK_NAMES = { exofop_url: "ExoFOP", dv_summary_url: "DV summary", dv_mini_report_url: "DV mini report", dv_report_url: "DV full report" };
const UNIX_EPOCH_JD = 2440587.5;
const MS_PER_DAY = 86400e3;

function showCandidate(row) {
  const tce = rowView(row);
  fill("candidate-title", tce.tic_id === null ? tce.tce_id : `TIC ${tce.tce_id}`);
  fill("candidate-tags", tag(tce.tier, tce.tier), tce.new_candidate === 1 && tag("new", "new"), tce.known_id && tag(tce.known_id),
    tce.simulated === 1 && tag("simulated", "flagged"));
  showKeyValues(tce);
  showPanels(row);
  showScore(tce);
  showVerdict(row);
  showKnown(tce);
  showFlags(tce);
  showNextTransit(tce);
  fill("facts", signalCard(tce), starCard(tce), historyCard(tce));
  const everything = page.dictionary.map(({ column: name, type }) => {
    const isSingle = page.columns[name]?.values.type === "float32";
    if (tce[name] === null) return [name, ""];
    return [name, type === "true or false" ? String(tce[name] === 1) : isSingle ? rounded(tce[name], 6) : String(tce[name])];
  });
  byId("all-columns").querySelector("dl").replaceChildren(...definitions(everything));
}

function showKeyValues(tce) {
  const values = [
    ["Period", rounded(tce.period_days, 6), "d"],
    ["Duration", rounded(tce.duration_hours), "h"],
    ["Depth", rounded(tce.depth_ppm), "ppm"],
    ["Radius", rounded(tce.planet_radius_rearth), "Earths"],
    ["MES", rounded(tce.mes), ""],
    ["TESS magnitude", fixed(tce.tess_mag, 1), ""],
  ];
  fill("key-values", values.map(([name, value, unit]) =>
    make("div", { className: "card" }, make("span", { className: "soft small" }, name), make("b", {}, value ? `${value} ${unit}` : "–"))));
}

function showPanels(row) {
  const tce = rowView(row);
  const parent = byId("panels");
  clearCharts(parent);
  if (tce.reason) parent.append(make("p", { className: "notice wide" }, `${words(tce.status)}: ${tce.reason}`));
  if (plotIndex(row) < 0) {
    const leftOut = summary.cumulative ? "Its plots are in the report of its own search run."
      : `Its plots were left out to keep this file small. Draw them with: tessvet plot FOLDER ${tce.tce_id}`;
    if (tce.flux_source) parent.append(make("p", { className: "card wide soft" }, leftOut));
    return;
  }
  for (const panel of page.panels) {
    const traces = panelTraces(panel, row).filter((trace) => trace.values.some((value) => value !== null));
    if (!traces.length) continue;
    const phase = panel.traces[0].column === "plot_secondary_ppm" ? plotScalar("plot_secondary_phase", row) : null;
    const x = panelX(panel.x, traces[0].values.length, row);
    const order = [...x.keys()].sort((a, b) => x[a] - x[b]);
    const inOrder = (values) => order.map((index) => values[index]);
    addChart(parent, {
      title: phase === null ? panel.title : `${panel.title}, at phase ${phase.toFixed(2)}`,
      x: inOrder(x),
      traces: traces.map((trace) => ({ ...trace, values: inOrder(trace.values) })),
      xLabel: page.xLabels[panel.x],
      yLabel: panel.y_label,
      height: { time: 160, bin: 120 }[panel.x] ?? 180,
      className: { time: "wide", bin: "view" }[panel.x],
      marks: panel.x === "time" ? timeMarks(row) : [],
    });
  }
}

function panelTraces(panel, row) {
  if (!panel.split) {
    return panel.traces.map(({ column: name, label, colour, line }) =>
      ({ label, colour, style: line ? "line" : "dots", size: panel.x === "bin" ? 1 : null, values: plotSeries(name, row) }));
  }
  const times = plotSeries("plot_transits_btjd", row);
  const values = plotSeries(panel.traces[0].column, row);
  const length = values.length / times.length;
  return times.map((time, index) =>
    ({ label: time.toFixed(1), colour: page.transitColours[index], size: 3, values: values.slice(index * length, (index + 1) * length) }));
}

function panelX(kind, length, row) {
  if (kind === "time") return plotSeries("plot_time_btjd", row);
  const centres = Array.from({ length }, (_, bin) => (2 * bin + 1) / length - 1);
  if (kind === "bin") return [...centres.keys()];
  if (kind === "phase") return centres.map((centre) => centre / 2 + (centre / 2 < page.firstPhase ? 1 : 0));
  return centres.map((centre) => centre * plotScalar("plot_half_width_hours", row));
}

function timeMarks(row) {
  const { period_days: period, epoch_btjd: epoch } = rowView(row);
  const times = plotSeries("plot_time_btjd", row);
  const transits = new Set(times.map((time) => epoch + period * Math.round((time - epoch) / period)));
  return [
    { label: "transits", colour: "#d9730d", positions: [...transits] },
    { label: "momentum dumps", colour: "#8b95a1", positions: plotSeries("plot_dumps_btjd", row), top: true },
  ].filter((mark) => mark.positions.length);
}

function showScore(tce) {
  if (tce.p_planet === null) return fill("score", make("h3", {}, "Not scored"), tce.reason);
  const named = { binary: tce.p_binary, "background binary": tce.p_background_binary, noise: tce.p_noise };
  const others = Object.entries(named).filter(([, score]) => score !== null).map(([name, score]) => `${name} ${score.toFixed(2)}`);
  fill("score",
    make("h3", {}, "Planet score"),
    make("span", { className: "big" }, tce.p_planet.toFixed(3)),
    tce.p_planet_spread !== null && `± ${tce.p_planet_spread.toFixed(3)} `,
    tag(words(tce.predicted_class), { planet: "clean", binary: "binary", background_binary: "binary" }[tce.predicted_class]),
    tce.score_reasons && make("ul", { className: "small" }, tce.score_reasons.split(/;\s*/).map((reason) => make("li", {}, reason))),
    soft(present([
      others.length > 0 && `Other scores: ${others.join(", ")}.`,
      tce.evidence && `From ${EVIDENCE[tce.evidence] ?? tce.evidence}.`,
      tce.threshold !== null && `Planet from ${rounded(tce.threshold, 2)} up.`,
      "Not a validation probability.",
    ]).join(" ")));
}

function showVerdict(row) {
  const verdict = verdictOf(row);
  const disabled = !column("signal_id")(row);
  fill("labels", page.labels.map((label, index) => {
    const chosen = verdict?.label === label;
    const onclick = () => mark(chosen ? "" : label);
    return make("button", { ariaPressed: String(chosen), disabled, onclick }, make("kbd", {}, String(index + 1)), ` ${words(label)}`);
  }));
  Object.assign(byId("note"), { value: verdict?.note ?? "", disabled });
}

function showKnown(tce) {
  const ratio = { 2: "at twice its period", 0.5: "at half its period" }[tce.known_period_ratio];
  fill("known",
    make("h3", {}, `Known objects: ${KNOWN_STATES[tce.known_state]}`),
    tce.known_id && make("p", {}, make("b", {}, tce.known_id), present([DISPOSITIONS[tce.known_disposition] ?? tce.known_disposition, ratio]).map((text) => `, ${text}`)),
    tce.known_explained_by && make("p", {}, "Its transits are those of ", make("b", {}, tce.known_explained_by), ", so this period is probably false."),
    tce.known_comment && make("p", { className: "small" }, tce.known_comment),
    tce.known_on_star !== tce.known_id && make("p", { className: "small" }, `On this star: ${tce.known_on_star}`),
    tce.known_list_date && soft(`List of ${tce.known_list_date}`));
}

function showFlags(tce) {
  const order = ["fail", "pass", "not_measured"];
  const brief = (value) => Number(value?.toFixed(Math.abs(value) < 1 ? 2 : 1));
  const outcome = (rule) => tce[`flag_${rule.name}`];
  const rules = [...page.flags].sort((a, b) => order.indexOf(outcome(a)) - order.indexOf(outcome(b)));
  const rows = rules.map((rule) => make("div", { className: "flag", title: `Fails if ${rule.fails_if}` },
    rule.title,
    make("span", { className: "soft" }, outcome(rule) !== "not_measured" && tce[rule.shown] !== null && rule.caption.replace("{}", brief(tce[rule.shown]))),
    tag(words(outcome(rule)), outcome(rule))));
  const related = tce.related_tces?.split("; ").flatMap((tceId) => [" ", tceLink(tceId)]);
  fill("flags", make("h3", {}, "Flags"), rows,
    tce.flag_secondary === "pass" && tce.secondary_mes > page.secondaryMesLimit
      && soft(`The secondary is shallow enough to be a planet's occultation, at an albedo of ${brief(tce.secondary_albedo)}.`),
    related && make("p", { className: "small" }, "Same period as", related));
}

// As timing.py, for a date that is chosen after the page was written.
function showNextTransit(tce) {
  const startJd = byId("night").valueAsNumber / MS_PER_DAY + UNIX_EPOCH_JD;
  if (tce.period_days === null || Number.isNaN(startJd)) return fill("next-transit");
  const orbits = Math.ceil((startJd - tce.epoch_bjd_tdb) / tce.period_days);
  const hasErrors = tce.epoch_err_days !== null && tce.period_err_days !== null;
  const minutes = 1440 * Math.hypot(tce.epoch_err_days, orbits * tce.period_err_days);
  const transitBjd = tce.epoch_bjd_tdb + orbits * tce.period_days;
  const calendar = new Date((transitBjd - UNIX_EPOCH_JD) * MS_PER_DAY).toJSON()?.slice(0, 16).replace("T", " ");
  fill("next-transit", `BJD ${transitBjd.toFixed(4)}`,
    hasErrors ? ` ± ${rounded(minutes, 2)} min` : soft("The error is unknown: this ephemeris has none. Do not plan on it."),
    hasErrors && minutes > 60 * tce.duration_hours && soft("That is longer than the transit."),
    calendar && soft(`${calendar}, barycentric TDB`));
}

function withError(value, error, digits) {
  if (value === null || !error) return rounded(value, digits);
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(error)), 0), 12);
  return `${value.toFixed(decimals)} ± ${error.toFixed(decimals)}`;
}

function signalCard(tce) {
  return card("Signal", make("dl", {}, definitions([
    ["Period, d", withError(tce.period_days, tce.period_err_days, 10)],
    ["Epoch, BTJD", withError(tce.epoch_btjd, tce.epoch_err_days, 10)],
    ["Duration, h", withError(tce.duration_hours, tce.duration_err_hours)],
    ["Depth, ppm", withError(tce.depth_ppm, tce.depth_err_ppm)],
    ["Ephemeris from", words(tce.ephemeris_source)],
    ["Rp/R*", rounded(tce.radius_ratio)],
    ["Impact", fixed(tce.impact, 2)],
    ["Insolation, Earths", rounded(tce.insolation_earth)],
    ["Temperature, K", fixed(tce.equilibrium_temperature_k, 0)],
  ])));
}

function starCard(tce) {
  return card("Star", make("dl", {}, definitions([
    ["RA, Dec", tce.ra_deg !== null && `${fixed(tce.ra_deg, 5)}, ${fixed(tce.dec_deg, 5)}`],
    ["Temperature, K", fixed(tce.teff_k, 0)],
    ["Radius, Suns", rounded(tce.star_radius_rsun)],
    ["log g", fixed(tce.logg, 2)],
    ["Crowding", fixed(tce.crowding, 3)],
    ["Camera, CCD", tce.camera !== null && `${tce.camera}, ${tce.ccd}`],
    ["Sectors", tce.sectors_observed],
  ])));
}

function historyCard(tce) {
  const ticId = column("tic_id");
  const onStar = allRows.filter((row) => tce.signal_id && ticId(row) === tce.tic_id).map(rowView).filter((other) => other.signal_id);
  const detections = tce.signal_history?.split("; ").flatMap((entry, index) => {
    const here = onStar.find((other) => other.signal_id === tce.signal_id && other.tce_id.endsWith(`-${entry.split(" ")[0]}`));
    return [index ? "; " : " ", here ? tceLink(here.tce_id, entry) : entry];
  });
  // Rows are in order of score, so each signal is shown by its best TCE.
  const others = onStar.filter((other) => other.signal_id !== tce.signal_id && other === onStar.find((first) => first.signal_id === other.signal_id));
  const links = Object.entries(LINK_NAMES).filter(([name]) => tce[name]).map(([name, text]) =>
    // A sandboxed frame cannot open a tab, so there the address is given to copy.
    (inFrame && !storageWorks
      ? make("label", { className: "small" }, text, make("input", { className: "address", readOnly: true, value: tce[name] }))
      : make("p", {}, make("a", { href: tce[name], target: "_blank", rel: "noreferrer" }, text))));
  return card("History and links",
    tce.signal_id && soft(tce.signal_id),
    detections && make("p", { className: "small" }, "Scores:", detections),
    others.length > 0 && make("p", { className: "small" }, "Other signals on this star:",
      others.flatMap((other, index) => [index ? "; " : " ", tceLink(other.tce_id, `${rounded(other.period_days, 4)} d`)])),
    links);
}
