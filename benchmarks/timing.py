"""How every ratio is measured."""

import gc
import time
from collections.abc import Callable, Mapping
from statistics import median


def interleaved(jobs: Mapping[str, Callable[[], object]], rounds: int, warm_up: int = 1) -> dict[str, float]:
    """Each job's median seconds. The jobs take turns, so that a busy machine slows them alike."""
    times: dict[str, list[float]] = {label: [] for label in jobs}
    for _ in range(warm_up + rounds):
        for label, job in jobs.items():
            gc.collect()
            started = time.perf_counter()
            job()
            times[label].append(time.perf_counter() - started)
    return {label: median(seconds[warm_up:]) for label, seconds in times.items()}
