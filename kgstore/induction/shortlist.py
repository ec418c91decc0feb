"""Each term's few plausible parents, and the features of those pairs. No table of all pairs is ever held."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kgstore.induction.networks import Networks
from kgstore.induction.problem import Problem, grouped
from kgstore.induction.ranking_filter import Floats, ensemble_scores, ranks
from kgstore.induction.signals import Signals, spread
from kgstore.induction.wordforms import WordForms
from kgstore.progress import Progress, silent

Nodes = NDArray[np.intp]

_CELLS_PER_BLOCK = 1_000_000
_LEAST_BLOCK = 64
_LONG_VIEW = 8_192
_RUN = 128
_REFERENCE_NODES = 1_000
_NEIGHBOURS = 8
_PER_VIEW = 6
_BLENDED = 20
_FILTER_VIEWS = 3


@dataclass(frozen=True)
class Shortlist:
    """Pairs, grouped by child in the order of the pool. Each group starts with the child paired with itself."""

    children: Nodes
    parents: Nodes
    starts: Nodes
    features: Floats
    verdicts: Floats
    """The filter's score and rank of each pair; zeros when it did not run."""
    neighbours: Nodes
    """For each node of the pool, the nodes with the closest names."""

    def by_child(self, reduction: np.ufunc, values: Floats) -> Floats:
        """For each pair, the reduction of the values of all its child's pairs."""
        return np.repeat(reduction.reduceat(values, self.starts), np.diff(self.starts, append=len(values)))


