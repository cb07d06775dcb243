"""What each command does. The library loads on first use, so `info` never imports JAX."""

__lazy_modules__ = ["netembed", "netembed.inference.groups", "pandas"]

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

import netembed as ne
from netembed import Graph, Result
from netembed.graph.messages import count, some
from netembed.inference.groups import Groups

from .flags import given
from .inputs import fit_graph, graph_of, load_graph, load_source, result_of
from .outputs import check_outputs, check_table_output, in_its_folder
from .printing import answer, as_text, printable, progress, show_notes
from .side_files import find_nodes, read_labels
from .wording import in_flags, with_flags

# Links that go to a file are printed only up to this many.
PREVIEW = 10
# From this many nodes and edges together, a fit is worth a checkpoint.
LONG_FIT = 50_000


def info(args: Namespace) -> None:
    source = load_source(args)
    graph = graph_of(source)
    facts = _about_graph(graph) | {"ids": graph.nodes[:5]}
    lines = {"ids": some(graph.nodes), "components": f"{graph.n_components:,}"}
    lines["isolated"] = f"{facts['isolated']:,}"
    if graph.second_mode is not None:
        second = int(graph.second_mode.sum())
        lines["modes"] = f"{graph.n_nodes - second:,} and {second:,} nodes"
    weights = graph.adjacency.data if graph.weighted else []
    for name, values in (("degree", graph.degree), ("weight", weights)):
        if len(values):
            least, median, most = map(float, np.quantile(values, [0, 0.5, 1]))
            facts[name] = {"min": least, "median": median, "max": most}
            lines[name] = f"{least:g} to {most:g}, median {median:g}"
    text = [repr(graph), *(f"  {name + ':':12}{line}" for name, line in lines.items())]
    text += [f"  {'note:':12}{printable(note)}" for note in graph.notes]
    if isinstance(source, ne.Graph):
        answer(args, {"graph": facts}, *text)
    else:
        answer(args, _about_fit(source) | {"graph": facts}, *text, _summary(source))


def fit(args: Namespace) -> None:
    files = [args.output / name for name in ("fit.npz", "embedding.csv", "report.html")]
    check_outputs(args, *files)
    graph = load_graph(args)
    if args.checkpoint is None and graph.n_nodes + graph.n_edges >= LONG_FIT:
        args.checkpoint = args.output / "checkpoint.npz"
    result = fit_graph(graph, args)
    # The fit goes first, since the other two can be made from it again.
    ne.save(result, in_its_folder(files[0]))
    ne.export(result, files[1])
    progress(args, "Finding groups and missing links for the report")
    groups = with_flags(ne.cluster(result))
    ne.report(result, files[2], groups, title=args.dataset or args.file.name)
    if args.json:
        show_notes(result.notes)
    wrote = f"Wrote {files[1]}, {files[0]} and {files[2]}"
    answer(args, _about_fit(result) | {"files": files}, _summary(result), wrote)


def links(args: Namespace) -> None:
    if args.pair and args.surprising:
        raise ValueError("--surprising searches the edges, so it takes no --pair: leave one out.")
    check_table_output(args)
    source = load_source(args)
    pairs = [find_nodes(pair, graph_of(source)) for pair in args.pair or []]
    node = None if args.node is None else find_nodes([args.node], graph_of(source))[0]
    result = result_of(source, args)
    if pairs:
        rows = _scored_pairs(result, pairs, args.level)
    else:
        search = ne.surprising_links if args.surprising else ne.missing_links
        rows = search(result, node, top=args.top, level=args.level)
    facts = {"level": args.level, "links": rows, "notes": _notes(result)}
    shown = rows if args.output is None else rows.head(PREVIEW)
    _answer_with_table(args, facts, rows, as_text(shown) if len(rows) else "There is no such pair.")


def cluster(args: Namespace) -> None:
    check_table_output(args)
    result = result_of(load_source(args), args)
    groups = _groups(result, args)
    facts = {"k": groups.k, "nodes": groups.table(), "notes": [*_notes(result), *groups.notes]}
    _answer_with_table(args, facts, facts["nodes"], as_text(_group_summary(result, groups)))


