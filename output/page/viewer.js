// The surface, its legend and its controls.
const BANDS = [
  [66, 100, 190], [84, 136, 208], [112, 168, 220], [146, 196, 228], [184, 222, 236], [222, 240, 230],
  [254, 240, 170], [254, 208, 125], [251, 160, 90], [240, 105, 65], [213, 52, 42], [165, 0, 38],
];
const MOVES = 0;

function distinctColor(index) {
  const hue = (index * 0.618034) % 1;
  const lightness = 150 + 25 * (index % 3);
  return [0, 1, 2].map((k) => lightness + 75 * Math.cos(2 * Math.PI * (hue - k / 3)));
}

// Each has `values(picture)` at the vertices, or `owners` for the triangles.
function listFields(surface, pictures) {
  if (surface.patches)
    return [
      { name: "Partition", owners: decodeWords(surface.patches) },
      { name: "Colour", owners: decodeWords(surface.colors), listed: true },
    ];
  const layer = (name, index) => ({ name, values: (picture) => picture[index] });
  const length = (picture) => picture[MOVES].map((x, v) => Math.hypot(x, picture[MOVES + 1][v], picture[MOVES + 2][v]));
  const fields = [
    layer("Von Mises stress", 3), { name: "Displacement", values: length, always: true },
    layer("Displacement x", MOVES), layer("Displacement y", MOVES + 1), layer("Displacement z", MOVES + 2),
    layer("Highest principal stress", 4), layer("Lowest principal stress", 5), layer("Plastic strain", 6),
  ];
  return fields.filter((field) => field.always || rangeOf(pictures.map(field.values)).some((end) => end));
}

function drawLegend(field, [low, high]) {
  const swatch = (color, y, height) => svg("rect", { x: 0, y, width: 18, height, fill: `rgb(${color})` });
  const label = (text, y) => svg("text", { x: 24, y: y + 4 }, text);
  const marks = [];
  if (field.listed)
    [...new Set(field.owners)].sort((a, b) => a - b).slice(0, 20)
      .forEach((owner, k) => marks.push(swatch(distinctColor(owner), 10 + 15 * k, 13), label(String(owner), 16 + 15 * k)));
  if (field.values) {
    BANDS.forEach((color, k) => marks.push(swatch(color, 285 - 25 * k, 25)));
    for (let k = 0; k <= BANDS.length; k += 2)
      marks.push(label(format(low + ((high - low) * k) / BANDS.length, 3), 310 - 25 * k));
  }
  byId("legend").replaceChildren(svg("svg", { viewBox: "0 0 100 320" }, ...marks));
}

function colorerOf(field, picture, [low, high], triangles) {
  if (field.owners) {
    const colors = Array.from(field.owners, distinctColor);
    return (t) => colors[t];
  }
  const levels = field.values(picture).map((value) => (high > low ? (BANDS.length * (value - low)) / (high - low) : 0));
  return (t, a, b, c) => {
    const level = a * levels[triangles[3 * t]] + b * levels[triangles[3 * t + 1]] + c * levels[triangles[3 * t + 2]];
    return BANDS[Math.max(0, Math.min(BANDS.length - 1, Math.floor(level)))];
  };
}

// Its rows are the directions to the right, downward and towards the eye. z is up.
function viewAxes({ yaw, pitch }) {
  const [sy, cy, sp, cp] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return [[cy, sy, 0], [sp * sy, -sp * cy, -cp], [cp * sy, -cp * cy, sp]];
}

function drawAxes(context, axes, size, height) {
  context.font = `${size / 3}px sans-serif`;
  context.strokeStyle = context.fillStyle = "#566173";
  ["x", "y", "z"].forEach((name, i) => {
    const at = (share) => [1.5 * size + share * size * axes[0][i], height - 1.5 * size + share * size * axes[1][i]];
    context.stroke(new Path2D(`M${at(0)}L${at(1)}`));
    context.fillText(name, ...at(1.2));
  });
}

function listenToPointer(canvas, view, redraw) {
  let last = null;
  canvas.onpointerdown = (event) => {
    last = event;
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = () => (last = null);
  canvas.onpointermove = (event) => {
    if (!last) return;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (event.shiftKey) view.shift = [view.shift[0] + right, view.shift[1] + down];
    else Object.assign(view, { yaw: view.yaw - 0.01 * right, pitch: view.pitch + 0.01 * down });
    last = event;
    redraw();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const factor = event.deltaY < 0 ? 1.15 : 1 / 1.15;
    Object.assign(view, { zoom: view.zoom * factor, shift: view.shift.map((x) => x * factor) });
    redraw();
  };
  canvas.onkeydown = (event) => {
    const turn = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!turn) return;
    event.preventDefault();
    Object.assign(view, { yaw: view.yaw + 0.1 * turn[0], pitch: view.pitch + 0.1 * turn[1] });
    redraw();
  };
}

function listenToPlay(slider) {
  let timer = 0;
  byId("play").onclick = () => {
    clearInterval(timer);
    timer = timer ? 0 : setInterval(() => {
      slider.value = (slider.valueAsNumber + 1) % (Number(slider.max) + 1);
      slider.oninput();
    }, 120);
    byId("play").textContent = timer ? "Pause" : "Play";
  };
}

