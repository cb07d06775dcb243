"""Plot the published configuration's G_j along a path of the group penalty λ.

Every fit keeps all 20 candidates, so that the penalty alone, and no threshold, removes dimensions.
"""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import netembed as ne
from benchmarks.paper_figures import IMAGES
from benchmarks.protocol import argument_parser, link_auc, load, split
from netembed.graph.generators import planted
from netembed.inference.estimate import mean_probability
from netembed.surfaces.palette import COLOURS, FAINT
from netembed.surfaces.plot.style import prepare

CANDIDATES, PLANTED_DIM = 20, 2
PENALTIES = (0.3, 1.0, 3.0, 6.0, 12.0)
# A dimension counts as zero below this G_j, and is drawn on that line.
ZERO = 1e-4


def follow_path(graph: ne.Graph, penalties: list[float]) -> pd.DataFrame:
    """For each λ, a fresh fit's last G_j in falling order, and its AUC on held-out links."""
    held, rows = split(graph), []
    for penalty in penalties:
        config = ne.Config.published(group_penalty=penalty)
        result = ne.fit(held.train, dim=CANDIDATES, config=config, progress=False)
        # The chain's own axes: aligning the draws would turn a little of G into the zeroed ones.
        importance = np.sort(result.history.importance[-1].astype(float))[::-1]
        auc = link_auc(partial(mean_probability, result), held)
        rows.append((penalty, np.sum(importance > ZERO), auc, importance))
    return pd.DataFrame(rows, columns=["λ", "not zero", "AUC", "G"])


def draw(path: pd.DataFrame, title: str, marked: int, ax: Axes) -> None:
    """A line for each rank of G_j, with the `marked` largest in colour."""
    prepare(ax, "Group penalty λ, in units of √n", "Importance $G_j$")
    for rank, line in enumerate(np.maximum(np.stack(path.G), ZERO).T):
        colour, layer = (COLOURS[0], 3) if rank < marked else (FAINT, 2)
        ax.loglog(path["λ"], line, ".-", color=colour, zorder=layer)
    ax.set_xticks(path["λ"], [f"{penalty:g}" for penalty in path["λ"]])
    ax.minorticks_off()
    ax.set_title(title, fontsize="medium")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--penalties", type=float, nargs="+", default=PENALTIES)
    parser.add_argument("--images", type=Path, default=IMAGES, help="where the picture goes")
    arguments = parser.parse_args()
    known = planted("distance", 250, PLANTED_DIM, 20, spread=0.3).graph
    cases = {
        f"Planted graph of dimension {PLANTED_DIM}": (known, PLANTED_DIM),
        "email-eu-core": (load("email-eu-core", arguments.data)[0], 0),
    }
    figure, axes = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained", sharey=True)
    for ax, (title, (graph, true_dim)) in zip(axes, cases.items(), strict=True):
        path = follow_path(graph, sorted(arguments.penalties))
        leading = path.assign(G=[values[:6].round(3) for values in path.G]).round(3)
        print(f"{title}\n{leading.to_string(index=False)}\n", flush=True)
        draw(path, title, true_dim, ax)
    figure.savefig(arguments.images / "penalty-path.png", dpi=90)


if __name__ == "__main__":
    main()
