"""Rebuild kgstore/induction/combiner.safetensors, and print edge accuracy on the tuning trees.

python -m benchmarks.fit_combiner --data DIR --wordnet /usr/share/wordnet --cache DIR
"""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch

from benchmarks import training_trees
from benchmarks.gold_trees import DEV_SET, Tree, read_trees
from benchmarks.training_trees import Hierarchy
from kgstore.induction import networks
from kgstore.induction.combiner import context_features, without_new_roots
from kgstore.induction.networks import Networks, Weights
from kgstore.induction.problem import Problem
from kgstore.induction.settings import DEFAULT_MLM
from kgstore.induction.shortlist import Shortlist, shortlist
from kgstore.induction.signals import Reader
from kgstore.providers.encoder import load_encoder

_JOBS = ("rooted", "place", "score", "rootless", "rootless", "forest", "open forest")
# By member: the share of parents that the projections do not see, and the weight of trees from outside WordNet.
_CONDITIONS = {"trusting": (0.0, 1), "wary": (0.7, 3)}
_TREES_WITH_FILTER = 250  # of wordnet/train; the filter is most of the cost


class TreeReader(Reader):
    """Reads a tree's terms once, for all the problems that are made from it."""

    def __init__(self, tree: Tree, mlm: str | None, folder: Path) -> None:
        super().__init__(mlm, folder=folder)
        self._rows = {term: row for row, term in enumerate(tree.terms)}
        self._embeddings = super().embed(tree.terms)
        self._gaps = super().gaps(tree.terms) if mlm else None
        self._normalisers = super().normalisers(self._gaps) if mlm else None

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        are_terms = all(text in self._rows for text in texts)
        return self._embeddings[[self._rows[text] for text in texts]] if are_terms else super().embed(texts)

    def gaps(self, queries: Sequence[str]) -> np.ndarray:
        self._asked = [self._rows[query] for query in queries]
        return self._gaps[self._asked]

    def normalisers(self, gaps: np.ndarray) -> np.ndarray:
        return self._normalisers[self._asked]


@dataclass
class Example:
    problem: Problem
    pairs: Shortlist
    vectors: np.ndarray
    right: np.ndarray
    logits: np.ndarray | None = None
    weight: int = 1

    def features(self) -> np.ndarray:
        if self.logits is None:
            return self.pairs.features
        context = context_features(self.problem, self.pairs, self.vectors, self.logits)
        return np.column_stack([self.pairs.features, context])

    def accuracy(self) -> float:
        rows = np.split(without_new_roots(self.problem, self.pairs, self.logits), self.pairs.starts[1:])
        return float(self.right[self.pairs.starts + [row.argmax() for row in rows]].mean())


def example(tree: Tree, job: str, reader: Reader, trained: Networks, rng: random.Random, defined: bool) -> Example:
    """One of the jobs that users bring, made from a tree."""
    names = [name for name in tree.terms if name != tree.root or not job.endswith("forest")]
    number = {name: node for node, name in enumerate(names)}
    gold = {number[child]: number.get(parent, number[child]) for child, parent in sorted(tree.edges)}
    if job == "rootless":
        gold[number[tree.root]] = number[tree.root]
    pool = sorted(node for node in gold if job != "forest" or gold[node] != node)
    held = []
    if job == "place":
        held = rng.sample(pool, int(len(pool) * rng.uniform(0.3, 0.8)))
        pool = sorted(set(pool).difference(held))
    elif job == "score":
        held = pool
    problem = Problem(
        names,
        names,
        pool or sorted(gold),
        {node: [gold[node]] for node in held},
        {number[name]: text for name, text in tree.definitions.items() if defined and text},
        open_roots=job in ("rootless", "open forest") or not pool,
    )
    signals = reader.read(problem)
    pairs = shortlist(problem, signals, trained)
    return Example(problem, pairs, signals.names, pairs.parents == [gold[child] for child in pairs.children.tolist()])


def _perceptron(sizes: list[int], dropout: float) -> torch.nn.Sequential:
    layers = [torch.nn.Linear(sizes[0], sizes[1])]
    for size, following in pairwise(sizes[1:]):
        layers += [torch.nn.ReLU(), torch.nn.Dropout(dropout), torch.nn.Linear(size, following)]
    return torch.nn.Sequential(*layers)


