// Finding a node and showing its details. Ids reach the page only as text nodes.
"use strict";

const MAX_MATCHES = 8, MAX_LISTED = 40;
let foldedIds = null;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Buttons for the first few of some nodes.
function nodeList(rows, most) {
  const parts = rows.slice(0, most).flatMap((row) => {
    const button = Object.assign(element("button", ids[row]), { className: "node" });
    button.dataset.row = row;
    return [" ", button];
  });
  return [...parts.slice(1), rows.length > most ? ` and ${(rows.length - most).toLocaleString("en")} more` : ""];
}

function neighboursOf(row) {
  const found = new Set();
  edges?.forEach((end, place) => end === row && found.add(edges[place ^ 1]));
  return [...found];
}

function showDetails(row) {
  const { view } = state, facts = [];
  if (data.groupColours.length > 1 && group[row] >= 0) {
    facts.push(["Group", `${group[row]}, with probability ${membership[row].toFixed(2)}`]);
  }
  [xOf(row), yOf(row)].slice(0, data.dim).forEach((place, axis) => {
    const error = view.semiAxes ? ` ± ${reach(row)[axis].toFixed(2)}` : "";
    facts.push([view.titles[axis], place.toFixed(2) + error]);
  });
  facts.push(["Neighbours", degree[row].toLocaleString("en")]);
  const list = facts.flatMap(([name, value]) => [element("dt", name), element("dd", value)]);
  const neighbours = element("p", ...nodeList(state.neighbours, MAX_LISTED));
  byId("details").replaceChildren(element("h3", ids[row]), element("dl", ...list), neighbours);
}

function select(row) {
  Object.assign(state, { selected: row, neighbours: neighboursOf(row) });
  state.zoomed &&= [xOf(row), yOf(row)].every((at, axis) => at >= state.box[axis][0] && at <= state.box[axis][1]);
  showDetails(row);
  return drawMap();
}

// The rows whose ids hold the text, whatever the case and accents. Whole matches come first.
function search(text) {
  const fold = (name) => name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  foldedIds ??= ids.map(fold);
  const wanted = fold(text.trim()), ranks = [[], [], [], []];
  foldedIds.forEach((name, row) => {
    const at = name.indexOf(wanted);
    if (at >= 0) ranks[ids[row] === text ? 0 : name === wanted ? 1 : at === 0 ? 2 : 3].push(row);
  });
  return { rows: ranks.flat(), whole: ranks[0].length + ranks[1].length > 0 };
}

function find(event) {
  const text = byId("search").value;
  if (!text) return byId("matches").replaceChildren();
  const { rows, whole } = search(text);
  byId("matches").replaceChildren(...(rows.length ? nodeList(rows, MAX_MATCHES) : ["No node matches."]));
  if (rows.length && (whole || rows.length === 1 || event.key === "Enter")) select(rows[0]);
}

byId("search").addEventListener("input", find);
byId("search").addEventListener("keydown", (event) => event.key === "Enter" && find(event));
byId("view").addEventListener("change", () => {
  Object.assign(state, { view: views[byId("view").value], zoomed: false });
  select(state.selected);
});
document.addEventListener("click", ({ target }) => {
  if (!target.matches("button.node")) return;
  select(Number(target.dataset.row));
  byId("map").scrollIntoView({ block: "nearest" });
});
select(degree.reduce((best, value, row) => (value > degree[best] ? row : best), 0)).then((map) => {
  map.on("plotly_relayout", followZoom);
  map.on("plotly_click", ({ points }) => select(points[0].customdata));
  document.body.classList.add("ready");
});
