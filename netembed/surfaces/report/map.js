// The map. It draws a sample of the nodes in view, so it is quick at any size and needs no WebGL.
"use strict";

const MAX_POINTS = 4000, MAX_REGIONS = 400, MAX_LINES = 5000, MAX_NAMED = 300;

function unpack(text, Type) {
  if (text === null) return null;
  const letters = atob(text), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Type(bytes.buffer);
}

const ids = data.ids;
const degree = unpack(data.degree, Int32Array);
const group = unpack(data.group, Int32Array);
const membership = unpack(data.membership, Float32Array);
const secondMode = unpack(data.secondMode, Uint8Array);
const edges = unpack(data.edges, Int32Array);
const views = data.views.map((view) => ({
  ...view,
  points: unpack(view.points, Float32Array),
  semiAxes: unpack(view.semiAxes, Float32Array),
}));
const meanDegree = degree.reduce((sum, value) => sum + value, 0) / ids.length;
const state = { view: views[0], box: null, zoomed: false, selected: 0, neighbours: [] };

// One fixed shuffle picks every sample, so a node that is shown stays shown on zooming in.
const shuffled = Int32Array.from(ids.keys());
for (let i = ids.length - 1, seed = 1; i > 0; i--) {
  seed = (seed * 48271) % 2147483647;
  const j = seed % (i + 1);
  [shuffled[i], shuffled[j]] = [shuffled[j], shuffled[i]];
}

