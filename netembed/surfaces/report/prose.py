"""What a fit found, in sentences."""

import numpy as np

from netembed.fitting.result import Result
from netembed.graph.core import Graph
from netembed.graph.messages import count

# A dimension within this factor of the threshold is a close call.
CLOSE = 1.5


def describe_graph(graph: Graph) -> str:
    kind = "directed" if graph.directed else "undirected"
    weights = "with weights" if graph.weighted else "without weights"
    nodes = count(graph.n_nodes, "node")
    if graph.second_mode is not None:
        second = int(graph.second_mode.sum())
        nodes += f" in two sets, of {graph.n_nodes - second:,} and {second:,},"
    parts = "is connected" if graph.n_components == 1 else f"has {graph.n_components:,} components"
    return (
        f"{nodes} and {count(graph.n_edges, f'{kind} edge')}, {weights}. The graph {parts}. A "
        f"typical node has {count(int(np.median(graph.degree)), 'neighbour')}, and the busiest has "
        f"{graph.degree.max():,}."
        + ("" if graph.attributes is None else " The fit also used the nodes' attributes.")
    )


def describe_dimension(result: Result) -> str:
    kept, dropped = np.split(result.information, [result.dim])
    needed = result.config.min_information
    said = [
        f"The fit kept {result.dim or 'none'} of {count(len(result.information), 'candidate')}."
    ]
    if len(kept):
        said.append(f"The weakest one kept has an information of {kept.min():,.1f}.")
    if np.any(dropped > CLOSE * needed):
        said.append("Some that were dropped pass the threshold, so the graph may support more.")
    elif len(kept) and needed < kept.min() < CLOSE * needed:
        said.append("That is a close call, so another seed may give fewer.")
    return " ".join(said)


def describe_fit(result: Result) -> str:
    checks = result.diagnostics
    scores = checks.log_odds.mean(axis=(0, 1))
    edges, others = scores[checks.linked], scores[~checks.linked]
    if not len(others):
        return "Nearly every pair is linked, so there are no non-edges to tell the edges from."
    share = np.mean(np.sign(edges[:, None] - others) + 1) / 2
    often = f"{share:.1%}" if share < 0.999 else "over 99.9%"
    return (
        f"Given an edge and a pair that is not linked, the fit finds the edge likelier "
        f"{often} of the time, where a coin would give 50%. It has seen these "
        "edges, so it will do less well on new ones."
    )