def _weights(name: str, network: torch.nn.Sequential, mean: np.ndarray, scale: np.ndarray) -> Weights:
    weights = {f"{name}.mean": mean, f"{name}.scale": scale}
    for at, layer in enumerate(layer for layer in network if isinstance(layer, torch.nn.Linear)):
        weights |= {f"{name}.{at}.{part}": values.detach().numpy() for part, values in layer.named_parameters()}
    return {key: values.astype(np.float16).astype(np.float32) for key, values in weights.items()}


def _optimise(parameters: list, steps: int, rate: float, decay: float, loss: Callable[[], torch.Tensor]) -> None:
    optimiser = torch.optim.AdamW(parameters, rate, weight_decay=decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()


def fit_projections(wordnet: Hierarchy, banned: set[str], reader: Reader, rng: random.Random) -> Weights:
    """Learn to pick a noun's parent from among its relatives and some strangers."""
    order = sorted(wordnet.names, key=lambda node: [node, *wordnet.ancestors(node)][::-1])
    vectors = reader.embed([wordnet.names[node] for node in order])
    mean, scale = vectors.mean(0), vectors.std(0) + 0.01
    inputs = torch.tensor((vectors - mean) / scale)
    number = {node: at for at, node in enumerate(order)}
    edges = [
        (number[node], number[parent])
        for node in order
        if wordnet.names[node] not in banned and (parent := next(wordnet.ancestors(node), None))
    ]
    torch.manual_seed(0)
    as_child, as_parent = (_perceptron([vectors.shape[1], 384, 128], 0.2) for _ in range(2))

    def loss() -> torch.Tensor:
        starts = [rng.randrange(len(edges)) for _ in range(8)]
        near = [edges[start : start + 200] for start in starts]
        children, parents = torch.tensor([edge for run in near for edge in rng.sample(run, min(32, len(run)))]).T
        nodes, places = torch.cat([children, parents]).unique(return_inverse=True)
        noisy = torch.nn.functional.dropout(inputs[nodes], 0.2)
        scores = as_child(noisy[places[: len(children)]]) @ as_parent(noisy).T
        scores = scores.masked_fill(children[:, None] == nodes, -1e4)
        return torch.nn.functional.cross_entropy(scores, places[len(children) :])

    _optimise([*as_child.parameters(), *as_parent.parameters()], 3000, 2e-3, 0.1, loss)
    return _weights("as_child", as_child, mean, scale) | _weights("as_parent", as_parent, mean, scale)


def fit_stage(name: str, examples: list[Example]) -> Weights:
    """Learn a softmax over each child's shortlist."""
    features = np.concatenate([example.features() for example in examples])
    mean, scale = features.mean(0, dtype=float), features.std(0, dtype=float) + 0.05
    features -= mean
    features /= scale
    inputs = torch.from_numpy(features)
    right = np.concatenate([example.right for example in examples])
    possible = np.concatenate([e.problem.open_roots | (e.pairs.children != e.pairs.parents) for e in examples])
    counts = np.concatenate([np.diff(e.pairs.starts, append=len(e.right)) for e in examples])
    starts = counts.cumsum() - counts
    weights = np.repeat([e.weight for e in examples], [len(e.pairs.starts) for e in examples])
    answered = torch.tensor(np.repeat(np.arange(len(starts)), weights * np.logical_or.reduceat(right, starts)))
    counts, starts, right, possible = map(torch.tensor, (counts, starts, right, possible))
    torch.manual_seed(0)
    network = _perceptron([inputs.shape[1], 96, 48, 1], 0.1)

    def loss() -> torch.Tensor:
        groups = answered[torch.randint(len(answered), (128,))]
        places = torch.arange(int(counts[groups].max()))
        rows = (starts[groups, None] + places).clamp_max(len(inputs) - 1)
        present = (places < counts[groups, None]) & possible[rows]
        logits = torch.full(rows.shape, -1e4).masked_scatter(present, network(inputs[rows[present]]))
        return torch.nn.functional.cross_entropy(logits, (right[rows] & present).int().argmax(1))

    _optimise(list(network.parameters()), 4000, 4e-3, 0.2, loss)
    return _weights(name, network, mean, scale)


def prepare(
    member: str, data: Path, wordnet_folder: Path, cache: Path
) -> tuple[Networks, list[Example], dict[str, list[Example]]]:
    """The fitted projections, the examples to fit the stages on, and those to tune on."""
    rng = random.Random(0)
    hidden_share, outside_weight = _CONDITIONS[member]
    banned = training_trees.held_out_terms(data)
    wordnet = training_trees.read_wordnet(wordnet_folder)
    nouns = wordnet.without(banned)
    small = training_trees.wordnet_training_trees(data, wordnet, banned)
    others = training_trees.other_trees(data, banned, fitted=True)
    with_filter = [*small[:_TREES_WITH_FILTER], *training_trees.cut(nouns, 96, "fitting"), *chain(*others.values())]
    # Most of WordNet is words that no small model knows, and most of users' terms are not.
    counts = load_encoder().token_counts(list(nouns.names.values()))
    common = nouns.without(
        {name for name, n in zip(nouns.names.values(), counts, strict=True) if n > len(name.split())}
    )
    with_filter += training_trees.cut(common, 60, "common")
    without_filter = small[_TREES_WITH_FILTER:] + training_trees.cut(nouns, 12, "huge", largest=900)
    tuning = {
        "wordnet/dev": read_trees(data / DEV_SET),
        "WordNet cuts": training_trees.cut(nouns, 15, "tuning"),
        "common nouns": training_trees.cut(common, 12, "common tuning"),
        **training_trees.other_trees(data, banned, fitted=False),
    }
    fitted = {child for tree in with_filter + without_filter for child, _ in tree.edges}
    assert not fitted & banned, f"test terms in the training data: {sorted(fitted & banned)}"

    # The stages must meet the projections on terms that those have not seen, as they will in use.
    unseen = banned | fitted | {child for tree in chain(*tuning.values()) for child, _ in tree.edges}
    # A projection sends a field that it does not know to the nearest one that it does.
    parents = sorted({parent for tree in with_filter + without_filter for _, parent in tree.edges})
    hidden = set(rng.sample(parents, int(hidden_share * len(parents))))
    unseen |= {
        name for node, name in wordnet.names.items() if wordnet.names.get(next(wordnet.ancestors(node), "")) in hidden
    }
    trained = Networks(fit_projections(wordnet, unseen, Reader(None, folder=cache), rng))
    examples = []
    for trees, models in ((with_filter, (DEFAULT_MLM, None)), (without_filter, (None,))):
        for tree in trees:
            readers, defined = [TreeReader(tree, mlm, cache) for mlm in models], rng.random() < 0.3
            examples.append(example(tree, "rooted", readers[0], trained, rng, defined=False))
            examples += [example(tree, rng.choice(_JOBS), reader, trained, rng, defined) for reader in readers]
            for _ in range(len(tree.edges) // 12):
                twig, job = training_trees.twig(tree, rng), rng.choice(("rooted", "rooted", *_JOBS))
                if len(twig.edges) > 1:
                    examples.append(example(twig, job, rng.choice(readers), trained, rng, defined))
    elsewhere = {term for tree in chain(*others.values()) for term in tree.terms}
    for each in examples:
        each.weight = outside_weight if elsewhere.issuperset(each.problem.names) else 1
    checks = {
        name + suffix: [example(t, "rooted", TreeReader(t, mlm, cache), trained, rng, defined=False) for t in trees]
        for name, trees in tuning.items()
        for suffix, mlm in (("", DEFAULT_MLM), (", fast", None))
    }
    return trained, examples, checks


def fit_stages(member: str, trained: Networks, examples: list[Example], checks: dict[str, list[Example]]) -> None:
    for stage in (f"{member}.first", f"{member}.second"):
        trained.weights |= fit_stage(stage, examples)
        for each in chain(examples, *checks.values()):
            each.logits = trained.apply(stage, each.features())[:, 0]
        scores = (f"{name} {np.mean([each.accuracy() for each in group]):.1%}" for name, group in checks.items())
        print(f"{stage}: {'; '.join(scores)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--wordnet", type=Path, required=True, help="the folder with WordNet 3.0's data.noun")
    parser.add_argument("--cache", type=Path, required=True, help="where to keep the pretrained models' outputs")
    options = parser.parse_args()
    weights = {}
    for member in networks.MEMBERS:
        trained, examples, checks = prepare(member, options.data, options.wordnet, options.cache)
        fit_stages(member, trained, examples, checks)
        weights |= trained.weights
    # Users' terms are mostly common ones, which the projections that ship should have seen.
    wordnet, banned = training_trees.read_wordnet(options.wordnet), training_trees.held_out_terms(options.data)
    weights |= fit_projections(wordnet, banned, Reader(None, folder=options.cache), random.Random(0))
    target = Path(networks.__file__).with_name("combiner.safetensors")
    target.write_bytes(safetensors.numpy.save({name: values.astype(np.float16) for name, values in weights.items()}))


if __name__ == "__main__":
    main()
