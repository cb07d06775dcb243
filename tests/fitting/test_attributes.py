import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import netembed as ne
from netembed.graph.attributes import score_attributes
from netembed.model.prior import fit_attribute_prior

NODES = list("abcdef")
TABLE = pd.DataFrame(
    {"age": [1, 2, None, 4, 5], "town": ["x", "y", "x", None, "y"], "name": list("vwxyz")},
    index=list("abcde"),
)


def test_scores_are_white_and_matched_by_id():
    attributes, notes = score_attributes(TABLE, NODES)
    shuffled, _ = score_attributes(TABLE.iloc[::-1], NODES)
    np.testing.assert_allclose(shuffled.scores, attributes.scores, atol=1e-5)
    known = attributes.scores[:5]
    np.testing.assert_allclose(known.T @ known / 5, np.eye(known.shape[1]), atol=1e-4)
    assert not attributes.scores[5].any()
    assert "'name'" in notes[0] and "1 node" in notes[1]


def test_a_new_node_is_scored_like_an_old_one():
    attributes, _ = score_attributes(TABLE, NODES)
    extended = attributes.with_nodes(["p", "q"], TABLE.loc[["b"]].rename(index={"b": "q"}))
    np.testing.assert_allclose(extended.scores[-1], attributes.scores[1], atol=1e-5)
    assert not extended.scores[-2].any()


def test_wide_sparse_columns_are_reduced_and_keep_their_signal():
    rng = np.random.default_rng(0)
    topic = np.arange(300) % 2
    words = rng.random((300, 500)) < np.where(topic[:, None] == np.arange(500) % 2, 0.1, 0.01)
    frame = pd.DataFrame(words.astype(float)).astype(pd.SparseDtype(float, 0))
    for table in (sp.csr_array(words), frame):
        scores = score_attributes(table, range(300))[0].scores
        assert scores.shape == (300, 64)
        assert np.sum((scores.T @ (2 * topic - 1) / 300) ** 2) > 0.9


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (TABLE.reset_index(drop=True), "index the table by node id"),
        (TABLE.rename(index={"b": "a"}), "'a'"),
        (np.zeros((4, 2)), "a row for each"),
        (np.ones((6, 2)), "No attribute differs"),
        (TABLE.assign(age=np.inf), "infinite"),
    ],
)
def test_bad_tables_are_refused(table, cause):
    with pytest.raises(ValueError, match=cause):
        score_attributes(table, NODES)


def test_the_prior_recovers_a_regression_and_ignores_noise():
    rng, n = np.random.default_rng(1), 4000
    scores = rng.normal(size=(n, 10))
    z = rng.normal(size=(n, 2)) * [0.6, 1] + np.outer(scores[:, 0], [0.8, 0])
    prior = fit_attribute_prior(z, scores)
    error = 4 / n**0.5
    np.testing.assert_allclose(prior["loadings"][0], [0.8, 0], atol=error)
    assert np.abs(prior["loadings"][1:]).sum() < error
    np.testing.assert_allclose(
        np.linalg.inv(prior["precision"]), np.diag([0.36, 1]), atol=2 * error
    )


def test_attributes_place_nodes_without_edges(tmp_path):
    graph = nx.planted_partition_graph(2, 28, 0.25, 0.01, seed=0)
    graph.add_nodes_from(["left", "right"])
    side = pd.Series(
        {node: "L" if node < 28 else "R" for node in range(56)} | {"left": "L", "right": "R"}
    )
    ne.save(ne.fit(graph, attributes=side.rename("side")), tmp_path / "fit.npz")
    result = ne.load(tmp_path / "fit.npz")

    def preference(fit, node):
        chances = ne.edge_probability(fit, [(node, other) for other in range(56)])
        return chances[:28].sum() / chances.sum()

    assert preference(result, "left") > 0.7 > 0.3 > preference(result, "right")
    new = ne.embed_new(
        result, [], nodes=["l", "r"], attributes={"l": {"side": "L"}, "r": {"side": "R"}}
    )
    assert preference(new.result, "l") > 0.7 > 0.3 > preference(new.result, "r")
