"""The data that every method learns from: filmed episodes and tabular trajectories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .checks import check_whole_number, whole_numbers


@dataclass(frozen=True, eq=False, init=False)
class Demonstration:
    """One filmed episode of N steps.

    Attributes:
        frames: ``(N + 1, height, width, 3)`` uint8, the first just after ``reset(seed=seed)``.
        actions: the N actions, or None where only the film is known.
        seed: the seed that fixes the course.
    """

    frames: np.ndarray
    actions: np.ndarray | None
    seed: int

    def __init__(
        self, frames: Iterable[ArrayLike], actions: ArrayLike | None = None, seed: int = 0
    ) -> None:
        film = _film(frames)
        moves = None if actions is None else whole_numbers(actions, "actions")
        if moves is not None and len(moves) != len(film) - 1:
            raise ValueError(
                f"{len(film)} frames need {len(film) - 1} actions, not {len(moves)}: "
                "the first frame comes before any action."
            )
        check_whole_number(seed, "seed", 0)
        vars(self).update(frames=film, actions=moves, seed=int(seed))

    @property
    def steps(self) -> int:
        """N, the number of actions taken."""
        return len(self.frames) - 1

    def __repr__(self) -> str:
        height, width = self.frames.shape[1:3]
        known = "without" if self.actions is None else "with"
        return f"Demonstration({self.steps} steps, {width}x{height}, {known} actions)"


@dataclass(frozen=True, eq=False, init=False)
class Trajectory:
    """One episode in a tabular world: ``actions[t]`` was taken in ``states[t]``.

    There may be one more state than actions: the state in which the episode ended.
    """

    states: np.ndarray
    actions: np.ndarray

    def __init__(self, states: ArrayLike, actions: ArrayLike) -> None:
        visited, taken = whole_numbers(states, "states"), whole_numbers(actions, "actions")
        if len(visited) == 0 or len(visited) - len(taken) not in (0, 1):
            raise ValueError(
                f"A trajectory has {len(visited)} states and {len(taken)} actions. Give at least "
                "one state, and an action for each state (the last may go without)."
            )
        vars(self).update(states=visited, actions=taken)


def check_demonstration(demo: object) -> None:
    """Refuse anything but a `Demonstration`, such as bare frames or the name of a file."""
    if not isinstance(demo, Demonstration):
        raise TypeError(
            f"demo must be a Demonstration, not {type(demo).__name__}. "
            "Use Demonstration(frames) or load_demonstration(path)."
        )


def check_indices(trajectories: Sequence[Trajectory], n_states: int, n_actions: int) -> None:
    """Refuse anything but one or more trajectories whose states and actions are in range."""
    if len(trajectories) == 0:
        raise ValueError("There are no trajectories. Give at least one.")
    for i, tau in enumerate(trajectories):
        if not isinstance(tau, Trajectory):
            raise TypeError(f"Trajectory {i} is a {type(tau).__name__}, not a Trajectory.")
        for name, values, n in (
            ("state", tau.states, n_states),
            ("action", tau.actions, n_actions),
        ):
            for t in np.flatnonzero((values < 0) | (values >= n)):
                raise ValueError(
                    f"Trajectory {i}, step {t}: {name} {values[t]} is not from 0 to {n - 1}."
                )


def _film(frames: Iterable[ArrayLike]) -> np.ndarray:
    if not isinstance(frames, np.ndarray):
        arrays = [np.asarray(frame) for frame in frames]
        for i, frame in enumerate(arrays):
            if frame.shape != arrays[0].shape:
                raise ValueError(
                    f"Frame {i} has shape {frame.shape} but frame 0 has {arrays[0].shape}. "
                    "Resize the frames to one size."
                )
        frames = np.array(arrays)
    if frames.ndim == 0 or len(frames) < 2:
        raise ValueError(
            "A demonstration needs at least two frames: one after reset, then one for each step."
        )
    if frames.ndim != 4 or frames.shape[3] != 3 or frames.size == 0:
        raise ValueError(f"Each frame must be RGB, (height, width, 3), not {frames.shape[1:]}.")
    if frames.dtype != np.uint8:
        raise ValueError(f"Frames must be uint8, from 0 to 255, not {frames.dtype}. Convert them.")
    return frames