def export(args: Namespace) -> None:
    from ..export import check_export, format_of

    has_groups = format_of(args.output) != "word2vec"
    if given(args, "k", "method") and not has_groups:
        raise ValueError("word2vec text holds no groups: leave out -k and --method.")
    check_outputs(args, args.output)
    source = load_source(args)
    check_export(source.nodes, args.output)
    result = result_of(source, args)
    ne.export(result, in_its_folder(args.output), _groups(result, args) if has_groups else None)
    answer(args, {"files": [args.output], "notes": _notes(result)}, f"Wrote {args.output}")


def embed(args: Namespace) -> None:
    from ..export import check_export

    settings = dict(args.set)
    if settings and args.method == "netembed":
        raise ValueError("netembed takes no --set: leave it out, or see `netembed fit --help`.")
    for name in {"graph", "method", "dim", "seed"} & set(settings):
        raise ValueError(f"{name} is not a setting of the method: see `netembed embed --help`.")
    check_outputs(args, args.output)
    graph = load_graph(args)
    check_export(graph.nodes, args.output)
    if args.method == "netembed":
        fitted: Any = fit_graph(graph, args)
    else:
        progress(args, f"Embedding {graph!r} by {args.method}")
        fitted = with_flags(ne.embed(graph, args.method, args.dim, args.seed, **settings))
    notes = [note for note in fitted.notes if note not in graph.notes]
    show_notes(notes)
    ne.export(fitted, in_its_folder(args.output), graph=graph)
    facts = {"graph": _about_graph(graph), "method": args.method, "dim": fitted.dim, "notes": notes}
    wrote = f"{count(graph.n_nodes, 'node')} in {count(fitted.dim, 'dimension')} to {args.output}"
    answer(args, facts | {"files": [args.output]}, f"Wrote {wrote}")


def compare(args: Namespace) -> None:
    check_table_output(args)
    graph = load_graph(args)
    labels: Any = ne.datasets.labels(args.dataset) if args.dataset else None
    labels = read_labels(args.labels, graph, args.encoding) if args.labels else labels
    progress(args, f"Running {', '.join(args.methods)} on {graph!r}")
    rows = ne.compare(graph, args.methods, labels, share=args.share, seed=args.seed).reset_index()
    rows["note"] = rows["note"].map(in_flags)
    shown = rows.loc[:, (rows.notna() & (rows.astype(str) != "")).any()]
    _answer_with_table(args, {"graph": _about_graph(graph), "methods": rows}, rows, as_text(shown))


def _summary(result: Result) -> str:
    """The fit's own summary, less the graph's notes, which the user has seen by now."""
    lines = repr(result).split("\n  ")
    return "\n  ".join(line for line in lines if line not in result.graph.notes)


def _notes(result: Result) -> list[str]:
    return [*result.graph.notes, *result.notes]


def _answer_with_table(args: Namespace, facts: dict, rows: pd.DataFrame, text: str) -> None:
    """Print the text, and write the table if the user named a file."""
    if args.output is not None:
        ne.export(rows, in_its_folder(args.output))
        progress(args, f"Wrote {count(len(rows), 'row')} to {args.output}")
        facts["files"] = [args.output]
    answer(args, facts, text)


def _groups(result: Result, args: Namespace) -> Groups:
    groups = with_flags(ne.cluster(result, seed=args.seed, **given(args, "k", "method")))
    show_notes(groups.notes)
    return groups


def _group_summary(result: Result, groups: Groups) -> pd.DataFrame:
    from ..tables import group_table

    summary = group_table(result, groups).reset_index()
    return summary.assign(leaders=[", ".join(map(str, ids)) for ids in summary["leaders"]])


def _scored_pairs(result: Result, pairs: list, level: float) -> pd.DataFrame:
    rows = pd.DataFrame(pairs, columns=["source", "target"], dtype=object)
    low, high = ne.edge_interval(result, pairs, level)
    return rows.assign(probability=ne.edge_probability(result, pairs), low=low, high=high)


def _about_graph(graph: Graph) -> dict[str, Any]:
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "directed": graph.directed,
        "weighted": graph.weighted,
        "two_mode": graph.second_mode is not None,
        "components": graph.n_components,
        "isolated": int(graph.isolated.sum()),
        "notes": graph.notes,
    }


def _about_fit(result: Result) -> dict[str, Any]:
    checks = result.diagnostics
    return {
        "graph": _about_graph(result.graph),
        "dim": result.dim,
        "importance": result.importance,
        "information": result.information,
        "r_hat": checks.r_hat,
        "ess": checks.ess,
        "converged": checks.converged,
        "notes": result.notes,
    }