def shortlist(problem: Problem, signals: Signals, networks: Networks, progress: Progress = silent) -> Shortlist:
    maker = _Maker(problem, signals, networks)
    rows = []
    size = max(_LEAST_BLOCK, _CELLS_PER_BLOCK // len(problem.ids))
    for start in range(0, len(problem.pool), size):
        progress("Shortlisting parents", start, len(problem.pool))
        rows += maker.block(problem.pool[start : start + size])
    progress("Shortlisting parents", len(problem.pool), len(problem.pool))
    parents, features, verdicts, neighbours = zip(*rows, strict=True)
    counts = np.array([len(row) for row in parents])
    return Shortlist(
        np.repeat(problem.pool, counts),
        np.concatenate(parents),
        counts.cumsum() - counts,
        np.concatenate(features),
        np.concatenate(verdicts),
        np.stack(neighbours),
    )


def _best(scores: Floats, count: int) -> Nodes:
    if len(scores) < _LONG_VIEW:
        return np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    # The best lie in the runs with the highest peaks, and finding peaks is several times as fast as partitioning.
    starts = np.arange(0, len(scores), _RUN)
    runs = starts[np.argpartition(-np.maximum.reduceat(scores, starts), count)[:count]]
    nodes: Nodes = (runs[:, None] + np.arange(_RUN)).ravel()
    nodes = nodes[nodes < len(scores)]
    return nodes[_best(scores[nodes], count)]


def _standardised(values: Floats) -> Floats:
    standardised: Floats = (values - values.mean()) / (values.std() + 1e-3)
    return standardised


class _Maker:
    """A *view* is one model's score for every node as the parent of one child."""

    def __init__(self, problem: Problem, signals: Signals, networks: Networks) -> None:
        self._problem, self._signals = problem, signals
        self._forms = WordForms(problem.names)
        self._as_child = networks.apply("as_child", signals.names)
        self._as_parent = networks.apply("as_parent", signals.names)
        self._rejected = grouped(problem.rejected)
        self._supported = grouped(pair for pair, found in problem.evidence.items() if any(e.score >= 0 for e in found))
        self._name_numbers = np.unique([name.casefold() for name in problem.names], return_inverse=True)[1]
        self._is_root = np.zeros(len(problem.ids), bool)
        self._is_root[problem.roots] = True
        self._is_live = ~np.isin(np.arange(len(problem.ids)), list(problem.deprecated))
        self._nodes, appeal = self._node_features()
        self._popular = _best(appeal, _PER_VIEW)

    def _node_features(self) -> tuple[Floats, Floats]:
        """Features of each node, and its appeal: the share of other terms that would take it as their parent."""
        vectors, size = self._signals.names, len(self._problem.ids)
        sample = spread(size, min(_REFERENCE_NODES, max(50, 10_000_000 // size)))
        kinds = self._as_child[sample] @ self._as_parent.T
        usual_as_parent = kinds.mean(0)
        kinds[np.arange(len(sample)), sample] = -1e4
        shares = np.exp(kinds - kinds.max(1, keepdims=True))
        appeal = (shares / shares.sum(1, keepdims=True)).mean(0)
        centrality = vectors @ vectors.mean(0)
        usual_as_child = self._as_child @ self._as_parent.mean(0)
        usual_logit = self._signals.filter.usual_logits.mean(0) if self._signals.filter else np.zeros(size, np.float32)
        columns = [
            centrality,
            _standardised(centrality),
            _standardised(usual_as_parent),
            usual_as_parent - usual_as_child,
            np.log(appeal * size + 1e-2),
            np.log(appeal / appeal.max() + 1e-3),
            _standardised(usual_logit),
            self._is_root,
            np.log(np.clip(self._signals.token_counts, 1, 12)),
            np.minimum(self._signals.token_counts / np.array([len(name.split()) for name in self._problem.names]), 4),
        ]
        spelling = np.array([self._forms.of_name(node) for node in range(size)])
        return np.column_stack([*columns, spelling]).astype(np.float32), appeal

    def block(self, children: list[int]) -> list[tuple[Nodes, Floats, Floats, Nodes]]:
        vectors, ranking = self._signals.names, self._signals.filter
        similar = vectors[children] @ vectors.T
        kind_of = self._as_child[children] @ self._as_parent.T
        logits = ranking.logits(children) if ranking else None
        rows = []
        for row, child in enumerate(children):
            views = [similar[row], kind_of[row]]
            if ranking and logits is not None:
                surprise = (logits[row] - ranking.usual_logits).mean(0)
                views += [np.log(ensemble_scores(logits[row], child)), logits[row].mean(0), surprise]
            for view in views:
                view[child] = view.min()
            rows.append(self._row(child, views, None if logits is None else logits[row]))
        return rows

    def _row(self, child: int, views: list[Floats], logits: Floats | None) -> tuple[Nodes, Floats, Floats, Nodes]:
        neighbours = _best(views[0], min(_NEIGHBOURS, len(views[0]) - 1))
        mentioned = self._forms.mentioned(self._problem.definitions.get(child, "")[:300])
        parents = self._choose(child, views, neighbours, mentioned)
        verdicts = np.zeros((len(parents), 2), np.float32)
        if self._signals.filter:
            verdicts[:] = np.column_stack([np.exp(views[2][parents]), ranks(views[2], parents)])
        pair = np.column_stack(
            [self._pair_features(child, parents, views, mentioned), self._probabilities(child, parents, logits)]
        )
        pair[0] = 0
        setting = [
            np.log(min(len(self._problem.ids), 500)),
            np.log1p(min(len(self._problem.roots), 10)),
            self._problem.open_roots,
            self._signals.filter is not None,
            child in self._signals.definitions,
            views[0].max(),
            *self._nodes[child],
        ]
        columns = [parents == child, pair, self._nodes[parents], np.tile(setting, (len(parents), 1))]
        return parents, np.column_stack(columns).astype(np.float32), verdicts, neighbours

    def _choose(self, child: int, views: list[Floats], neighbours: Nodes, mentioned: dict[int, int]) -> Nodes:
        problem = self._problem
        allowed = self._is_live & (self._name_numbers != self._name_numbers[child])
        allowed[[*problem.below(child), *self._rejected.get(child, ())]] = False
        picks = set(self._supported.get(child, ()))
        if not problem.only_evidence:
            for view in views:
                picks.update(_best(np.where(allowed, view, -np.inf), _PER_VIEW).tolist())
            blend = sum(map(_standardised, views[1:]), 1.5 * _standardised(views[0]))
            picks.update(_best(np.where(allowed, blend, -np.inf), _BLENDED).tolist())
            picks.update(_best(np.where(allowed & self._is_root, views[1], -np.inf), 3).tolist())
            picks.update(self._popular.tolist(), self._forms.endings(child)[:_PER_VIEW], list(mentioned)[:_PER_VIEW])
            picks.update(list(self._forms.mentioned(problem.names[child]))[:_PER_VIEW])
            picks.update(parent for near in neighbours.tolist() for parent in problem.known.get(near, ())[:3])
        chosen = {pick for pick in picks if allowed[pick]}.union(problem.known.get(child, ())) - {child}
        return np.array([child, *sorted(chosen)])

    def _probabilities(self, child: int, parents: Nodes, logits: Floats | None) -> Floats:
        """Ranks hide whether the masked model knows the term at all; its probabilities show it."""
        if logits is None:
            return np.zeros((len(parents), 4), np.float32)
        chances = np.exp(logits[:, parents] - self._signals.normalisers[child][:, None])
        mean, best = chances.mean(0), chances.mean(0)[1:].max(initial=0)
        return np.column_stack([np.log1p(mean * 1e4), np.sqrt(mean), np.sqrt(chances.max(0)), mean / (best + 1e-3)])

    def _pair_features(self, child: int, parents: Nodes, views: list[Floats], mentioned: dict[int, int]) -> Floats:
        columns = []
        for view in views:
            standardised = _standardised(view)[parents]
            columns += [standardised, standardised - standardised.max(), np.log(ranks(view, parents))]
        columns += [np.zeros(len(parents))] * (3 * (2 + _FILTER_VIEWS) - len(columns))
        definition = self._signals.definitions.get(child)
        defined = self._signals.names[parents] @ definition if definition is not None else np.zeros(len(parents))
        endings = self._forms.endings(child)
        first_mention = min((at for node, at in mentioned.items() if node != child), default=0)
        columns += [
            views[0][parents],
            views[1][parents] - views[1].max(),
            views[1][parents] - self._as_child[parents] @ self._as_parent[child],
            views[2][parents] if self._signals.filter else np.zeros(len(parents)),
            defined,
            defined - defined[1:].max(initial=0),
            parents == (endings[0] if endings else -1),
        ]
        spelling = [
            [
                *self._forms.of_pair(child, parent),
                1 / (1 + mentioned[parent] / 4) if parent in mentioned else 0,
                mentioned.get(parent) == first_mention,
            ]
            for parent in parents.tolist()
        ]
        return np.column_stack([*columns, np.array(spelling)]).astype(np.float32)
