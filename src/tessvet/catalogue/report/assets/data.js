// Unpacks what packing.py packed, a column at a time as it is first needed.

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("page-data").textContent);
const allRows = Array.from({ length: page.rowCount }, (_, row) => row);
const { summary } = page;
const inFrame = window.self !== window.top;

function remembered(compute) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function decode({ type, base64 }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const types = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float32: Float32Array, float64: Float64Array };
  return new types[type](bytes.buffer);
}

// A function from row number to value, which is null where the column is empty.
function unpack(packed) {
  if (!packed) return () => null;
  const values = decode(packed.values);
  return packed.texts ? (row) => packed.texts[values[row]] : (row) => (Number.isNaN(values[row]) ? null : values[row]);
}

const column = remembered((name) => unpack(page.columns[name]));
const rowView = (row) => new Proxy({}, { get: (_, name) => column(name)(row) });
const rowsByValue = remembered((name) => grouped(allRows, column(name)));
const rowsWith = (name, value) => (value === null ? [] : (rowsByValue(name).get(value) ?? []));

const plotData = remembered(() => JSON.parse(byId("plot-data").textContent));
const plotIndex = remembered((row) => plotData().rows.indexOf(row));
const plotScalars = remembered((name) => unpack(plotData().scalars[name]));
const plotScalar = (name, row) => (plotIndex(row) < 0 ? null : plotScalars(name)(plotIndex(row)));
const plotColumn = remembered((name) => {
  const packed = plotData().series[name];
  return packed && Object.fromEntries(Object.entries(packed).map(([part, data]) => [part, decode(data)]));
});

function plotSeries(name, row) {
  const index = plotIndex(row);
  if (index < 0 || !plotColumn(name)) return [];
  const { steps, offsets, low, step } = plotColumn(name);
  const own = steps.subarray(offsets[index], offsets[index + 1]);
  if (!step) return Array.from(own, (value) => (Number.isNaN(value) ? null : value));
  const missing = 2 ** (8 * steps.BYTES_PER_ELEMENT) - 1;
  return Array.from(own, (count) => (count === missing ? null : low[index] + count * step[index]));
}
