// The data, the style that all charts share, and the three small charts.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const colours = data.colours;

function layoutWith(xTitle, yTitle, { xaxis, yaxis, ...rest } = {}) {
  const axis = (text) => ({ title: { text, standoff: 8, font: { size: 13 } }, gridcolor: "#eef1f4", zeroline: false });
  return {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colours.ink },
    margin: { l: 60, r: 12, t: 16, b: 54 },
    showlegend: false,
    xaxis: { ...axis(xTitle), ...xaxis },
    yaxis: { ...axis(yTitle), ...yaxis },
    ...rest,
  };
}

function smallChart(id, traces, layout) {
  Plotly.newPlot(id, traces, { dragmode: false, ...layout }, { displayModeBar: false, responsive: true });
}

function drawEvidence() {
  // Information spans orders of magnitude, so its axis is logarithmic.
  const top = Math.max(data.threshold, ...data.information, ...data.paths.flat());
  const yaxis = { type: "log", dtick: 1, range: [-1, Math.log10(top) + 0.15] };
  const level = { xref: "paper", x0: 0, x1: 1, y0: data.threshold, y1: data.threshold };
  const label = { text: "threshold", textposition: "end", yanchor: "top", font: { color: colours.alert } };
  const shapes = [{ type: "line", ...level, label, line: { color: colours.alert, width: 1.5, dash: "dash" } }];
  const colourOf = (kept) => (kept ? colours.series[0] : colours.faint);
  const bars = {
    type: "bar",
    x: data.information.map((_, axis) => axis + 1),
    y: data.information.map((value) => Math.max(value, 0.11)),
    customdata: data.information,
    marker: { color: data.information.map((_, axis) => colourOf(axis < data.dim)) },
    hovertemplate: "Dimension %{x}: %{customdata:.3g}<extra></extra>",
  };
  const xaxis = { tick0: 1, dtick: Math.ceil(data.information.length / 16), tickangle: 0 };
  smallChart("evidence", [bars], layoutWith("Candidate dimension", "Information", { xaxis, yaxis, shapes }));

  const paths = data.paths.map((path, axis) => ({
    x: data.steps,
    y: path.map((value) => value || null),
    mode: "lines",
    line: { color: colourOf(axis < data.dim), width: 1.3 },
    hoverinfo: "skip",
  }));
  smallChart("paths", paths.reverse(), layoutWith("Step of the fit", "Information", { yaxis, shapes }));
}

function drawTrace() {
  const chains = data.trace.map((y, chain) => ({
    y,
    x0: 1,
    mode: "lines",
    line: { color: colours.series[chain % colours.series.length], width: 1.3 },
    hoverinfo: "skip",
  }));
  smallChart("trace", chains, layoutWith("Draw, with a colour for each chain", "Log odds of a typical pair"));
}

drawEvidence();
drawTrace();
