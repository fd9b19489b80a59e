"""What the neural methods share: a small network, and a repeatable way to run torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import torch


def mlp(*sizes: int) -> torch.nn.Sequential:
    """Linear layers of the given widths, with a ReLU between each two."""
    layers: list[torch.nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.ReLU()]
    return torch.nn.Sequential(*layers[:-1])


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Run torch from ``seed`` on one thread, then put its settings back.

    These networks are too small to gain from threads, and one thread always sums in one order.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(seed))
            yield
    finally:
        torch.set_num_threads(threads)
