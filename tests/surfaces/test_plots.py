import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from scipy.special import expit

import netembed as ne


@pytest.fixture
def ax():
    """Axes that must still render once the test has drawn on them."""
    figure = Figure(dpi=30)
    yield figure.subplots()
    figure.savefig(io.BytesIO())


def drawn(ax, kind):
    return next(item for item in ax.collections if isinstance(item, kind))


def test_the_ellipse_is_the_credible_region(fitted, ax):
    assert ne.plot.embedding(fitted, axes=(2, 0), highlight=["Zig"], level=0.8, ax=ax) is ax
    regions, (row,) = ne.credible_regions(fitted, 0.8, axes=(2, 0)), fitted.graph.rows(["Zig"])
    points = fitted.embedding[:, [2, 0]] + np.random.default_rng(0).normal(size=(400, 62, 2))
    (outline,) = drawn(ax, PolyCollection).get_paths()
    inside = Path(outline.vertices).contains_points(points[:, row])
    assert inside.any() and np.mean(inside == regions.contains(points)[:, row]) > 0.99
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Dimension 3", "Dimension 1")


@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("plot", ["embedding", "network", "dimensions", "paths", "traces"])
def test_low_dimensions(plot, dim, fit_at, ax):
    assert getattr(ne.plot, plot)(fit_at(dim), ax=ax).has_data()


def test_network_colours_nodes_by_id_and_leaves_text_alone(awkward, ax):
    groups = {node: "$a^$" if row < 10 else "_b" for row, node in enumerate(awkward.nodes[:-1])}
    ne.plot.network(awkward, dict(reversed(groups.items())), highlight=["$x^$"], ax=ax)
    colours = drawn(ax, PathCollection).get_facecolors()
    assert np.unique(colours, axis=0, return_counts=True)[1].tolist().count(10) == 1
    assert (colours[:10] == colours[0]).all() and len(np.unique(colours, axis=0)) == 3
    assert len(drawn(ax, LineCollection).get_segments()) == 159
    assert len(ax.get_legend().get_texts()) == 2


@pytest.mark.parametrize("plot", [ne.plot.dimensions, ne.plot.paths])
@pytest.mark.parametrize("measure", ["information", "importance"])
def test_the_threshold_is_the_one_used(plot, measure, fitted, ax):
    plot(fitted, measure, ax=ax)
    wanted = (
        fitted.importance_threshold if measure == "importance" else fitted.config.min_information
    )
    assert ax.lines[-1].get_ydata()[0] == wanted
    if plot is ne.plot.dimensions:
        assert ax.patches[0].get_height() == getattr(fitted, measure)[0]
    else:
        np.testing.assert_allclose(ax.lines[0].get_ydata(), getattr(fitted.history, measure)[:, 0])


def test_traces_hold_the_draws_behind_the_interval(fitted, ax):
    ne.plot.traces(fitted, ("Zig", "Jet"), ax=ax)
    draws = expit([line.get_ydata() for line in ax.lines])
    quartiles = np.ravel(ne.edge_interval(fitted, [("Zig", "Jet")], 0.5))
    assert draws.shape == fitted.draws.shape[:2]
    np.testing.assert_allclose(np.quantile(draws, [0.25, 0.75], method="weibull"), quartiles, 1e-4)


def test_scree_marks_what_was_kept(ax):
    ne.plot.scree([5, -4, 1, 0.5], 2, ax=ax)
    shown = {item.get_label(): item.get_offsets().tolist() for item in ax.collections}
    assert shown == {"kept": [[1, 5]], "kept, negative": [[2, 4]], "dropped": [[3, 1], [4, 0.5]]}


@pytest.mark.parametrize(
    ("predicted", "scale"), [([0.1, 0.5, 0.9], "linear"), ([1e-4, 0.01, 0.5], "log")]
)
def test_reliability_shows_every_bin(predicted, scale, ax):
    table = pd.DataFrame({"predicted": predicted, "observed": [0, 0.02, 0.6], "count": [0, 5, 9]})
    ne.plot.reliability(table, ax=ax)
    assert ax.get_xscale() == scale
    assert sorted(x for item in ax.collections for x, _ in item.get_offsets()) == predicted


def test_comparison_ranks_the_methods(ax):
    table = pd.DataFrame({"auc": [0.7, np.nan, 0.9]}, ["a", "refused", "b"])
    ne.plot.comparison(table, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "a", "refused"]


def test_mistakes_name_their_remedy(fitted, ax):
    for mistake, message in [
        (lambda: ne.plot.embedding(fitted, axes=(0, 3), ax=ax), "below the dimension"),
        (lambda: ne.plot.embedding(fitted, [0, 1], ax=ax), "62 nodes"),
        (lambda: ne.plot.embedding(fitted.graph, ax=ax), "result of fit"),
        (lambda: ne.plot.network([(i, i + 1) for i in range(3000)], ax=ax), "positions="),
        (lambda: ne.plot.scree(fitted, ax=ax), "plot.dimensions"),
        (lambda: ne.plot.reliability(fitted, ax=ax), "evaluation.reliability"),
    ]:
        with pytest.raises(ValueError, match=message):
            mistake()
