"""Edge and ancestor F1 of the default method on the paper's test sets, beside the two trivial baselines.

python -m benchmarks.induction_quality --data DIR [--sets test whole dev] [--fast]
"""

import argparse
from pathlib import Path

from benchmarks import gold_trees
from benchmarks.gold_trees import Edges, Tree, mean_scores, named_edges, read_trees
from kgstore.induction.engine import induce_edges

_SETS = {"test": gold_trees.TEST_SETS, "whole": gold_trees.WHOLE_SETS, "dev": {"WordNet dev": gold_trees.DEV_SET}}


def default(tree: Tree) -> Edges:
    return named_edges(induce_edges(tree.terms, [tree.root]))


def fast(tree: Tree) -> Edges:
    return named_edges(induce_edges(tree.terms, [tree.root], fast=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--sets", nargs="+", choices=_SETS, default=["test"])
    parser.add_argument("--fast", action="store_true", help="leave out the default method, which takes the time")
    options = parser.parse_args()
    sets = {name: read_trees(options.data / file) for group in options.sets for name, file in _SETS[group].items()}
    methods = {"every term under the root": gold_trees.all_under_root, "head-word rule": gold_trees.head_word_rule}
    methods |= {"`--fast`": fast} | ({} if options.fast else {"default": default})
    print(f"| edge F1 / ancestor F1 | {' | '.join(sets)} |\n|{'---|' * (len(sets) + 1)}")
    for label, method in methods.items():
        scores = [mean_scores((method(tree), tree.edges) for tree in trees) for trees in sets.values()]
        cells = (f"{score['edge'][2]:.1f} / {score['ancestor'][2]:.1f}" for score in scores)
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
