"""How the cost of history grows with a taxonomy's size and age: python -m benchmarks.history"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Callable
from functools import partial

import kgstore
from benchmarks.db_hits import db_hits
from benchmarks.timing import interleaved
from kgstore.model import Concept, Edge, Snapshot
from kgstore.store import Commit

FAN_OUT = 10
CHILDREN = "MATCH (c:Concept)-[:IS_A]->(:Concept {taxonomy: $taxonomy, id: 'c1'}) RETURN c.name"
ALL_EDGES = "MATCH (c:Concept {taxonomy: $taxonomy})-[:IS_A]->(p) RETURN count(p.name)"
Jobs = dict[str, Callable[[], object]]


def create(kg: kgstore.KGStore, name: str, size: int) -> None:
    concepts = [Concept(f"c{number}", f"concept {number}") for number in range(size)]
    edges = [Edge(f"c{number}", f"c{(number - 1) // FAN_OUT}") for number in range(1, size)]
    started = time.perf_counter()
    kg.store.commit(kg.store.target(name), Commit(Snapshot().delta_to(Snapshot([*concepts, *edges])), "Generate"))
    print(f"Stored {size:,} concepts in {time.perf_counter() - started:.1f} s.")
    kg.tag(name, "first")


def mover(kg: kgstore.KGStore, into: str, leaves: range, parents: range) -> Callable[[], None]:
    """Each call commits the move of one leaf to a parent that it did not have."""
    turns = itertools.count()

    def move() -> None:
        lap, index = divmod(next(turns), len(leaves))
        parent = parents[(index + lap) % len(parents)]
        with kg.edit(into) as draft:
            draft.move(f"concept {leaves[index]}", f"concept {parent}")
        assert draft.outcome and draft.outcome.revision

    return move


def size_jobs(kg: kgstore.KGStore, name: str, size: int) -> Jobs:
    """The new parents lie as deep as the tree allows, so the check for cycles climbs all the way."""
    parents = range(size // FAN_OUT + 1, size // FAN_OUT + 50)
    return {
        "one-edge commit": mover(kg, name, range(size - 200, size), parents),
        "its diff": lambda: kg.diff(f"{name}~1", name),
        "one-edge commit on a branch": mover(kg, f"{name}@side", range(size - 400, size - 200), parents),
        "its merge": lambda: kg.merge(f"{name}@side", into=name),
        "look-up at an older revision": lambda: kg.concept(f"{name}@first", "concept 55"),
        "Cypher at an older revision": lambda: kg.query(CHILDREN, {"taxonomy": name}, at=f"{name}~2"),
    }


def head_jobs(kg: kgstore.KGStore, name: str) -> Jobs:
    return {
        "the whole head": lambda: kg.show(name),
        "look-up": lambda: kg.concept(name, "concept 55"),
        "Cypher over all edges": lambda: kg.query(ALL_EDGES, {"taxonomy": name}),
    }


def compare(title: str, sides: dict[str, Jobs], rounds: int) -> None:
    (small, small_jobs), (large, large_jobs) = sides.items()
    jobs = {f"{side}|{label}": sides[side][label] for label in small_jobs for side in sides}
    seconds = interleaved(jobs, rounds, warm_up=20)
    hits = {key: db_hits(job) for key, job in jobs.items()}
    print(f"\n| {title} | {small} | {large} | ratio | db hits |\n|---|---|---|---|---|")
    for label in large_jobs:
        one, other = f"{small}|{label}", f"{large}|{label}"
        times = f"{seconds[one] * 1000:.1f} ms | {seconds[other] * 1000:.1f} ms | {seconds[other] / seconds[one]:.2f}"
        print(f"| {label} | {times} | {hits[one]:,} / {hits[other]:,} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=100_000)
    parser.add_argument("--revisions", type=int, default=5_000)
    parser.add_argument("--rounds", type=int, default=41)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, kgstore.connect(home=home) as kg:
        try:
            kg.list()  # starts the server
            sizes = {"small": 1_000, "large": options.concepts}
            for name, size in sizes.items():
                create(kg, name, size)
            compare("concepts", {f"{n:,}": size_jobs(kg, name, n) for name, n in sizes.items()}, options.rounds)
            for ref in ("large", "large@first"):
                seconds = interleaved({ref: partial(kg.show, ref)}, 3)[ref]
                print(f"Read all of {ref} in {seconds:.2f} s.")

            create(kg, "young", 1_000)
            create(kg, "old", 1_000)
            move = mover(kg, "old", range(500, 1_000), range(101, 150))
            for _ in range(options.revisions - 1):
                move()
            ages = {"1": head_jobs(kg, "young"), f"{options.revisions:,}": head_jobs(kg, "old")}
            compare("revisions (1,000 concepts)", ages, options.rounds)
        finally:
            kg.db_stop()


if __name__ == "__main__":
    main()
