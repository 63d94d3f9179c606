// A candidate's plots, as panels.py describes them. figure.py draws the same for print.

const { drawing } = page;

// A note of panels.py with its values, or "" if one of them is empty.
function filledIn(template, values) {
  const fields = [...template.matchAll(/\{(\w+)/g)].map(([, name]) => values[name]);
  return fields.includes(null) ? "" : template.replace(/\{(\w+)(?::\.(\d)f)?\}/g, (_, name, decimals) =>
    (decimals ? values[name].toFixed(decimals) : (drawing.sourceWords[values[name]] ?? words(values[name]))));
}

const plotValues = (row) => new Proxy({}, { get: (_, name) => (name.startsWith("plot_") ? plotScalar(name, row) : column(name)(row)) });

function showPanels(row) {
  // The plots are most of the file. They come last in it, so that the list can be used while they are read.
  if (document.readyState === "loading") return document.addEventListener("DOMContentLoaded", () => openRow() === row && showPanels(row));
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
  addPanels(parent, page.panels.filter((panel) => panel.x !== "bin"), row);
  parent.append(make("div", { id: "pixels", className: "wide" }));
  showPixels(row);
  addPanels(parent, page.panels.filter((panel) => panel.x === "bin"), row);
}

function addPanels(parent, panels, row) {
  for (const panel of panels) {
    const traces = (panel.split ? singleTransits(panel, row) : panelTraces(panel, row)).filter((trace) => trace.values.some((value) => value !== null));
    if (!traces.length) continue;
    const x = panelX(panel, traces[0].values.length, row);
    const order = [...x.keys()].sort((a, b) => x[a] - x[b]);
    const reordered = (values) => (values?.length ? order.map((index) => values[index]) : []);
    const axis = panel.x === "time" ? brokenAxis(plotSeries("plot_time_btjd", row)) : { place: (value) => value };
    const marks = panel.marks ? timeMarks(row, x) : [];
    addChart(parent, {
      title: panel.title,
      notes: present(panel.notes.map((note) => filledIn(note, plotValues(row)))),
      x: reordered(x).map(axis.place),
      traces: traces.map((trace) => ({ ...trace, values: reordered(trace.values), errors: reordered(trace.errors) })),
      xLabel: axis.gaps?.length ? drawing.brokenAxisLabel : drawing.xLabels[panel.x],
      yLabel: panel.y_label,
      height: { time: 160, bin: 120 }[panel.x] ?? 180,
      className: { time: "wide", bin: "view" }[panel.x],
      marks: marks.map((mark) => ({ ...mark, positions: present(mark.positions.filter((time) => x[0] <= time && time <= x.at(-1)).map(axis.place)) })).filter((mark) => mark.positions.length),
      scales: { x: { range: (_, low, high) => [low - (high - low) / 100, high + (high - low) / 100] } },
      gaps: axis.gaps,
      trueX: axis.trueTime,
    });
  }
}

function panelTraces(panel, row) {
  return panel.traces.map(({ column: name, label, colour, line, errors, depth }) => ({
    label, colour, style: line ? "line" : "dots", size: panel.x === "bin" ? 1 : null,
    values: plotSeries(name, row), errors: plotSeries(errors, row), level: plotScalar(depth, row) && -plotScalar(depth, row),
  }));
}

// One above another, so that each can be seen.
function singleTransits(panel, row) {
  const times = plotSeries("plot_transits_btjd", row);
  const values = plotSeries(panel.traces[0].column, row);
  const length = values.length / times.length;
  const seen = values.filter((value) => value !== null);
  const spacing = Math.max(...seen) - Math.min(...seen);
  return times.map((time, index) => ({
    label: time.toFixed(1), colour: drawing.colourCycle[index], size: 3,
    values: values.slice(index * length, (index + 1) * length).map((value) => (value === null ? null : value - index * spacing)),
  }));
}

function panelX(panel, length, row) {
  if (panel.x === "time") return plotSeries(panel.times, row);
  const centres = Array.from({ length }, (_, bin) => (2 * bin + 1) / length - 1);
  if (panel.x === "bin") return [...centres.keys()];
  if (panel.x === "phase") return centres.map((centre) => centre / 2 + (centre / 2 < drawing.firstPhase ? 1 : 0));
  return centres.map((centre) => centre * plotScalar("plot_half_width_hours", row));
}

// As time_axis.py: long gaps are closed up by whole steps, so that ticks stay round. Within a gap both ways give null.
function brokenAxis(times) {
  const pieces = [{ start: -Infinity, end: Infinity, shift: 0 }];
  times.forEach((time, index) => {
    const gap = time - times[index - 1];
    if (!(gap > drawing.longGapDays)) return;
    const last = Object.assign(pieces.at(-1), { end: times[index - 1] + drawing.gapMarginDays });
    const closed = Math.floor((gap - 3 * drawing.gapMarginDays) / drawing.gapStepDays) * drawing.gapStepDays;
    pieces.push({ start: time - drawing.gapMarginDays, end: Infinity, shift: last.shift + closed });
  });
  const moved = (value, piece, sign) => (piece ? value + sign * piece.shift : null);
  return {
    place: (time) => moved(time, pieces.find(({ start, end }) => start <= time && time <= end), -1),
    trueTime: (x) => moved(x, pieces.find(({ start, end, shift }) => start <= x + shift && x + shift <= end), 1),
    gaps: pieces.slice(1).map((piece, index) => [pieces[index].end - pieces[index].shift, piece.start - piece.shift]),
  };
}

function timeMarks(row, times) {
  const tce = rowView(row);
  const transits = ({ period_days: period, epoch_btjd: epoch }) =>
    (period === null ? [epoch] : [...new Set(times.map((time) => epoch + period * Math.round((time - epoch) / period)))]);
  const siblings = rowsWith("tic_id", tce.tic_id).map(rowView).filter((other) => other.epoch_btjd !== null && other.tce_id !== tce.tce_id
    && drawing.sameSearch.every((name) => other[name] === tce[name])).sort((a, b) => a.tce_number - b.tce_number);
  return [
    { label: "transits", colour: "orange", positions: transits(tce) },
    ...siblings.map((other, index) => ({
      label: `TCE ${other.tce_number}, ${periodText(other)}`, top: true, positions: transits(other),
      colour: drawing.siblingColours[index % drawing.siblingColours.length],
    })),
    { label: "momentum dumps", colour: "grey", positions: plotSeries("plot_dumps_btjd", row), top: true },
  ];
}
