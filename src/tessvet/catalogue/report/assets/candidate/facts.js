// The cards of a candidate's numbers: its next transit, signal, star and history.

const LINK_NAMES = { exofop_url: "ExoFOP", dv_summary_url: "DV summary", dv_mini_report_url: "DV mini report", dv_report_url: "DV full report" };
const UNIX_EPOCH_JD = 2440587.5;
const MS_PER_DAY = 86400e3;

const schedule = remembered((name) => unpack(page.schedules[name]));

// As timing.py, for a date that is chosen after the page was written.
function showNextTransit(row) {
  const tce = rowView(row);
  const [period, periodError, epoch, epochError] = ["period_days", "period_err_days", "epoch_bjd", "epoch_err_days"].map((name) => schedule(name)(row));
  const startJd = byId("night").valueAsNumber / MS_PER_DAY + UNIX_EPOCH_JD;
  if (period === null || Number.isNaN(startJd)) return fill("next-transit", period === null && soft("There is no period to predict it from."));
  const orbits = Math.ceil((startJd - epoch) / period);
  const hasErrors = epochError !== null && periodError !== null;
  const minutes = 1440 * Math.hypot(epochError, orbits * periodError);
  const transitBjd = epoch + orbits * period;
  const calendar = new Date((transitBjd - UNIX_EPOCH_JD) * MS_PER_DAY).toJSON()?.slice(0, 16).replace("T", " ");
  fill("next-transit", `BJD ${transitBjd.toFixed(4)}`,
    hasErrors ? ` ± ${rounded(minutes, 2)} min` : soft("The error is unknown: this ephemeris has none. Do not plan on it."),
    hasErrors && minutes > 60 * tce.duration_hours && soft("That is longer than the transit."),
    period !== tce.period_days && soft(`At the listed planet's period, ${rounded(period, 6)} d.`),
    calendar && soft(`${calendar}, barycentric TDB`));
}

function withError(value, error, digits) {
  if (value === null || !error) return rounded(value, digits);
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(error)), 0), 12);
  return `${value.toFixed(decimals)} ± ${error.toFixed(decimals)}`;
}

const periodText = (tce) => (tce.period_days === null ? "single transit" : `${rounded(tce.period_days, 4)} d`);

function signalCard(tce) {
  return card("Signal", make("dl", {}, definitions([
    ["Period, d", withError(tce.period_days, tce.period_err_days, 10)],
    ["Epoch, BTJD", withError(tce.epoch_btjd, tce.epoch_err_days, 10)],
    ["Duration, h", withError(tce.duration_hours, tce.duration_err_hours)],
    ["Depth, ppm", withError(tce.depth_ppm, tce.depth_err_ppm)],
    ["Ephemeris from", present([words(tce.ephemeris_source), tce.ephemeris_note]).join("; ")],
    ["Later than given, h", rounded(tce.ephemeris_shift_hours)],
    ["Better period, d", rounded(tce.suggested_period_days, 6)],
    ["Shortest period, d", rounded(tce.min_period_days)],
    ["Possible periods, d", tce.allowed_periods_days && make("div", { className: "long" }, tce.allowed_periods_days)],
    ["Timing variation, min", rounded(tce.timing_variation_minutes)],
    ["Radius, Earths", withError(tce.planet_radius_rearth, tce.planet_radius_err_rearth)],
    ["Radius at most (95 %)", rounded(tce.planet_radius_max_rearth)],
    ["Rp/R*", withError(tce.radius_ratio, tce.radius_ratio_err)],
    ["Impact", withError(tce.impact, tce.impact_err, 2)],
    ["Chance of grazing", fixed(tce.grazing_probability, 2)],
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
    ["Filled in", tce.star_filled_from],
  ])));
}

function historyCard(tce) {
  const onStar = rowsWith("tic_id", tce.tic_id).map(rowView).filter((other) => other.signal_id);
  const detections = tce.signal_history?.split("; ").flatMap((entry, index) => {
    const here = onStar.find((other) => other.signal_id === tce.signal_id && other.tce_id.endsWith(`-${entry.split(" ")[0]}`));
    return [index ? "; " : " ", here ? tceLink(here.tce_id, entry) : entry];
  });
  // Rows are in order of score, so each signal is shown by its best TCE.
  const others = onStar.filter((other) => other.signal_id !== tce.signal_id && other === onStar.find((first) => first.signal_id === other.signal_id));
  const links = Object.entries(LINK_NAMES).filter(([name]) => tce[name]).map(([name, text]) =>
    // A sandboxed frame cannot open a tab, so there the address is given to copy.
    (inFrame
      ? make("label", { className: "small" }, text, make("input", { className: "address", readOnly: true, value: tce[name] }))
      : make("p", {}, make("a", { href: tce[name], target: "_blank", rel: "noreferrer" }, text))));
  return card("History and links",
    tce.signal_id && soft(tce.signal_id),
    detections && make("p", { className: "small" }, "Scores:", detections),
    others.length > 0 && make("p", { className: "small" }, "Other signals on this star:",
      others.flatMap((other, index) => [index ? "; " : " ", tceLink(other.tce_id, periodText(other))])),
    links);
}
