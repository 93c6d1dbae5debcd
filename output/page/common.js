// Users' text reaches the page only as text nodes.
const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function format(value, digits = 4) {
  if (typeof value !== "number") return value === null ? "–" : String(value);
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  return size && (size < 1e-3 || size >= 1e5) ? rounded.toExponential().replace("e+", "e") : String(rounded);
}
const whole = (value) => value.toLocaleString("en");

const decodeBytes = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));
const decodeWords = (base64) => new Uint16Array(decodeBytes(base64).buffer);
const decodeText = (base64) => new TextDecoder().decode(decodeBytes(base64)).replace(/\0$/, "");

// A layer that is constant has no words.
function decodeLayer({ low, high, words }, count) {
  const values = new Float64Array(count).fill(low);
  decodeWords(words).forEach((word, k) => (values[k] += ((high - low) * word) / 65535));
  return values;
}

function rangeOf(lists) {
  let low = Infinity;
  let high = -Infinity;
  for (const list of lists)
    for (const value of list) {
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  return [low, high];
}
