// A captioned uPlot chart that follows the width of its box.

const AXIS = {
  stroke: "#5b6673",
  font: "11px system-ui, sans-serif",
  labelFont: "11px system-ui, sans-serif",
  labelSize: 15,
  gap: 2,
  grid: { stroke: "#edf0f3", width: 1 },
  ticks: { show: false },
};
const chartsIn = new Map();

// Each trace has `values`, `colour`, `label` and a `style` of dots, line or bars. `marks` are ticks along one edge.
function addChart(parent, { title, x, traces, xLabel, yLabel, height, className = "", marks = [], scales = {}, onPick }) {
  const keys = [...traces, ...marks].filter((item) => item.label).map((item) => {
    const key = make("span", { className: "key" }, item.label);
    key.style.setProperty("--colour", item.colour);
    return key;
  });
  const box = make("div");
  parent.append(make("figure", { className: `card ${className}` }, make("figcaption", {}, make("b", {}, title), keys), box));
  const tickLabels = (scale) => (_, ticks) =>
    ticks.map((tick) => (tick === null || (scale?.distr === 3 && !/^[0.]*[13]0*$/.test(rounded(tick))) ? "" : rounded(tick, 6)));
  const labelWidth = (_, labels) => 10 + 6.5 * Math.max(3, ...(labels ?? []).map((label) => label.length));
  const options = {
    width: 300,
    height,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { x: false, y: false, points: { show: false } },
    scales: { x: { time: false, ...scales.x }, y: { range: paddedRange, ...scales.y } },
    axes: [
      { ...AXIS, label: xLabel, size: 20, space: 48, values: tickLabels(scales.x) },
      { ...AXIS, label: yLabel, size: labelWidth, space: 26, values: tickLabels(scales.y) },
    ],
    series: [{}, ...traces.map(seriesOptions)],
    hooks: { draw: [(chart) => marks.forEach((mark) => drawMarks(chart, mark))] },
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

function paddedRange(_, low, high) {
  const margin = 0.09 * (high - low) || 1;
  return [low - margin, high + margin];
}

function seriesOptions({ style, colour, values, size }) {
  if (style === "line") return { stroke: colour, width: size ?? 1.75, points: { show: false } };
  if (style === "bars") return { fill: colour, width: 0, paths: uPlot.paths.bars({ size: [0.95, 60, 1] }), points: { show: false } };
  const points = { show: true, size: size ?? (values.length > 300 ? 2.5 : 4), width: 0, fill: colour };
  return { stroke: colour, paths: () => null, points };
}

function drawMarks(chart, { positions, colour, top }) {
  const { left, width, height } = chart.bbox;
  const length = 8 * devicePixelRatio;
  chart.ctx.fillStyle = colour;
  for (const position of positions) {
    const pixel = chart.valToPos(position, "x", true);
    if (pixel < left || pixel > left + width) continue;
    chart.ctx.fillRect(pixel - devicePixelRatio, chart.bbox.top + (top ? 0 : height - length), 2 * devicePixelRatio, length);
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
