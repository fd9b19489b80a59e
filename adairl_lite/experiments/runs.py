"""Run every method on every world with every seed, and measure them all in the same way.

A world is a function from a seed to a task. A method is a function from a task and a seed to rows
of measurements. `run_experiments` asks nothing more of either, so you can add your own.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from threading import Lock
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

Record = dict[str, Any]
Method = Callable[[Any, int], Iterable[Record]]

_ONE_RUN = Lock()  # torch's generator belongs to the whole process, so threads must take turns


def run_experiments(
    methods: Mapping[str, Method],
    worlds: Mapping[str, Callable[[int], Any]],
    seeds: Iterable[int],
    n_jobs: int | None = None,
) -> list[Record]:
    """Every row of ``method(world(seed), seed)``, labelled with its method, world and seed.

    ``n_jobs`` is joblib's number of workers, and ``joblib.parallel_config`` chooses where they run.
    Neither changes the records or their order, apart from the times.
    """
    seeds = list(seeds)
    if not (methods and worlds and seeds) or len(set(seeds)) < len(seeds):
        raise ValueError("Give at least one method, one world and one seed, and no seed twice.")
    runs = Parallel(n_jobs)(
        delayed(_run)(methods[method], worlds[world], dict(method=method, world=world, seed=seed))
        for world, seed, method in product(worlds, seeds, methods)
    )
    return [record for run in runs for record in run]


def _run(method: Method, world: Callable[[int], Any], labels: Record) -> list[Record]:
    with _ONE_RUN, threadpool_limits(1):  # one thread always sums in one order
        try:
            return [labels | row for row in method(world(labels["seed"]), labels["seed"])]
        except Exception as error:
            error.add_note(f"This happened in the run {labels}.")
            raise


def curves(
    records: Sequence[Record], column: str, iterations: int = 300, **where: Any
) -> np.ndarray:
    """``(runs, iterations)``: a column of the records that match ``where``, from iteration 1.

    A run keeps its latest value between two measurements, and after it has stopped.
    """
    runs: dict[tuple, np.ndarray] = {}
    for row in records:
        if all(row[name] == value for name, value in where.items()):
            key = row["method"], row["world"], row["seed"]
            runs.setdefault(key, np.full(iterations, np.nan))[row["iteration"] - 1 :] = row[column]
    if not runs:
        raise ValueError(f"No record has {where}.")
    return np.array(list(runs.values()))
