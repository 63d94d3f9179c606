// One TCE's page.

const DISPOSITIONS = {
  CP: "confirmed planet", KP: "known planet", PC: "planet candidate", APC: "ambiguous candidate",
  FP: "false positive", FA: "false alarm", EB: "eclipsing binary",
};
const EVIDENCE = { table: "the TCE table alone", light_curve: "the light curve alone", both: "the table and the light curve" };

function startCandidate() {
  byId("back").onclick = closeCandidate;
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("night").value = (page.rowCount && column("observing_date")(0)) || new Date().toISOString().slice(0, 10);
  byId("night").oninput = () => showNextTransit(openRow());
}

function showCandidate(row) {
  const tce = rowView(row);
  fill("candidate-title", tce.tic_id === null ? tce.tce_id : `TIC ${tce.tce_id}`);
  fill("candidate-tags", tag(tce.tier, tce.tier), tce.new_candidate === 1 && tag("new", "new"), tce.known_id && tag(tce.known_id),
    tce.simulated === 1 && tag("simulated", "flagged"));
  document.title = `${byId("candidate-title").textContent} · tessvet`;
  const listed = state.selection.rows;
  const place = listed.indexOf(row);
  fill("position", place >= 0 && `${count(place + 1)} of ${count(listed.length)}`);
  byId("previous").disabled = place <= 0;
  byId("next").disabled = place === listed.length - 1;
  showKeyValues(tce);
  showPanels(row);
  showScore(tce);
  showVerdictCard(row);
  showKnown(tce);
  showFlags(tce);
  showNextTransit(row);
  fill("facts", signalCard(tce), starCard(tce), historyCard(tce));
  const everything = page.dictionary.filter((entry) => !entry.column.startsWith("verdict"))
    .map((entry) => [entry.column, String(cellValue(entry, tce[entry.column]) ?? "")]);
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

function showScore(tce) {
  if (tce.p_planet === null) return fill("score", make("h3", {}, "Not scored"), tce.reason);
  const named = { binary: tce.p_binary, "background binary": tce.p_background_binary, noise: tce.p_noise };
  const others = Object.entries(named).filter(([, score]) => score !== null).map(([name, score]) => `${name} ${score.toFixed(2)}`);
  const reasons = tce.score_reasons?.split("; ") ?? [];
  const reasonList = (title, items) => items.length > 0 && make("div", { className: "small" }, make("b", {}, title),
    make("ul", {}, items.map((reason) => make("li", {}, reason.replace(/ (un)?like a planet's/, "")))));
  fill("score",
    make("h3", {}, "Planet score"),
    make("span", { className: "big" }, tce.p_planet.toFixed(3)),
    tce.p_planet_spread !== null && `± ${tce.p_planet_spread.toFixed(3)} `,
    tag(words(tce.predicted_class), { planet: "clean", binary: "binary", background_binary: "binary" }[tce.predicted_class]),
    reasonList("For a planet", reasons.filter((reason) => !reason.includes(" unlike a planet's"))),
    reasonList("Against", reasons.filter((reason) => reason.includes(" unlike a planet's"))),
    soft(present([
      others.length > 0 && `Other scores: ${others.join(", ")}.`,
      tce.evidence && `From ${EVIDENCE[tce.evidence] ?? tce.evidence}.`,
      tce.threshold !== null && `Planet from ${rounded(tce.threshold, 2)} up.`,
      "Not a validation probability.",
    ]).join(" ")));
}

function showKnown(tce) {
  const ratio = { 2: "at twice its period", 0.5: "at half its period" }[tce.known_period_ratio];
  fill("known",
    make("h3", {}, `Known objects: ${KNOWN_STATES[tce.known_state]}`),
    tce.known_id && make("p", {}, make("b", {}, tce.known_id), present([tce.known_name, DISPOSITIONS[tce.known_disposition] ?? tce.known_disposition, ratio]).map((text) => `, ${text}`)),
    tce.known_tic_id !== null && tce.known_tic_id !== tce.tic_id
      && make("p", {}, `It is listed on TIC ${tce.known_tic_id}`, tce.known_separation_arcsec !== null && `, ${rounded(tce.known_separation_arcsec)} arcsec away`, "."),
    tce.known_explained_by && make("p", {}, "Its transits are those of ", make("b", {}, tce.known_explained_by), ", so this period is probably false."),
    tce.known_comment && make("p", { className: "small" }, tce.known_comment),
    tce.known_on_star && tce.known_on_star !== tce.known_id && make("p", { className: "small" }, `On this star: ${tce.known_on_star}`),
    tce.known_list_date && soft(`List of ${tce.known_list_date}`));
}

function showFlags(tce) {
  const order = ["fail", "pass", "not_measured"];
  const brief = (value) => Number(value?.toFixed(Math.abs(value) < 1 ? 2 : 1));
  const outcome = (rule) => tce[`flag_${rule.name}`];
  const rules = [...page.flags].sort((a, b) => order.indexOf(outcome(a)) - order.indexOf(outcome(b)));
  // A failed flag shows its rule at once, and any other on a click.
  const rows = rules.map((rule) => make("details", { className: "flag", open: outcome(rule) === "fail" },
    make("summary", {}, rule.title,
      make("span", { className: "soft" }, tce[rule.shown] !== null && rule.caption.replace("{}", brief(tce[rule.shown]))),
      tag(words(outcome(rule)), outcome(rule))),
    soft(present([`Fails if ${rule.fails_if}.`, outcome(rule) !== "not_measured" && filledIn(page.flagSources[rule.name] ?? "", tce)]).join(" "))));
  const showRules = () => rows.forEach((details) => (details.open = true));
  const related = tce.related_tces?.split("; ").flatMap((tceId) => [" ", tceLink(tceId)]);
  fill("flags", make("h3", {}, "Flags ", make("button", { className: "link small", onclick: showRules }, "Show all rules")), rows,
    tce.flag_secondary === "pass" && tce.secondary_mes > page.matching.thresholdMes
      && soft(`The secondary is shallow enough to be a planet's occultation, at an albedo of ${brief(tce.secondary_albedo)}.`),
    related && make("p", { className: "small" }, "Same period as", related));
}
