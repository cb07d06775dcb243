"""The commands, their options and their help."""

import argparse
import ast
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from netembed import __version__

from .flags import add_reading_options

METHODS = (
    *("deepwalk", "node2vec", "line", "dngr", "sdne", "gdl"),
    *("adjacency", "laplacian", "pca", "isomap", "lle", "eigenmaps"),
)
DATASETS = ("karate", "dolphins")
GRAPH_FILE = "an edge list, matrix, GML, GraphML, GEXF, Pajek or Matrix Market file"
SAVED_FIT = "the folder or fit.npz that `netembed fit` wrote, or a graph file to fit first"
EXPORTS = ".csv, word2vec text (.txt, .emb), or .gexf or .graphml for Gephi"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See `{self.prog} --help`.\n")


def build_parser() -> Parser:
    parser = Parser(
        "netembed",
        description="Give each node of a graph a vector, with the number of dimensions that the\n"
        "graph supports and with its uncertainty.",
        epilog=_examples("fit --dataset dolphins -o out/", "info edges.csv", "links out/ --top 20"),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"netembed {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for add_command in (_fit, _info, _links, _cluster, _export, _embed, _compare):
        command = add_command(commands)
        command.add_argument("--json", action="store_true", help="print the answer as JSON")
        command.add_argument("-q", "--quiet", action="store_true", help="show no progress")
        add_reading_options(command)
    return parser


def _fit(commands: Any) -> Parser:
    command = _command(
        commands,
        "fit",
        "embed a graph, and write embedding.csv, fit.npz and report.html",
        GRAPH_FILE,
        "--dataset dolphins -o out/",
        "edges.csv -o out/",
        "calls.tsv --source caller --target callee --weight minutes --directed",
    )
    _output(command, "FOLDER", "the folder to write to (default: out)", default=Path("out"))
    _fit_options(command)
    return command


def _info(commands: Any) -> Parser:
    summary = "show what is read from a file, before any fitting"
    return _command(commands, "info", summary, GRAPH_FILE, "edges.csv", "ratings.csv --two-mode")


def _links(commands: Any) -> Parser:
    command = _command(
        commands,
        "links",
        "list the likeliest missing links, with intervals",
        SAVED_FIT,
        "out/ --top 100 -o links.csv",
        "out/ --node TP53",
        "out/ --pair TP53 MDM2 --pair TP53 ATM",
    )
    which = command.add_mutually_exclusive_group()
    which.add_argument("--node", metavar="ID", help="only the links of this node")
    which.add_argument(
        "--pair", nargs=2, action="append", metavar="ID", help="score this pair; may be repeated"
    )
    command.add_argument(
        "--surprising", action="store_true", help="list the least likely existing links instead"
    )
    command.add_argument(
        "--top", type=_count, default=10, metavar="N", help="how many to list (default: 10)"
    )
    command.add_argument(
        "--level", type=_share, default=0.9, metavar="P", help="of the intervals (default: 0.9)"
    )
    _output(command, "FILE", "write the table as .csv")
    _fit_options(command)
    return command


def _cluster(commands: Any) -> Parser:
    summary = "divide the nodes into groups, with membership probabilities"
    command = _command(commands, "cluster", summary, SAVED_FIT, "out/", "out/ -k 4 -o groups.csv")
    _group_options(command)
    _output(command, "FILE", "write each node's group as .csv")
    _fit_options(command)
    return command


def _export(commands: Any) -> Parser:
    summary = "write a fit and its groups for Gephi, gensim or a spreadsheet"
    command = _command(
        commands, "export", summary, SAVED_FIT, "out/ -o graph.gexf", "out/ -o vectors.txt"
    )
    _output(command, "FILE", EXPORTS, required=True)
    _group_options(command)
    _fit_options(command)
    return command


def _embed(commands: Any) -> Parser:
    command = _command(
        commands,
        "embed",
        "embed a graph by node2vec, a spectral method or another rival",
        GRAPH_FILE,
        "edges.csv --method laplacian -o vectors.csv",
        "edges.csv --method node2vec --dim 64 --set p=0.5 --set q=2 -o vectors.txt",
    )
    _output(command, "FILE", f"{EXPORTS} (default: embedding.csv)", default=Path("embedding.csv"))
    command.add_argument(
        "--method",
        choices=(*METHODS, "netembed"),
        default="node2vec",
        metavar="NAME",
        help=f"{', '.join(METHODS)}, or netembed for the mean of a fit (default: node2vec)",
    )
    command.add_argument(
        "--dim", type=_count, metavar="N", help="the number of dimensions (default: the method's)"
    )
    command.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of the method's own settings; may be repeated",
    )
    _seed(command)
    return command


