from .graph import datasets as datasets
from .graph.adapters import as_graph as as_graph
from .graph.core import Graph as Graph
from .graph.readers import read_graph as read_graph
