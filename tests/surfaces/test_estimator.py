import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import netembed as ne

LABELS = pd.Series(ne.datasets.labels("dolphins"))
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


def test_cross_validation_over_ids_reuses_a_fit(fitted):
    model = make_pipeline(ne.Embedder(fitted), LogisticRegression())
    # Always naming the larger group would score 0.68.
    assert cross_val_score(model, list(LABELS.index), LABELS, cv=FOLDS).mean() > 0.85


def test_a_clone_gives_what_fit_gives(fitted):
    model = clone(ne.Embedder(dim=3, width=None, options={"effort": "quick"}))
    np.testing.assert_array_equal(model.fit_transform(fitted.graph), fitted.embedding)
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(again.transform(fitted.graph), fitted.embedding)


def test_a_graph_as_x_goes_to_a_clusterer():
    graph = ne.datasets.dolphins()
    model = make_pipeline(ne.Embedder(method="eigenmaps", dim=1), KMeans(2, random_state=0))
    assert adjusted_rand_score(LABELS[graph.nodes], model.fit_predict(graph.adjacency)) > 0.8
    with pytest.raises(ValueError, match="not the graph that was fitted"):
        model.predict(ne.datasets.karate())


def test_grid_search_with_a_table_of_ids_and_named_columns():
    embedder = ne.Embedder(ne.datasets.dolphins(), method="laplacian")
    model = make_pipeline(embedder, StandardScaler(), LogisticRegression()).set_output(
        transform="pandas"
    )
    ids = pd.DataFrame({"id": LABELS.index}, index=np.arange(62) + 100)
    search = GridSearchCV(model, {"embedder__dim": [1, 3]}, cv=FOLDS).fit(ids, LABELS.to_numpy())
    rows = search.best_estimator_[0].transform(ids[:2])
    assert search.best_params_ == {"embedder__dim": 3}
    assert (rows.index.tolist(), rows.columns[-1]) == ([100, 101], "embedder2")


def test_mistakes():
    model = ne.Embedder(ne.datasets.karate(), method="adjacency")
    with pytest.raises(NotFittedError):
        model.transform([0])
    with pytest.raises(ValueError, match="no node 99"):
        model.fit([[0], [99]])
