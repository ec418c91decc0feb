"""The best tree through a sparse graph, by Tarjan's form of the Chu-Liu-Edmonds algorithm.

networkx has the plain form, which copies the graph for each cycle and so takes quadratic time.
"""

from collections.abc import Mapping
from heapq import heapify, heappop, heappush

from kgstore.induction.problem import Pair


def best_parents(options: Mapping[int, Mapping[int, float]]) -> dict[int, int]:
    """One parent for each child, with no cycle and the highest total weight.

    Each child must list itself, with the weight of its becoming a root. A parent that is no child is a root already.
    """
    heaps = {child: [(-weight, child, parent) for parent, weight in row.items()] for child, row in options.items()}
    for heap in heaps.values():
        heapify(heap)
    offsets = dict.fromkeys(options, 0.0)
    entering: dict[int, Pair] = {}
    cycle_of: dict[int, int] = {}  # contracted cycles get negative numbers
    shortcuts: dict[int, int] = {}
    grounded: set[int] = set()

    def outermost(node: int) -> int:
        while node in shortcuts:
            shortcuts[node] = shortcuts.get(shortcuts[node], shortcuts[node])
            node = shortcuts[node]
        return node

    def contract(members: list[int]) -> int:
        cycle = -len(offsets)
        largest, *others = sorted(members, key=lambda member: -len(heaps[member]))
        heaps[cycle], offsets[cycle] = heaps.pop(largest), offsets[largest]
        for member in others:
            for cost, child, parent in heaps.pop(member):
                heappush(heaps[cycle], (cost + offsets[member] - offsets[cycle], child, parent))
        for member in members:
            cycle_of[member] = shortcuts[member] = cycle
        return cycle

    for start in options:
        path: dict[int, None] = {}
        node = outermost(start)
        while node in heaps and node not in grounded:
            cost, child, parent = heappop(heaps[node])
            if child != parent and outermost(parent) == node:
                continue
            entering[node], offsets[node], path[node] = (child, parent), -cost, None
            if child == parent:
                break
            node = outermost(parent)
            if node in path:
                members = [path.popitem()[0]]
                while members[-1] != node:
                    members.append(path.popitem()[0])
                node = contract(members)
        grounded.update(path)

    chosen, broken = {}, set()
    for node in reversed(entering):  # a cycle comes before its members
        if node not in broken:
            inner, parent = entering[node]
            chosen[inner] = parent
            while inner != node:
                broken.add(inner)
                inner = cycle_of[inner]
    return chosen