def _compare(commands: Any) -> Parser:
    command = _command(
        commands,
        "compare",
        "score several methods on held-out edges, and on labels if there are any",
        GRAPH_FILE,
        "--dataset dolphins",
        "edges.csv --methods netembed deepwalk adjacency --labels classes.csv",
    )
    command.add_argument(
        "--methods",
        nargs="+",
        choices=("netembed", *METHODS),
        default=["netembed", "node2vec", "laplacian"],
        metavar="NAME",
        help="netembed and those of `netembed embed` (default: netembed node2vec laplacian)",
    )
    command.add_argument(
        "--labels", type=Path, metavar="FILE", help="a table of an id and a class in each row"
    )
    command.add_argument(
        "--share", type=_share, default=0.1, metavar="P", help="of edges held out (default: 0.1)"
    )
    _output(command, "FILE", "write the table as .csv")
    _seed(command)
    return command


def _command(commands: Any, name: str, summary: str, file_help: str, *examples: str) -> Parser:
    command = commands.add_parser(
        name,
        help=summary,
        usage="%(prog)s (FILE | --dataset NAME) [options]",
        prog=f"netembed {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=_examples(*(f"{name} {example}" for example in examples)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    source = command.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", type=Path, metavar="FILE", help=file_help)
    source.add_argument(
        "--dataset", choices=DATASETS, metavar="NAME", help="a bundled graph: karate or dolphins"
    )
    return command


def _output(command: Parser, kind: str, help: str, **keywords: Any) -> None:
    command.add_argument("-o", "--output", type=Path, metavar=kind, help=help, **keywords)
    command.add_argument("-f", "--force", action="store_true", help="overwrite existing output")


def _fit_options(command: Parser) -> None:
    group = command.add_argument_group("fitting")
    group.add_argument(
        "--dim", type=int, metavar="N", help="fix the number of dimensions (default: chosen)"
    )
    group.add_argument(
        "--effort",
        choices=("quick", "standard", "thorough"),
        help="how long the chains run (default: standard)",
    )
    group.add_argument(
        "--attributes", type=Path, metavar="FILE", help="a table of what is known about each node"
    )
    group.add_argument(
        "--checkpoint", type=Path, metavar="FILE", help="keep the work here, to resume if stopped"
    )
    _seed(group)


def _group_options(command: Parser) -> None:
    command.add_argument("-k", type=_count, help="the number of groups (default: chosen)")
    command.add_argument(
        "--method", choices=("kmeans", "gmm", "kmedoids"), help="how to form the groups"
    )


def _seed(group: Any) -> None:
    group.add_argument(
        "--seed", type=int, default=0, metavar="N", help="repeats a run exactly (default: 0)"
    )


def _examples(*lines: str) -> str:
    return "examples:\n" + textwrap.indent("\n".join(lines), "  netembed ")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number between 0 and 1")
    return float(text)


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE, as in q=2")
    with suppress(ValueError, SyntaxError):
        return name.replace("-", "_"), ast.literal_eval(value)
    return name.replace("-", "_"), {"true": True, "false": False}.get(value, value)
