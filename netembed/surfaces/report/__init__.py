"""report.html: a fit on one page that works offline."""

import os
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from netembed.fitting.files import replacing
from netembed.fitting.result import Result
from netembed.graph.messages import count
from netembed.inference.draws import check_result
from netembed.inference.groups import cluster
from netembed.inference.links import missing_links

from ..palette import group_colour
from ..tables import group_table
from .charts import LEVEL, chart_data
from .prose import describe_dimension, describe_fit, describe_graph

LINKS, LISTED_GROUPS = 15, 32


def report(
    result: Result, path: str | os.PathLike[str], groups: Any = None, *, title: str = "Network"
) -> None:
    """Write a page on a fit: a map to zoom and search, the dimension, missing links and checks.

    The page holds the nodes' ids and, for a small graph, its edges. It loads nothing from outside.

    Args:
        result: What `fit` returned.
        path: The HTML file. A failure keeps the old one.
        groups: What `cluster` returned for this fit. By default it is called, and chooses k.
        title: The heading.
    """
    check_result(result, "report")
    if groups is not None and not (hasattr(groups, "table") and groups.nodes == result.nodes):
        raise ValueError("groups= is not a clustering of this fit: pass netembed.cluster(result).")
    with replacing(path) as partial:
        groups = cluster(result) if groups is None else groups
        links = missing_links(result, top=LINKS, level=LEVEL)
        page = _template().stream(
            title=title,
            result=result,
            graph=result.graph,
            checks=result.diagnostics,
            groups=groups,
            group_rows=group_table(result, groups).nlargest(LISTED_GROUPS, "nodes").sort_index(),
            links=links.to_dict("records"),
            level=f"{LEVEL:.0%}",
            about_graph=describe_graph(result.graph),
            about_dimension=describe_dimension(result),
            about_fit=describe_fit(result),
            data=chart_data(result, groups),
            row_of=lambda node: int(result.graph.rows([node])[0]),
            plotly=_asset("plotly", "package_data/plotly.min.js"),
        )
        with partial.open("w", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(page)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {"count": count, "colour": group_colour, "chance": _chance}
    return environment.get_template("page.html", globals={"asset": partial(_asset, __name__)})


def _asset(package: str, name: str) -> Markup:
    return Markup(files(package).joinpath(name).read_text(encoding="utf-8"))


def _chance(probability: float) -> str:
    return f"{probability:.2f}" if probability >= 0.1 else f"{probability:#.2g}"
