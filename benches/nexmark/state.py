"""The sections on what checkpoints cost. Each builds only what it runs."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import engines
from engines import RELEASE, Figures
from tables import TURNS, Table

# A query gets no further turn after this long, so that ten times the events stay affordable.
SECONDS_FOR_TURNS = 8


def cached_events(count: int) -> Path:
    """Otherwise the side that goes first would pay for reading them from the disk."""
    folder = engines.events(count, with_json=False)
    subprocess.run(["cat", *folder.glob("data/*.csv")], stdout=subprocess.DEVNULL, check=True)
    return folder


def in_turns(*sides: Callable[[], Figures]) -> list[list[Figures]]:
    """The runs of each side. They go first by turns."""
    runs: list[list[Figures]] = [[] for _ in sides]
    deadline = time.monotonic() + SECONDS_FOR_TURNS
    for turn in range(TURNS):
        for place in range(len(sides)):
            side = (turn + place) % len(sides)
            runs[side].append(sides[side]())
        if time.monotonic() > deadline:
            break
    return runs


def typical(runs: list[Figures]) -> Figures:
    """The median times, and the highest peak."""
    return Figures(median(run.wall for run in runs), median(run.cpu for run in runs), peak_mb=max(run.peak_mb for run in runs))


def ratios(runs: list[Figures], baseline: list[Figures]) -> tuple[float, float]:
    """Of wall time and of CPU time, as the median of the turns."""
    turns = list(zip(runs, baseline))
    return median(run.wall / base.wall for run, base in turns), median(run.cpu / base.cpu for run, base in turns)


def with_checkpoints(query: str, folder: Path) -> Figures:
    with engines.scratch() as directory:
        figures = engines.once(RELEASE, query, folder, "--checkpoints", directory)
        if not any(Path(directory).iterdir()):
            raise SystemExit(f"{query} has written no checkpoint")
    return figures


def checkpoints(queries: list[str], count: int) -> None:
    engines.build_ours(queries, "--bin", "timed")
    table = Table(
        f"With a checkpoint each second and one at the end, on {count:,} events",
        ("turns", "{}"), ("wall s without", "{:.3f}"), ("with", "{:.3f}"), ("wall", "{:.2f}×"), ("CPU", "{:.2f}×"),
        ("peak MB without", "{:.0f}"), ("with", "{:.0f}"),
    )
    for query in queries:
        folder = cached_events(count)
        plain, saved = in_turns(partial(engines.once, RELEASE, query, folder), partial(with_checkpoints, query, folder))
        before, after = typical(plain), typical(saved)
        table.add(query, len(plain), before.wall, after.wall, *ratios(saved, plain), before.peak_mb, after.peak_mb)
    table.add_means()
