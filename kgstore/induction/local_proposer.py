"""The proposer that needs no chat model: it plans the best whole tree by the odds, and offers it a layer at a time."""

from collections.abc import Callable, Mapping

import numpy as np

from kgstore.induction.arborescence import best_parents
from kgstore.induction.layers import Growth, Proposal
from kgstore.induction.odds import LOCAL, Odds
from kgstore.induction.problem import Pair

LEFTOVER = "leftover"
_LAST_RESORT = -1e3


class LocalProposer:
    """`held` gives the parents that another proposer has promised, which this one plans around.

    With it, edges have the source `leftover`.
    """

    def __init__(self, odds: Odds, held: Callable[[Growth], Mapping[int, int]] | None = None) -> None:
        self._odds, self._held = odds, held
        self._plan: dict[int, int] = {}

    def propose(self, growth: Growth) -> list[Proposal]:
        offers = [] if self._held else self._ready(growth)
        if not offers:
            self._plan = self._best_plan(growth)
            offers = self._ready(growth) or [self._unlock(growth)]
        return [Proposal(child, parent, self._source(child, parent)) for child, parent in offers]

    def _source(self, child: int, parent: int) -> str:
        if self._held and child != parent:
            return LEFTOVER
        return "+".join(self._odds.option(child, parent).sources) or LOCAL

    def _ready(self, growth: Growth) -> list[Pair]:
        self._plan = {child: parent for child, parent in self._plan.items() if child in growth.waiting}
        needs_parent = not growth.problem.open_roots
        return [
            (child, self._nearest(growth, child) if child == parent and needs_parent else parent)
            for child, parent in self._plan.items()
            if child == parent or growth.is_attached(parent)
        ]

    def _best_plan(self, growth: Growth) -> dict[int, int]:
        """Weights are probabilities, so the plan has the most right edges that can be expected."""
        held = self._held(growth) if self._held else {}
        options = {}
        for child in sorted(growth.waiting):
            options[child] = {held[child]: 1.0} if child in held else self._odds.chances(child)
            if child in held or not growth.problem.open_roots:
                options[child][child] = _LAST_RESORT
        for node, tops in growth.hangs_on.items():
            if node not in growth.waiting and (waiting := [top for top in tops if top in growth.waiting]):
                options[node] = {node: _LAST_RESORT, **dict.fromkeys(waiting, 0.0)}
        plan = best_parents(options)
        return {child: plan[child] for child in sorted(growth.waiting) if held.get(child) != plan[child]}

    def _unlock(self, growth: Growth) -> Pair:
        """Terms with several known parents can wait on each other. The likeliest edge that is possible ends that."""
        possible = [
            (-chance, child, parent)
            for child in growth.waiting
            for parent, chance in self._odds.chances(child).items()
            if parent == child or growth.is_attached(parent)
        ]
        _, child, parent = min(possible, key=lambda entry: (entry[0], entry[1] == entry[2], entry))
        return child, parent if parent != child or growth.problem.open_roots else self._nearest(growth, child)

    def _nearest(self, growth: Growth, child: int) -> int:
        """The best attached parent, on the shortlist or not; the child itself if curators ruled out every one."""
        problem, vectors = growth.problem, self._odds.signals.names
        others = [] if problem.only_evidence else np.argsort(-(vectors @ vectors[child]), kind="stable").tolist()
        parents = (node for node in [*self._odds.chances(child), *others] if not problem.bars(child, node))
        return next(filter(growth.is_attached, parents), child)
