"""What a user should know about a fit, in plain words."""

import numpy as np

from netembed.graph.messages import count, some

from .result import Result

# Below this mean degree, even strong structure may leave too little information to be seen.
FEW_EDGES = 3.0


def describe(result: Result, fixed_dim: int | None, ceiling: int, effort: str) -> tuple[str, ...]:
    notes = [*_about_dimension(result, fixed_dim, ceiling), *_about_graph(result)]
    if effort == "quick":
        notes.append(
            "A quick fit stops before the chains settle: its dimension is rough and its "
            "intervals are too narrow."
        )
    if result.config.at("temperature", result.history.step[-1]) != 1:
        notes.append("The temperature is not 1, so the draws' spread is not the uncertainty.")
    return tuple(notes)


def _about_dimension(result: Result, fixed_dim: int | None, ceiling: int) -> list[str]:
    candidates, needed = len(result.information), result.config.min_information
    if fixed_dim is not None:
        weak = int(np.sum(result.information[: result.dim] <= needed))
        said = f"The graph holds little information on {weak} of the {result.dim} dimensions"
        return [f"{said} asked for."] if weak else []
    if result.dim == 0 and result.graph.degree.mean() < FEW_EDGES:
        return [
            f"There are too few edges to tell whether the graph has structure (mean degree "
            f"{result.graph.degree.mean():.1f}), so the dimension is 0. "
            "Pass dim= to embed it anyway."
        ]
    if result.dim == 0:
        return [
            f"No structure was found beyond the nodes' degrees: no dimension reached an "
            f"information of {needed:g}, so the dimension is 0."
        ]
    if result.dim == candidates < result.graph.n_nodes - 1:
        return [
            f"All {candidates} candidate dimensions survived, so the graph may support more: "
            "raise the Config's max_dim."
        ]
    if candidates > ceiling:
        return [f"All {ceiling} first candidates survived, so the ceiling rose to {candidates}."]
    return []


def _about_graph(result: Result) -> list[str]:
    graph, notes = result.graph, []
    if result.isolated:
        notes.append(
            f"{count(len(result.isolated), 'node')} without a link cannot be placed by the graph: "
            f"{some(result.isolated)}."
        )
    if graph.n_components - len(result.isolated) > 1:
        notes.append(
            f"The graph has {graph.n_components:,} components. Distances between them mean little."
        )
    if graph.weighted and result.config.output == "free":
        notes.append("Free output units cannot use weights, so every edge counted the same.")
    return notes
