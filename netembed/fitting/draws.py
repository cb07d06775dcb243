"""Collecting the chains' draws and aligning them."""

from typing import Any, NamedTuple

import jax
import numpy as np

from netembed.model.decoder import Latent, Params, first_layer, with_first_layer
from netembed.sampler.axes import Relevance
from netembed.toolbox.alignment import common_rotations


class Aligned(NamedTuple):
    z: np.ndarray
    offsets: np.ndarray
    params: Params
    importance: np.ndarray
    information: np.ndarray


class Stored(NamedTuple):
    """Draws as they came, with leaves that begin with (chain, draw)."""

    latent: Any  # a Latent of NumPy arrays
    params: Params
    relevance: Any  # likewise a Relevance


class Draws:
    """Storage for the draws, in the graph's order and without the padding or the dropped axes."""

    def __init__(self, rows: np.ndarray) -> None:
        """`rows` has the row that a chain keeps each of the graph's nodes in."""
        self.rows, self.count = rows, 0
        self.store: Any = None

    def __len__(self) -> int:
        return self.count

    def add(
        self, latent: Latent, params: Params, relevance: Relevance, dim: int, capacity: int
    ) -> None:
        """Keep one draw of every chain."""
        by_node = latent._replace(z=latent.z[..., :dim]), params.get("units")
        latent, units = jax.tree.map(lambda leaf: leaf.take(self.rows, axis=1), by_node)
        params = params | {"units": units} if units else params
        draw = jax.tree.map(lambda leaf: leaf[:, None], Stored(latent, params, relevance))
        self.extend(draw, capacity)

    def extend(self, draws: Stored, capacity: int) -> None:
        """Append draws, making room for `capacity` of them the first time."""
        if self.store is None:
            self.store = jax.tree.map(
                lambda leaf: np.empty((len(leaf), capacity, *leaf.shape[2:]), leaf.dtype), draws
            )
        end = self.count + draws.latent.z.shape[1]
        for store, values in zip(*map(jax.tree.leaves, (self.store, draws)), strict=True):
            store[:, self.count : end] = values
        self.count = end

    def stored(self) -> Stored:
        return jax.tree.map(lambda leaf: leaf[:, : self.count], self.store)

    def unaligned(self) -> Aligned:
        """The draws on their own axes, which is enough for scoring pairs."""
        (z, offsets), params, _ = self.stored()
        dim = z.shape[-1]
        params = with_first_layer(params, kernel=first_layer(params)["kernel"][..., :dim, :])
        return Aligned(z, offsets, params, np.zeros(dim), np.zeros(dim))

    def aligned(self, principal: bool) -> Aligned:
        """Turn every draw to common axes, in order of importance. W¹ turns too, so q stays."""
        (z, offsets), params, relevance = self.stored()
        dim, rotations = z.shape[-1], common_rotations(z)

        def turned(matrices: np.ndarray) -> np.ndarray:
            return rotations.swapaxes(-1, -2) @ matrices[..., :dim, :dim] @ rotations

        def mean_after_rotation(matrices: np.ndarray) -> np.ndarray:
            return turned(matrices).mean(axis=(0, 1))

        if principal:
            rotations = rotations @ np.linalg.eigh(mean_after_rotation(relevance.information))[1]
        information, squares = (np.diag(mean_after_rotation(m)).clip(0) for m in relevance)
        order = np.argsort(-squares, kind="stable")
        rotations = rotations[..., order]
        for index in np.ndindex(z.shape[:2]):
            z[index] = z[index] @ rotations[index]

        kernel = rotations.swapaxes(-1, -2) @ first_layer(params)["kernel"][..., :dim, :]
        params = with_first_layer(params, kernel=kernel)
        if prior := params.get("prior"):
            prior["loadings"] = prior["loadings"][..., :dim] @ rotations
            prior["precision"] = turned(prior["precision"])
        return Aligned(z, offsets, params, np.sqrt(squares[order]), information[order])
