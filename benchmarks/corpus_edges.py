"""Draws edges at random from a taxonomy, as TSV with an empty column for labels."""

import argparse
import random

import kgstore

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ref")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--size", type=int, default=100)
    options = parser.parse_args()
    with kgstore.connect() as kg:
        taxonomy = kg.store.resolve(options.ref).snapshot()
    print("child\tparent\tsource\ttrue")
    for child, parent in random.Random(options.seed).sample(sorted(taxonomy.edges), options.size):
        names = taxonomy.concepts[child].name, taxonomy.concepts[parent].name
        print(*names, taxonomy.edges[child, parent].source, "", sep="\t")
