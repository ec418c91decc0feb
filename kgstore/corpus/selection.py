"""Which terms and pairs go into the one deep taxonomy. Junk is worse than a gap, so each needs a good reason."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import networkx as nx
from msgspec.structs import replace

from kgstore.corpus.pairs import Pair, with_types_as_classes, without_cycles
from kgstore.corpus.patterns import HEAD_SCORE, head_pair, nested_heads
from kgstore.corpus.terminology import Terminology
from kgstore.corpus.type_model import TypeModel
from kgstore.corpus.variants import head_position, key_of, key_of_name
from kgstore.corpus.words import EMPTY_NOUNS, GENERAL_NOUNS

# A term is kept for its head word alone only if it ranks this high, or in a small terminology.
_BEST_SHARE = 0.3
_BEST_AT_LEAST = 300
_WELL_ATTESTED = 3
_PRODUCTIVE_HEAD = 5


def select(pairs: Sequence[Pair], terminology: Terminology, model: TypeModel, min_score: float) -> list[Pair]:
    """The pairs to build on, rescored. They hold no cycle, and none that two others already imply."""
    stated = _rescored([pair for pair in pairs if pair.source != "head"], terminology, model)
    kept = [pair for pair in stated if pair.score >= min_score]
    kept += _head_pairs(kept, terminology) if min_score <= HEAD_SCORE else []
    kept = without_cycles(kept)
    direct = nx.transitive_reduction(nx.DiGraph((pair.child, pair.parent) for pair in kept))
    return sorted(
        with_types_as_classes([pair for pair in kept if direct.has_edge(pair.child, pair.parent)]), key=_order
    )


def _order(pair: Pair) -> tuple[str, str, str]:
    return pair.child, pair.parent, pair.source


def _rescored(pairs: Sequence[Pair], terminology: Terminology, model: TypeModel) -> Iterable[Pair]:
    instances = _instances(pairs)
    fits = {kind: model.fit(names, kind) for kind, names in instances.items()} if model.reliable else {}
    for pair in pairs:
        child = terminology.find(pair.child)
        if child is None or key_of_name(pair.child) in GENERAL_NOUNS:
            continue
        if pair.source != "pattern" or any(head.term == pair.parent for head in nested_heads(child, terminology)):
            yield pair
            continue
        factor = 1.0
        if model.reliable:
            factor *= 0.85 + 0.3 * max(0.0, fits[pair.parent].get(pair.child, 0.0))
            # A large corpus names a real type again and again, and more often than it does that type's subtypes.
            factor *= 0.8 if len(instances[pair.parent]) < _WELL_ATTESTED else 1
            factor *= 0.6 if len(instances.get(pair.child, ())) > len(instances[pair.parent]) else 1
            factor *= 0.85 if _is_vague(pair.parent) else 1
        yield replace(pair, score=round(min(0.99, pair.score * factor), 4))


def _head_pairs(stated: Sequence[Pair], terminology: Terminology) -> list[Pair]:
    """Good terms under the good terms that they end in, if one of those is in a stated pair or heads many others."""
    best = {term.term for term in terminology.terms[: max(_BEST_AT_LEAST, int(_BEST_SHARE * len(terminology)))]}
    known = {name for pair in stated for name in (pair.child, pair.parent)}
    kept = best | known
    heads = {
        term: [head.term for head in nested_heads(term, terminology) if head.term in kept]
        for term in terminology
        if term.term in kept
    }
    headed = Counter(head for names in heads.values() for head in names if key_of_name(head) not in GENERAL_NOUNS)
    known.update(head for head, count in headed.items() if count >= _PRODUCTIVE_HEAD)
    return [head_pair(term, head) for term, names in heads.items() if known.intersection(names) for head in names]


def _is_vague(name: str) -> bool:
    words = name.split()
    return key_of(words) in GENERAL_NOUNS or key_of([words[head_position(words)]]) in EMPTY_NOUNS


def _instances(pairs: Iterable[Pair]) -> dict[str, set[str]]:
    instances = defaultdict(set)
    for pair in pairs:
        instances[pair.parent].add(pair.child)
    return dict(instances)
