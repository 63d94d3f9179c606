// Unpacks what packing.py packed, a column at a time as it is first needed, and builds elements from text.

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("page-data").textContent);
const allRows = Array.from({ length: page.rowCount }, (_, row) => row);
const inFrame = window.self !== window.top;

function remembered(compute) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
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
const rowOfTce = (tceId) => allRows.find((row) => column("tce_id")(row) === tceId);

const plotData = remembered(() => JSON.parse(byId("plot-data").textContent));
const plotIndex = remembered((row) => plotData().rows.indexOf(row));
const plotScalars = remembered((name) => unpack(plotData().scalars[name]));
const plotScalar = (name, row) => plotScalars(name)(plotIndex(row));
const plotColumn = remembered((name) => {
  const packed = plotData().series[name];
  return packed && Object.fromEntries(Object.entries(packed).map(([part, data]) => [part, decode(data)]));
});

function plotSeries(name, row) {
  const index = plotIndex(row);
  if (index < 0 || !plotColumn(name)) return [];
  const { steps, offsets, low, step } = plotColumn(name);
  const missing = 2 ** (8 * steps.BYTES_PER_ELEMENT) - 1;
  const own = steps.subarray(offsets[index], offsets[index + 1]);
  return Array.from(own, (count) => (count === missing ? null : low[index] + count * step[index]));
}

// Strings become text nodes. Nothing in this page is ever parsed as markup.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

const present = (items) => items.flat().filter(Boolean);
const fill = (id, ...children) => byId(id).replaceChildren(...present(children));
const words = (name) => (name ?? "").replaceAll("_", " ");
const tag = (text, kind = "") => make("span", { className: `tag ${kind}` }, text);
const soft = (text) => make("p", { className: "soft small" }, text);
const card = (title, ...children) => make("section", { className: "card" }, make("h3", {}, title), ...children);
const count = (number) => number.toLocaleString("en-US");
const fixed = (value, decimals) => (value === null ? "" : value.toFixed(decimals));

function rounded(value, digits = 3) {
  if (value === null) return "";
  if (Math.abs(value) >= 10 ** digits) return value.toFixed(0);
  return value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential(1) : String(Number(value.toPrecision(digits)));
}

function definitions(pairs) {
  return pairs.filter(([, value]) => value).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
}

function tceLink(tceId, text = tceId) {
  return make("button", { className: "link", title: tceId, onclick: () => openCandidate(rowOfTce(tceId)) }, text);
}
