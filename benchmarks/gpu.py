"""Wall time on a GPU, beside PyTorch Geometric's Node2Vec, which trains for ten times as long.

It needs JAX and PyTorch for CUDA, and torch-geometric with pyg-lib or, before 2.8, torch-cluster.
"""

import itertools
import time

import numpy as np
import scipy.sparse as sp

from netembed.graph.threads import count_cores

from . import protocol
from .isolated import in_new_process, start_server
from .speed import describe_fit, time_fit

# Those of PyTorch Geometric's example.
SETTINGS = {"embedding_dim": 128, "walk_length": 20, "context_size": 10, "walks_per_node": 10}
LEARNING_RATE, LEAST_BATCH = 0.01, 128
# The example's batches would leave a GPU idle on a large graph.
MOST_BATCHES = 160
# Node2Vec is scored at these multiples of netembed's cold time.
MULTIPLES = (1, 2, 5, 10)


def train_node2vec(adjacency: sp.sparray, seconds: list[float]) -> list[tuple[float, np.ndarray]]:
    """The epochs done and the embedding, after each of so many seconds."""
    import torch
    from torch_geometric.nn import Node2Vec

    torch.manual_seed(0)
    n, start = adjacency.shape[0], time.perf_counter()
    arcs = torch.from_numpy(np.stack(adjacency.nonzero())).long()
    model = Node2Vec(arcs, **SETTINGS, num_nodes=n, sparse=True).cuda()
    optimiser = torch.optim.SparseAdam(list(model.parameters()), lr=LEARNING_RATE)
    loader = model.loader(
        batch_size=max(LEAST_BATCH, n // MOST_BATCHES),
        shuffle=True,
        num_workers=max(count_cores() // 2, 1),
        persistent_workers=True,
        multiprocessing_context="fork",
    )
    found: list[tuple[float, np.ndarray]] = []
    for done, walks in enumerate(itertools.chain.from_iterable(itertools.repeat(loader)), 1):
        optimiser.zero_grad()
        model.loss(*(part.cuda() for part in walks)).backward()
        optimiser.step()
        if time.perf_counter() - start >= seconds[len(found)]:
            found.append((done / len(loader), model().detach().cpu().numpy()))
        if len(found) == len(seconds):
            break
    return found


def main() -> None:
    parser = protocol.argument_parser(__doc__)
    parser.add_argument("graphs", nargs="*", default=["blogcatalog", "pubmed", "com-dblp"])
    options = parser.parse_args()
    start_server()
    for name in options.graphs:
        held = protocol.split(protocol.load(name, options.data)[0])
        fit = time_fit(held, "standard", 2)
        print(f"{name}, netembed: {describe_fit(fit, held)}", flush=True)
        seconds = [multiple * fit.seconds[0] for multiple in MULTIPLES]
        found = in_new_process(train_node2vec, held.train.adjacency, seconds)
        for wall, (epochs, embedding) in zip(seconds, found, strict=True):
            score = protocol.peer_auc(embedding, held)
            print(
                f"{name}, Node2Vec: {wall:.1f} s, {epochs:.1f} epochs, AUC {score:.4f}", flush=True
            )


if __name__ == "__main__":
    main()
