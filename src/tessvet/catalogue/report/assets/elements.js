// Builds elements, and puts numbers into text. Strings become text nodes: nothing here is ever parsed as markup.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

const present = (items) => items.flat(3).filter(Boolean);
const fill = (id, ...children) => byId(id).replaceChildren(...present(children));
const words = (name) => (name ?? "").replaceAll("_", " ");
const tag = (text, kind = "") => make("span", { className: `tag ${kind}` }, text);
const soft = (text) => make("p", { className: "soft small" }, text);
const card = (title, ...children) => make("section", { className: "card" }, make("h3", {}, title), ...children);
const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const separated = (items, separator) => items.flatMap((item, index) => [index > 0 && separator, item]);
const fixed = (value, decimals) => (value === null ? "" : value.toFixed(decimals));

function rounded(value, digits = 3) {
  if (value === null) return "";
  if (Math.abs(value) >= 10 ** digits) return value.toFixed(0);
  return value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential(1) : String(Number(value.toPrecision(digits)));
}

function definitions(pairs) {
  return pairs.filter(([, value]) => value).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
}
