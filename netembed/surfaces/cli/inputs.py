"""From the arguments to a graph or a fit."""

__lazy_modules__ = ["netembed", "netembed.fitting.compiler"]

from argparse import Namespace
from pathlib import Path

import netembed as ne
from netembed import Graph, Result
from netembed.fitting.compiler import keep_traces_in

from .flags import NAMES, given
from .outputs import in_its_folder
from .printing import progress, show_notes, shows_bar
from .side_files import read_attributes, read_nodes, read_pairs
from .wording import in_flags, with_flags

FIT_OPTIONS = ("dim", "effort", "attributes", "checkpoint")


def saved_fit(args: Namespace) -> Path | None:
    """The fit.npz that the arguments name, if they name one."""
    if args.file is not None and args.file.is_dir():
        if not (args.file / "fit.npz").exists():
            raise ValueError(f"{args.file} is a folder without a fit.npz: name a graph file.")
        return args.file / "fit.npz"
    return args.file if args.file is not None and args.file.suffix == ".npz" else None


def load_source(args: Namespace) -> Graph | Result:
    """The saved fit, or else the graph."""
    if path := saved_fit(args):
        _refuse(args, NAMES + FIT_OPTIONS * (args.command not in ("fit", "embed")), "a saved fit")
        return ne.load(path)
    if args.dataset:
        _refuse(args, NAMES, "a bundled graph")
        return getattr(ne.datasets, args.dataset)()
    progress(args, f"Reading {args.file}")
    options = given(args, *NAMES)
    pairs = options.pop("unknown") if isinstance(args.unknown, Path) else None
    nodes = options.pop("nodes", None)
    graph = ne.read_graph(args.file, **options)
    if nodes:
        graph = ne.as_graph(graph, nodes=read_nodes(nodes, graph, args.encoding))
    if pairs:
        graph = ne.as_graph(graph, unknown=read_pairs(pairs, graph, args.encoding))
    return with_flags(graph)


def graph_of(source: Graph | Result) -> Graph:
    return source if isinstance(source, ne.Graph) else source.graph


def load_graph(args: Namespace) -> Graph:
    """The graph, with its notes shown before any time is spent on it."""
    graph = graph_of(load_source(args))
    show_notes(graph.notes)
    return graph


def fit_graph(graph: Graph, args: Namespace) -> Result:
    options = given(args, *FIT_OPTIONS)
    if "attributes" in options:
        options["attributes"] = read_attributes(args.attributes, graph, args.encoding, args.decimal)
    resuming = "checkpoint" in options and in_its_folder(args.checkpoint).exists()
    progress(args, f"{'Resuming the fit of' if resuming else 'Fitting'} {graph!r}")
    if args.cache:
        keep_traces_in(args.cache)
    result = ne.fit(graph, args.seed, progress=shows_bar(args), **options)
    show_notes(map(in_flags, result.graph.notes[len(graph.notes) :]))
    return with_flags(result)


def result_of(source: Graph | Result, args: Namespace) -> Result:
    """A new fit of a graph, or a saved one, whose file's notes were shown when it was read."""
    if isinstance(source, ne.Graph):
        show_notes(source.notes)
        source = fit_graph(source, args)
    show_notes(source.notes)
    return source


def _refuse(args: Namespace, names: tuple[str, ...], what: str) -> None:
    # These two also apply to the tables that come with a graph.
    used = ("encoding", "decimal") if given(args, "attributes", "labels") else ()
    for name in given(args, *(name for name in names if name not in used)):
        flag = name.replace("_", "-")
        raise ValueError(f"--{flag} cannot change {what}: leave it out, or name a graph file.")
