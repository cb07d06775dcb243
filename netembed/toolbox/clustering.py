"""k-means, Gaussian mixtures and k-medoids behind one function."""

__lazy_modules__ = ["scipy.cluster.vq", "sklearn.cluster", "sklearn.mixture"]

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.vq import kmeans2, vq
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from netembed.toolbox.medoids import k_medoids
from netembed.toolbox.points import as_points

# Up to this many points times groups, SciPy's k-means serves: it imports a second sooner.
TINY = 400


@dataclass(frozen=True, eq=False)
class Partition:
    """Points divided into k groups.

    Attributes:
        labels: (n,) each point's group, from 0.
        probabilities: (n, k) memberships, which are 0 or 1 except in a mixture.
        centres: (k, columns) means or medoids.
        cost: Lower is better: the sum of squared distances (k-means), the sum of distances
            (k-medoids) or the BIC (mixture).
    """

    labels: np.ndarray
    probabilities: np.ndarray
    centres: np.ndarray
    cost: float


def cluster_points(
    points: ArrayLike, k: int, method: str = "kmeans", *, seed: int = 0, **options: Any
) -> Partition:
    """Divide the rows of an array into k groups by "kmeans", "gmm" or "kmedoids".

    `options` go to scikit-learn's `KMeans` or `GaussianMixture`, or to `k_medoids`.
    """
    if method not in METHODS:
        raise ValueError(f"Unknown clustering method {method!r}: use one of {', '.join(METHODS)}.")
    table = as_points(points)
    if not table.shape[1]:
        table = np.zeros((len(table), 1))  # an embedding of dimension 0 is a single point
    distinct = len(np.unique(table, axis=0))
    if not isinstance(k, Integral) or not 1 <= k <= distinct:
        raise ValueError(
            f"Cannot make k={k!r} groups of {distinct} distinct points: "
            f"use a whole number from 1 to {distinct}."
        )
    return METHODS[method](table, k, seed, **options)


def _k_means(points: np.ndarray, k: int, seed: int, n_init: int = 10, **options: Any) -> Partition:
    if len(points) * k <= TINY and not options:
        return _tiny_k_means(points, k, seed, n_init)
    model = KMeans(k, random_state=seed, n_init=n_init, **options).fit(points)
    return Partition(
        model.labels_, np.eye(k)[model.labels_], model.cluster_centers_, model.inertia_
    )


def _tiny_k_means(points: np.ndarray, k: int, seed: int, n_init: int) -> Partition:
    rng = np.random.default_rng(seed)

    def attempt(_: int) -> Partition:
        with warnings.catch_warnings():
            # A start that empties a group costs more, and loses to another.
            warnings.filterwarnings("ignore", "One of the clusters is empty")
            centres = kmeans2(points, k, minit="++", rng=rng)[0]
        labels, distances = vq(points, centres)
        return Partition(labels, np.eye(k)[labels], centres, float(distances @ distances))

    return min(map(attempt, range(n_init)), key=lambda partition: partition.cost)


def _mixture(points: np.ndarray, k: int, seed: int, **options: Any) -> Partition:
    # The floor on the variances follows the data's unit; spectral coordinates can be tiny.
    defaults = {"n_init": 3, "reg_covar": 1e-6 * (points.var(axis=0).mean() or 1.0)}
    model = GaussianMixture(k, random_state=seed, **(defaults | options)).fit(points)
    probabilities = model.predict_proba(points)
    return Partition(probabilities.argmax(axis=1), probabilities, model.means_, model.bic(points))


def _medoids(points: np.ndarray, k: int, seed: int, **options: Any) -> Partition:
    medoids, labels, cost = k_medoids(points, k, seed=seed, **options)
    return Partition(labels, np.eye(k)[labels], points[medoids], cost)


METHODS = {"kmeans": _k_means, "gmm": _mixture, "kmedoids": _medoids}
