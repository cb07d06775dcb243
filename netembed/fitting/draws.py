"""Collecting the chains' draws and aligning them."""

from typing import NamedTuple

import jax
import numpy as np

from netembed.model.decoder import Latent, Params, first_layer, with_first_layer
from netembed.sampler.axes import Relevance
from netembed.sampler.kernel import State
from netembed.toolbox.alignment import common_rotations

from .chains import stack


class Aligned(NamedTuple):
    z: np.ndarray
    offsets: np.ndarray
    params: Params
    importance: np.ndarray
    information: np.ndarray


class Draws:
    """Storage for (chain, draw, ...) arrays, without the padding or the dropped axes."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.latent = Latent(*np.empty((2, 0)))
        self.rest: list[tuple[Params, Relevance]] = []

    def __len__(self) -> int:
        return len(self.rest)

    def add(self, states: list[State], relevance: Relevance, dim: int, capacity: int) -> None:
        if not self.rest:
            shape, widths = (
                (len(states), capacity, self.n),
                (dim, states[0].latent.offsets.shape[1]),
            )
            self.latent = Latent(*(np.empty((*shape, width), np.float32) for width in widths))
        for chain, state in enumerate(states):
            for store, values in zip(self.latent, state.latent, strict=True):
                store[chain, len(self)] = np.asarray(values)[: self.n, : store.shape[-1]]
        self.rest.append((stack([state.params for state in states]), relevance))

    def aligned(self, principal: bool) -> Aligned:
        """Turn every draw to common axes, in order of importance. W¹ turns too, so no q_ij moves."""
        params, relevance = jax.tree.map(lambda leaf: leaf.swapaxes(0, 1), stack(self.rest))
        z, offsets = (np.asarray(store[:, : len(self)]) for store in self.latent)
        dim, rotations = z.shape[-1], common_rotations(z)

        def mean_after_rotation(matrices: np.ndarray) -> np.ndarray:
            kept = matrices[..., :dim, :dim]
            return (rotations.swapaxes(-1, -2) @ kept @ rotations).mean(axis=(0, 1))

        if principal:
            rotations = rotations @ np.linalg.eigh(mean_after_rotation(relevance.information))[1]
        information, squares = (np.diag(mean_after_rotation(m)).clip(0) for m in relevance)
        order = np.argsort(-squares, kind="stable")
        rotations = rotations[..., order]
        for index in np.ndindex(z.shape[:2]):
            z[index] = z[index] @ rotations[index]

        kernel = rotations.swapaxes(-1, -2) @ first_layer(params)["kernel"][..., :dim, :]
        params = with_first_layer(params, kernel=kernel)
        if "units" in params:
            params["units"] = {name: leaf[:, :, : self.n] for name, leaf in params["units"].items()}
        return Aligned(z, offsets, params, np.sqrt(squares[order]), information[order])