const xOf = (row) => state.view.points[2 * row];
const yOf = (row) => state.view.points[2 * row + 1];
const halfAxes = (row) => state.view.semiAxes.subarray(4 * row, 4 * row + 4);
const colourOf = (row) => data.groupColours[group[row]] ?? colours.faint;
// Plotly reads tags, entities and $formulas$ in text, so ids are escaped for it.
const forPlotly = (text) => text.replace(/[&<>$%]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const shortName = (row) => forPlotly(ids[row].length > 24 ? `${ids[row].slice(0, 23)}…` : ids[row]);

// How far the node's region reaches from its centre, along x and along y.
function reach(row) {
  const [a, b, c, d] = halfAxes(row);
  return [Math.hypot(a, b), Math.hypot(c, d)];
}

// The ranges that hold every node, and the selected one's region.
function wholeBox() {
  return [0, 1].map((axis) => {
    const centre = state.view.points[2 * state.selected + axis];
    const radius = state.view.semiAxes ? reach(state.selected)[axis] : 0;
    let low = centre - radius, high = centre + radius;
    for (let i = axis; i < state.view.points.length; i += 2) {
      low = Math.min(low, state.view.points[i]);
      high = Math.max(high, state.view.points[i]);
    }
    const margin = 0.06 * (high - low) || 1;
    return [low - margin, high + margin];
  });
}

function rowsInView() {
  const [[left, right], [bottom, top]] = state.box;
  const only = byId("only").selectedIndex - 1;
  const inBox = (row) => xOf(row) >= left && xOf(row) <= right && yOf(row) >= bottom && yOf(row) <= top;
  return shuffled.filter((row) => (only < 0 || group[row] === only) && inBox(row));
}

function lineTrace(paths, style) {
  const points = paths.flatMap((path) => [...path, [null, null]]);
  return { x: points.map(([x]) => x), y: points.map(([, y]) => y), mode: "lines", hoverinfo: "skip", ...style };
}

function edgeTrace(pairs, color) {
  return lineTrace(pairs.map((pair) => pair.map((row) => [xOf(row), yOf(row)])), { line: { color, width: 0.8 } });
}

function edgesAmong(rows) {
  const shown = new Set(rows), pairs = [];
  for (let i = 0; i < edges.length; i += 2) {
    if (shown.has(edges[i]) && shown.has(edges[i + 1])) pairs.push([edges[i], edges[i + 1]]);
  }
  return pairs;
}

function regionTrace(rows, colour, strong) {
  const outline = (row) => {
    const [a, b, c, d] = halfAxes(row);
    return Array.from({ length: 49 }, (_, step) => {
      const cos = Math.cos((step * Math.PI) / 24), sin = Math.sin((step * Math.PI) / 24);
      return [xOf(row) + a * cos + b * sin, yOf(row) + c * cos + d * sin];
    });
  };
  const line = { color: strong ? colour : `${colour}45`, width: strong ? 1.2 : 1 };
  return lineTrace(rows.map(outline), { line, ...(strong && { fill: "toself", fillcolor: `${colour}0c` }) });
}

// Names for as many nodes as have room, with the best-linked first.
function nameTrace(rows) {
  const [[left, right], [bottom, top]] = state.box, { clientWidth, clientHeight } = byId("map");
  const placed = [];
  for (const row of [...rows].sort((a, b) => (b === state.selected) - (a === state.selected) || degree[b] - degree[a])) {
    const x = ((xOf(row) - left) / (right - left)) * (clientWidth - 80);
    const y = ((yOf(row) - bottom) / (top - bottom)) * (clientHeight - 80);
    const half = 3.4 * Math.min(ids[row].length, 24) + 3;
    const hides = (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 22;
    if (!placed.some(hides)) placed.push({ row, x, y, half });
  }
  const named = placed.map(({ row }) => row);
  return {
    x: named.map(xOf),
    y: named.map(yOf),
    text: named.map(shortName),
    mode: "markers+text",
    marker: { size: named.map((row) => (row === state.selected ? 22 : 12)), opacity: 0 },
    textposition: "top center",
    textfont: { size: 10, color: "#3e4a59", shadow: "0 0 2px #fff, 0 0 2px #fff" },
    hoverinfo: "skip",
  };
}

function nodeTrace(rows) {
  const size = Math.min(Math.max(160 / Math.sqrt(rows.length), 4), 11);
  const marker = {
    size: rows.map((row) => size * Math.min(((degree[row] + 1) / (meanDegree + 1)) ** 0.3, 2.2)),
    color: rows.map(colourOf),
    opacity: 0.9,
    line: { color: "#fff", width: rows.length > 1000 ? 0 : 0.8 },
  };
  if (secondMode) marker.symbol = rows.map((row) => (secondMode[row] ? "square" : "circle"));
  if (byId("colour").value === "spread") {
    const colorbar = { title: { text: "Radius of the region", side: "right" }, thickness: 10, outlinewidth: 0, len: 0.8 };
    const radius = (row) => Math.hypot(halfAxes(row)[0], halfAxes(row)[2]);
    Object.assign(marker, { color: rows.map(radius), colorscale: "Viridis", colorbar });
  }
  return {
    name: "nodes",
    x: rows.map(xOf),
    y: rows.map(yOf),
    customdata: rows,
    mode: "markers",
    marker,
    hovertext: rows.map((row) => forPlotly(ids[row].slice(0, 80))),
    hoverinfo: "text",
  };
}

function ringTrace(row) {
  const marker = { size: 20, symbol: "circle-open", color: colours.ink, line: { width: 2 } };
  return { x: [xOf(row)], y: [yOf(row)], mode: "markers", marker, hoverinfo: "skip" };
}

function drawMap() {
  if (!state.zoomed) state.box = wholeBox();
  const { view, selected, neighbours, box } = state, inView = rowsInView();
  const near = [selected, ...neighbours.slice(0, MAX_REGIONS)];
  const rows = [...new Set([...inView.subarray(0, MAX_POINTS), ...near])];
  const traces = [], remarks = [];
  if (inView.length > MAX_POINTS) {
    remarks.push(`Showing a sample of ${MAX_POINTS.toLocaleString("en")} of the ${inView.length.toLocaleString("en")} nodes in view. Zoom in for the rest; the search finds all.`);
  }
  if (byId("show-edges").checked) {
    const pairs = edgesAmong(rows);
    if (pairs.length > MAX_LINES) remarks.push("Zoom in to see the edges.");
    else traces.push(edgeTrace(pairs, pairs.length > 1000 ? "#aab2bd30" : "#aab2bd80"));
  }
  if (byId("show-regions").checked) {
    if (inView.length > MAX_REGIONS) remarks.push(`Regions are drawn for a sample of ${MAX_REGIONS} nodes.`);
    const some = rows.slice(0, MAX_REGIONS);
    for (const colour of new Set(some.map(colourOf))) {
      traces.push(regionTrace(some.filter((row) => colourOf(row) === colour), colour, false));
    }
  }
  traces.push(edgeTrace(near.slice(1).map((row) => [selected, row]), near.length > 40 ? "#1f293312" : "#1f293360"));
  traces.push(nodeTrace(rows), ringTrace(selected));
  if (view.semiAxes) traces.push(regionTrace([selected], colours.ink, true));
  traces.push(nameTrace(inView.length > MAX_NAMED ? [selected] : inView));
  byId("shown").textContent = remarks.join(" ");

  const ticks = view.ticks && { ticktext: view.ticks.map(([text]) => text), tickvals: view.ticks.map(([, y]) => y) };
  const layout = layoutWith(...view.titles, {
    xaxis: { range: [...box[0]] },
    yaxis: { range: [...box[1]], ...ticks },
    hovermode: "closest",
    hoverlabel: { bgcolor: "#fff", bordercolor: colours.faint, font: { color: colours.ink } },
    margin: { l: 60, r: 16, t: 28, b: 54 },
    dragmode: byId("map").layout?.dragmode ?? "zoom",
  });
  return Plotly.react("map", traces, layout, {
    responsive: true,
    displaylogo: false,
    showTips: false,
    doubleClick: "autosize",
    modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "toImage"]],
  });
}

function followZoom(change) {
  if (!Object.keys(change).some((key) => /^[xy]axis\.(auto)?range/.test(key))) return;
  const { xaxis, yaxis } = byId("map").layout;
  state.zoomed = !xaxis.autorange && !yaxis.autorange;
  state.box = [xaxis.range, yaxis.range];
  drawMap();
}

function setUpControls() {
  views.forEach((view, place) => byId("view").add(new Option(view.name, place)));
  byId("view").hidden = views.length < 2;
  data.groupColours.forEach((_, number) => byId("only").add(new Option(`Group ${number}`, number)));
  byId("only").hidden = data.groupColours.length < 2;
  byId("colour").hidden = byId("show-regions").parentElement.hidden = !views[0].semiAxes;
  byId("show-edges").parentElement.hidden = !edges || !data.dim;
  byId("show-edges").checked = Boolean(edges) && data.dim > 1 && edges.length <= 2 * MAX_LINES;
  byId("show-regions").checked = Boolean(views[0].semiAxes) && data.dim === 1 && ids.length <= MAX_REGIONS;
  for (const id of ["only", "colour", "show-regions", "show-edges"]) byId(id).addEventListener("change", drawMap);
}

setUpControls();
