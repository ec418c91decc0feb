from itertools import product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgstore.induction.arborescence import best_parents


def is_forest(parents):
    return nx.is_directed_acyclic_graph(nx.DiGraph([edge for edge in parents.items() if edge[0] != edge[1]]))


@st.composite
def graphs(draw):
    size = draw(st.integers(1, 6))
    row = st.dictionaries(st.integers(0, size), st.integers(0, 9), max_size=3)
    return {child: draw(row) | {child: draw(st.integers(-20, 2))} for child in range(size)}


@given(graphs())
def test_no_forest_weighs_more(options):
    def weight(parents):
        return sum(options[child][parent] for child, parent in parents.items())

    every_choice = (dict(zip(options, choice, strict=True)) for choice in product(*options.values()))
    chosen = best_parents(options)
    assert chosen.keys() == options.keys()
    assert is_forest(chosen)
    assert weight(chosen) == pytest.approx(max(weight(choice) for choice in every_choice if is_forest(choice)))


def test_cycles_nested_thousands_deep_need_no_recursion():
    size = 5_000
    options = {node: {node: -1e4, node - 1: 0.9, min(node + 1, size - 1): 1.0} for node in range(1, size)}
    options[size - 1][size - 1] = -1e4
    assert best_parents(options) == {node: node - 1 for node in range(1, size)}
