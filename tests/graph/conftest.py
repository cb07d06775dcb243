import pytest

import netembed as ne


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, exactly, and read it."""

    def read(content, name="graph.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ne.read_graph(path, **options)

    return read


@pytest.fixture(scope="session")
def edges():
    """A graph as {"a-b": weight}, or {"a>b": weight} if directed."""

    def edges(graph):
        cells = graph.adjacency.tocoo()
        named = zip(cells.row, cells.col, cells.data, strict=True)
        named = [(str(graph.nodes[i]), str(graph.nodes[j]), w) for i, j, w in named]
        if graph.directed:
            return {f"{a}>{b}": w for a, b, w in named}
        assert (graph.adjacency != graph.adjacency.T).nnz == 0
        return {f"{a}-{b}": w for a, b, w in named if a <= b}

    return edges
