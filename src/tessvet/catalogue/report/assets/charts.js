// A captioned uPlot chart that follows the width of its box.

// Colours have names, which the style sheet defines for light and dark.
const paint = (colour) => getComputedStyle(document.documentElement).getPropertyValue(`--${colour}`).trim();
const AXIS = {
  stroke: () => paint("soft"),
  font: "11px system-ui, sans-serif",
  labelFont: "11px system-ui, sans-serif",
  labelSize: 15,
  gap: 2,
  grid: { stroke: () => paint("grid"), width: 1 },
  ticks: { show: false },
};
const chartsIn = new Map();

const redrawCharts = () => [...chartsIn.values()].flat().forEach(({ chart }) => chart.redraw());

function captioned({ title, keys = [], notes = [], className = "" }, ...content) {
  const legend = keys.filter((item) => item.label).map(({ label, colour }) => make("span", { className: "key", style: `--colour: var(--${colour})` }, label));
  return make("figure", { className: `card ${className}` }, make("figcaption", {}, make("b", {}, title), legend), content, notes.map(soft));
}

// Each trace has `values`, `colour`, `label`, a `style` of dots, line or bars, and perhaps `errors` and a `level`.
// `marks` are ticks along one edge. `gaps` are stretches of x that stand for a longer one, and `trueX` undoes them.
function addChart(parent, { x, traces, xLabel, yLabel, height, marks = [], gaps = [], trueX = (value) => value, scales = {}, onPick, ...caption }) {
  const box = make("div");
  parent.append(captioned({ ...caption, keys: [...traces, ...marks] }, box));
  const reach = traces.flatMap(({ values, errors }) => (errors?.length ? values.flatMap((value, index) => (value === null ? [] : [value - errors[index], value + errors[index]])) : []));
  const range = (_, low, high) => paddedRange(Math.min(low, ...reach), Math.max(high, ...reach));
  const tickLabels = (scale) => (_, ticks) =>
    ticks.map((tick) => (tick === null || (scale?.distr === 3 && !/^[0.]*[13]0*$/.test(rounded(tick))) ? "" : rounded(tick, 6)));
  const labelWidth = (_, labels) => 10 + 6.5 * Math.max(3, ...(labels ?? []).map((label) => label.length));
  const options = {
    width: 300,
    height,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { x: false, y: false, points: { show: false } },
    scales: { x: { time: false, ...scales.x }, y: { range, ...scales.y } },
    axes: [
      { ...AXIS, label: xLabel, size: 20, space: 48, values: (chart, ticks) => tickLabels(scales.x)(chart, ticks.map(trueX)) },
      { ...AXIS, label: yLabel, size: labelWidth, space: 26, values: tickLabels(scales.y) },
    ],
    series: [{}, ...traces.map(seriesOptions)],
    hooks: {
      drawAxes: [(chart) => clipped(chart, () => (gaps.forEach((gap) => drawGap(chart, gap)), traces.forEach((trace) => drawErrors(chart, x, trace))))],
      draw: [(chart) => clipped(chart, () => (traces.forEach((trace) => drawLevel(chart, trace)), marks.forEach((mark) => drawMarks(chart, mark))))],
    },
  };
  const chart = new uPlot(options, [x, ...traces.map((trace) => trace.values)], box);
  if (onPick) chart.over.addEventListener("click", (event) => pickNearest(chart, event, onPick));
  const resizing = new ResizeObserver(() => box.clientWidth && chart.setSize({ width: box.clientWidth, height }));
  resizing.observe(box);
  chartsIn.set(parent, [...(chartsIn.get(parent) ?? []), { chart, resizing }]);
}

function clearCharts(parent) {
  for (const { chart, resizing } of chartsIn.get(parent) ?? []) {
    resizing.disconnect();
    chart.destroy();
  }
  chartsIn.delete(parent);
  parent.replaceChildren();
}

function paddedRange(low, high) {
  const margin = 0.09 * (high - low) || 1;
  return [low - margin, high + margin];
}

function seriesOptions({ style, colour: name, values, size }) {
  const colour = () => paint(name);
  if (style === "line") return { stroke: colour, width: size ?? 1.75, points: { show: false } };
  if (style === "bars") return { fill: colour, width: 0, paths: uPlot.paths.bars({ size: [0.95, 60, 1] }), points: { show: false } };
  const points = { show: true, size: size ?? (values.length > 300 ? 2.5 : 4), width: 0, fill: colour };
  return { stroke: colour, paths: () => null, points };
}

function clipped({ ctx, bbox }, draw) {
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  draw();
  ctx.restore();
}

const xPixel = (chart, value) => chart.valToPos(value, "x", true);
const yPixel = (chart, value) => chart.valToPos(value, "y", true);

function drawGap(chart, [start, end]) {
  chart.ctx.fillStyle = paint("line");
  chart.ctx.fillRect(xPixel(chart, start), chart.bbox.top, xPixel(chart, end) - xPixel(chart, start), chart.bbox.height);
}

function drawErrors(chart, x, { values, errors = [], colour }) {
  Object.assign(chart.ctx, { fillStyle: paint(colour), globalAlpha: 0.4 });
  errors.forEach((error, index) => {
    if (error === null || values[index] === null) return;
    const top = yPixel(chart, values[index] + error);
    chart.ctx.fillRect(xPixel(chart, x[index]) - devicePixelRatio / 2, top, devicePixelRatio, yPixel(chart, values[index] - error) - top);
  });
}

function drawLevel(chart, { level = null, colour }) {
  if (level === null) return;
  chart.ctx.fillStyle = paint(colour);
  chart.ctx.fillRect(chart.bbox.left, yPixel(chart, level) - devicePixelRatio / 2, chart.bbox.width, devicePixelRatio);
}

function drawMarks(chart, { positions, colour, top }) {
  const length = 8 * devicePixelRatio;
  chart.ctx.fillStyle = paint(colour);
  for (const position of positions) {
    chart.ctx.fillRect(xPixel(chart, position) - devicePixelRatio, chart.bbox.top + (top ? 0 : chart.bbox.height - length), 2 * devicePixelRatio, length);
  }
}

function pickNearest(chart, event, onPick) {
  const box = chart.over.getBoundingClientRect();
  let nearest = { distance: 8, index: null };
  chart.data[0].forEach((x, index) => {
    const y = chart.data.slice(1).map((values) => values[index]).find((value) => value !== null);
    const distance = Math.hypot(box.left + chart.valToPos(x, "x") - event.clientX, box.top + chart.valToPos(y, "y") - event.clientY);
    if (distance < nearest.distance) nearest = { distance, index };
  });
  if (nearest.index !== null) onPick(nearest.index);
}