function showViewer(surface, steps) {
  const { count } = surface;
  const canvas = byId("canvas"), slider = byId("frame"), scaleInput = byId("scale"), fieldInput = byId("field");
  const triangles = decodeWords(surface.triangles);
  const points = surface.points.map((layer) => decodeLayer(layer, count));
  const pictures = surface.pictures.map(({ layers }) => layers.map((layer) => decodeLayer(layer, count)));
  const fields = listFields(surface, pictures);
  const size = Math.hypot(...surface.points.map(({ low, high }) => high - low));
  const middle = surface.points.map(({ low, high }) => (low + high) / 2);
  const diameter = 2 * rangeOf([points[0].map((_, v) => Math.hypot(...middle.map((x, i) => points[i][v] - x)))])[1];
  const home = { yaw: 0.6, pitch: 0.45, zoom: 1, shift: [0, 0] };
  const view = { ...home };
  const stepOf = (index) => steps[surface.pictures[index]?.step ?? 0];
  const isMode = (index = slider.valueAsNumber) => stepOf(index).analysis === "modal";
  // Frames share one legend and one scale, so that they can be compared. Each mode has its own.
  const compared = () => (isMode() && pictures.length ? [pictures[slider.value]] : pictures.filter((_, k) => !isMode(k)));
  const movesOf = (i) => (pictures.length ? rangeOf(compared().map((picture) => picture[MOVES + i])) : [0, 0]);

  function chooseScale() {
    const share = Math.max(...[0, 1, 2].flatMap(movesOf).map(Math.abs)) / size;
    scaleInput.value = share && (isMode() || share < 0.01) ? Number((0.05 / share).toPrecision(1)) : 1;
  }

  function project(axes, ratio) {
    const scale = scaleInput.valueAsNumber || 0, picture = pictures[slider.value];
    const spans = surface.points.map(({ low, high }, i) => {
      const [least, most] = isMode() ? [0, 0] : movesOf(i);
      return [low + scale * Math.min(0, least), high + scale * Math.max(0, most)];
    });
    const width = Math.hypot(...spans.map(([low, high]) => high - low)) - size + diameter;
    const pixels = (view.zoom * Math.min(canvas.width, canvas.height)) / width;
    const origin = [canvas.width / 2 + ratio * view.shift[0], canvas.height / 2 + ratio * view.shift[1], 0];
    const screen = new Float32Array(3 * count).map((_, k) => origin[k % 3]);
    for (let i = 0; i < 3; i++)
      for (let v = 0; v < count; v++) {
        const offset = points[i][v] + (picture ? scale * picture[MOVES + i][v] : 0) - (spans[i][0] + spans[i][1]) / 2;
        for (let k = 0; k < 3; k++) screen[3 * v + k] += pixels * axes[k][i] * offset;
      }
    return screen;
  }

  let colorAt = null;
  function recolor() {
    const field = fields[fieldInput.selectedIndex];
    const range = field.values ? rangeOf(compared().map(field.values)) : [0, 0];
    const index = slider.valueAsNumber, label = format(surface.pictures[index]?.label ?? 0, 5);
    colorAt = colorerOf(field, pictures[index], range, triangles);
    drawLegend(field, range);
    const mode = index + 1 - surface.pictures.findIndex((_, k) => stepOf(k) === stepOf(index));
    const caption = isMode() ? `Mode ${mode}, frequency ${label}` : `Time ${label}`;
    byId("frame-label").value = stepOf(index).name ? `${stepOf(index).name}: ${caption}` : caption;
    redraw();
  }

  function draw() {
    const ratio = 1.5, axes = viewAxes(view), context = canvas.getContext("2d");
    canvas.width = Math.max(1, ratio * canvas.clientWidth);
    canvas.height = ratio * canvas.clientHeight;
    const image = context.createImageData(canvas.width, canvas.height);
    rasterize(image, project(axes, ratio), triangles, colorAt, byId("edges").checked);
    context.putImageData(image, 0, 0);
    drawAxes(context, axes, 30 * ratio, canvas.height);
  }

  let pending = 0;
  function redraw() {
    pending ||= setTimeout(() => {
      pending = 0;
      draw();
    });
  }

  byId("viewer").hidden = false;
  byId("frame-control").hidden = pictures.length < (isMode(0) ? 1 : 2);
  byId("scale-control").hidden = !pictures.length;
  if (surface.thinned) byId("hint").append(" The surface is thinned for this page; the VTU files have all of it.");
  fieldInput.append(...fields.map(({ name }) => html("option", {}, name)));
  slider.max = Math.max(0, pictures.length - 1);
  slider.value = Math.max(0, pictures.findLastIndex((_, k) => !isMode(k)));
  slider.oninput = () => {
    if (steps.some(({ analysis }) => analysis === "modal")) chooseScale();
    recolor();
  };
  fieldInput.onchange = recolor;
  scaleInput.oninput = byId("edges").onchange = window.onresize = redraw;
  byId("reset").onclick = () => Object.assign(view, home) && redraw();
  listenToPointer(canvas, view, redraw);
  listenToPlay(slider);
  chooseScale();
  recolor();
}
