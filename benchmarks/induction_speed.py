"""The filter against one unbatched pass per term and template, and `induce` end to end on lists of several sizes.

python -m benchmarks.induction_speed --data DIR filter
python -m benchmarks.induction_speed --data DIR science
python -m benchmarks.induction_speed --data DIR sizes [--fast]
"""

import argparse
import random
import resource
import time
import uuid
from pathlib import Path

import torch
import transformers

import kgstore
from benchmarks.gold_trees import WHOLE_SETS, mean_scores, named_edges, read_trees
from benchmarks.timing import interleaved
from kgstore.induction.ranking_filter import RankingFilter, sentences
from kgstore.induction.settings import DEFAULT_MLM
from kgstore.induction.signals import Reader
from kgstore.providers.masked_lm import load_masked_lm
from kgstore.providers.pretrained import load_pretrained

VOCABULARY = "benchmarks/semeval2018/1A.english.vocabulary.txt"


def sample_terms(data: Path, size: int) -> list[str]:
    return random.Random(0).sample(sorted(set((data / VOCABULARY).read_text("utf-8").lower().splitlines())), size)


def _peak() -> str:
    return f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB"


def time_filter(terms: list[str], mlm: str) -> None:
    tokenizer, model = load_pretrained(mlm, transformers.AutoModelForMaskedLM, "the baseline")

    @torch.inference_mode()
    def unbatched() -> None:
        """Only the passes: it is spared the ranking."""
        for before, after in sentences(terms):
            model(**tokenizer(f"{before}{tokenizer.mask_token}{after}", return_tensors="pt").to(model.device))

    def ours() -> None:
        ranking = RankingFilter(range(len(terms)), Reader(mlm).gaps(terms), load_masked_lm(mlm).fillers(terms))
        for query in range(len(terms)):
            ranking.verdict(query, query - 1)

    seconds = interleaved({"unbatched": unbatched, "filter": ours}, 3)
    print(
        f"{len(terms)} terms, {mlm}, {torch.get_num_threads()} thread(s): unbatched {seconds['unbatched']:.1f} s, "
        f"filter {seconds['filter']:.1f} s, {seconds['unbatched'] / seconds['filter']:.1f}x; {_peak()}"
    )


def time_induce(terms: list[str], root: str, fast: bool) -> kgstore.model.Snapshot:
    name = f"bench-{uuid.uuid4().hex[:8]}"
    with kgstore.connect() as kg:
        kg.induce(terms[:20], into=f"{name}-warm", fast=fast)
        start, processor = time.perf_counter(), time.process_time()
        kg.induce(terms, into=name, roots=root, fast=fast)
        seconds, processor = time.perf_counter() - start, time.process_time() - processor
        print(f"{len(terms):,} terms: {seconds:.1f} s ({processor:.1f} s of processor time); {_peak()}", flush=True)
        snapshot = kg.store.resolve(name).snapshot()
        for made in (name, f"{name}-warm"):
            kg.delete(made)
    assert len(snapshot.concepts) == len(snapshot.edges) + 1
    return snapshot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["filter", "science", "sizes"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--mlm", default=DEFAULT_MLM, help="for `filter`")
    parser.add_argument("--fast", action="store_true")
    options = parser.parse_args()
    (science,) = read_trees(options.data / WHOLE_SETS["science"])
    if options.what == "filter":
        time_filter(random.Random(0).sample(science.terms, 100), options.mlm)
    elif options.what == "science":
        snapshot = time_induce(science.terms, science.root, options.fast)
        print(f"edge F1 {mean_scores([(named_edges(snapshot), science.edges)])['edge'][2]:.1f}")
    else:
        for size in (1_000, 10_000):
            time_induce(sample_terms(options.data, size), "thing", options.fast)


if __name__ == "__main__":
    main()
