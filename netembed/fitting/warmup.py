"""The warm-up's decisions: how many dimensions to keep after each round, and when to end."""

import numpy as np

from netembed.model.config import Config
from netembed.sampler.selection import fewest_dimensions, safe_cut, select_dimension

from .plan import Plan
from .result import History

# The weight of a round's G_j and I_j against those of the rounds before it.
FRESH = 0.5
# The share of the planned warm-up that the chains need in order to settle after a drop.
SETTLING = 0.1
# A dimension may be a trace of the start, which fades slowly beside strong ones. It is in doubt
# if the mean is the second of these times as strong, or the first and it is near the threshold.
DWARFED = (2.5, 20)
# Under this multiple of the threshold is near it.
NEAR = 1.6
# A dimension that is fading is judged by where it will be after so many more rounds.
FORESIGHT = 4
# One that has kept this share of its level, from so many rounds to as many more, is not fading.
HELD, HELD_ROUNDS = 0.97, 5


class Warmup:
    """The dimensions still in play, and the evidence for each candidate."""

    def __init__(self, config: Config, plan: Plan, fixed_dim: int | None) -> None:
        self.config, self.plan, self.fixed_dim = config, plan, fixed_dim
        self.dim = config.max_dim
        self.evidence = np.zeros((2, self.dim))  # G_j and I_j, smoothed over the rounds

    def next_dimension(self, history: list[History], steps: int) -> int:
        """How many to keep after `steps` more."""
        wanted, done = self.fixed_dim, count_steps(history)
        if done > self.plan.most_warmup - SETTLING * self.plan.warmup:
            return self.dim
        if wanted is None and history:
            # The smoothed evidence lags behind a dimension that is gaining.
            latest = history[-1].importance, history[-1].information
            importance, information = np.maximum(self.evidence, latest)[:, : self.dim]
            wanted = select_dimension(importance, information, self.config)
            if self.config.adaptive:
                wanted = max(wanted, safe_cut(information, self.config))
        floor = fewest_dimensions(self.config.max_dim, done + steps, self.plan.warmup, self.dim)
        return min(self.dim, max(self.dim if wanted is None else wanted, floor))

    def after_round(self, history: list[History], keep: int) -> None:
        """A dropped axis keeps the figures that it was dropped for."""
        latest = np.stack([history[-1].importance, history[-1].information])
        fresh = FRESH if len(history) > 1 else 1
        self.evidence[:, :keep] += fresh * (latest - self.evidence)[:, :keep]
        self.dim = keep

    def is_over(self, history: list[History]) -> bool:
        """Whether the planned steps are done, and the dimension has stopped changing."""
        done = count_steps(history)
        if not self.plan.warmup <= done < self.plan.most_warmup:
            return done >= self.plan.warmup
        last_drop = count_steps([row for row in history if row.dim > self.dim])
        return done - last_drop >= SETTLING * self.plan.warmup and self._is_clear(history)

    def _is_clear(self, history: list[History]) -> bool:
        if self.fixed_dim is not None or not self.dim:
            return True
        information, needed = self.evidence[1, : self.dim], self.config.min_information
        dwarfed, far_dwarfed = np.divide(information.mean(), DWARFED)
        doubtful = max(min(dwarfed, NEAR * needed), far_dwarfed)
        recent = history[-1 - FORESIGHT :]
        foreseen = (2 * recent[-1].information - recent[0].information)[: self.dim]
        in_doubt = information.min() <= doubtful or foreseen.min() <= far_dwarfed
        if information.min() <= needed or in_doubt and not _has_held(history, self.dim - 1):
            return False
        return self.next_dimension(history, 0) == self.dim


def _has_held(history: list[History], axis: int) -> bool:
    levels = [row.information[axis] for row in history[-2 * HELD_ROUNDS :]]
    earlier, later = sum(levels[:HELD_ROUNDS]), sum(levels[HELD_ROUNDS:])
    return len(levels) == 2 * HELD_ROUNDS and later >= HELD * earlier


def count_steps(history: list[History]) -> int:
    return int(history[-1].step) if history else 0
