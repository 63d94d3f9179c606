// Which of this report's signals a verdict is about, as in catalogue/verdicts.py and labels/detections.py.

const limits = page.matching;
const signalOf = (verdict) => verdict.signal_id || verdict.tce_id;
const identityOf = (tce) => Object.fromEntries(page.verdictColumns.slice(0, 6).map((name) => [name, tce[name]]));

// The verdict under this report's signal id, and with its TCE's ephemeris if it had none.
function attached(verdict) {
  const tce = subjectOf(verdict);
  if (!tce) return verdict;
  return { ...verdict, ...(verdict.epoch_btjd === null && identityOf(tce)), signal_id: tce.signal_id, tce_id: verdict.tce_id || tce.tce_id };
}

function subjectOf(verdict) {
  const onStar = rowsWith("tic_id", verdict.tic_id).map(rowView)
    .filter((tce) => tce.signal_id && (!verdict.signal_id || (tce.simulated === 1) === verdict.signal_id.startsWith("sim-")));
  const sameId = onStar.find((tce) => tce.signal_id === verdict.signal_id);
  if (sameId) return sameId;
  if (verdict.epoch_btjd === null) return onStar.find((tce) => tce.tce_id.toUpperCase() === verdict.tce_id);
  if (!(verdict.period_days > 0)) return onStar.find((tce) => tce.period_days === null && Math.abs(tce.epoch_btjd - verdict.epoch_btjd) <= tce.duration_hours / 48);
  const fits = onStar.filter((tce) => tce.period_days > 0).map((tce) => [mismatch(detectionOf(verdict), detectionOf(tce)), tce]);
  return fits.filter(([rank]) => rank !== null).sort(([a], [b]) => a - b)[0]?.[1];
}

function detectionOf({ period_days: period, epoch_btjd: epoch, duration_hours: hours, period_err_days: error, mes, first_sector: first, last_sector: last }) {
  const duration = hours / 24;
  const spanDays = limits.runSpansDays[`${first}-${last}`] ?? limits.sectorDays;
  const implied = (2 * duration) / Math.min(Math.max(mes ?? 0, limits.thresholdMes), 100) / spanDays;
  const sectorDays = spanDays / (first ? last - first + 1 : 1);
  return { period, epoch, duration, sectorDays, drift: Math.max((error ?? 0) / period, implied, limits.minRelativePeriodError) };
}

const periodRatio = (first, second) =>
  [1, 2, 0.5].find((ratio) => Math.abs(first.period - ratio * second.period) <= limits.periodTolerance * first.period);
const fromNearest = (days, period) => days - period * Math.round(days / period);

// Null if the two cannot be one signal, else a rank that is lowest for the likeliest pairing.
function mismatch(first, second) {
  const [coarse, fine] = first.drift > second.drift ? [first, second] : [second, first];
  const ratio = periodRatio(first, second);
  const duration = Math.max(first.duration, second.duration);
  if (!ratio || !periodRatio(coarse, fine)) return null;
  if (Math.abs(1 - (ratio * second.period) / first.period) * Math.min(first.sectorDays, second.sectorDays) > 2 * Math.max(duration, 1 / 24)) return null;
  const period = Math.min(periodRatio(coarse, fine), 1) * fine.period;
  const missDays = Math.abs(fromNearest(coarse.epoch - fine.epoch, period));
  const allowedDays = Math.min(2 * Math.max(duration, 2 / 1440), period / 2) / 4 + 2 * limits.tableRoundingDays;
  const slackDays = limits.timingSigmas * fine.drift * Math.abs(first.epoch - second.epoch);
  return missDays < allowedDays + slackDays ? 2 * (ratio !== 1) + (missDays >= allowedDays) : null;
}
