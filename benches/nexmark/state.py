"""The sections on what checkpoints and state on disk cost. Each builds only what it runs."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import engines
from check import digest
from engines import RELEASE, WITH_DISK, Figures
from tables import TURNS, Table, among

LARGE_STATE = ["q4", "q9", "q18", "q19", "q20"]
# Flink takes many minutes for the other two.
ON_ROCKSDB = ["q4", "q18", "q19"]
SMALL_LIMIT_MB = 32
# Far more than any of these queries holds on 20 million events.
AMPLE_LIMIT_MB = 64 * 1024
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


def build_with_disk(queries: list[str], binary: str) -> list[str]:
    """Returns those of the queries that have large state, which are all that it builds."""
    large = among(queries, LARGE_STATE)
    if large:
        engines.build_with_disk(large, binary)
    return large


def on_disk(query: str, folder: Path, limit_mb: int) -> Figures:
    with engines.scratch() as directory:
        return engines.once(WITH_DISK, query, folder, "--disk", directory, str(limit_mb))


def disk(queries: list[str], count: int) -> None:
    queries = build_with_disk(queries, "timed")
    cpu_and_peak = ("CPU s", "{:.2f}"), ("peak MB", "{:.0f}")
    beside_memory = (*cpu_and_peak, ("wall ÷ memory", "{:.2f}×"), ("CPU ÷ memory", "{:.2f}×"))
    table = Table(
        f"In memory, on disk within {SMALL_LIMIT_MB} MB, and on disk with room for all, on {count:,} events",
        ("turns", "{}"), ("memory: wall s", "{:.2f}"), *cpu_and_peak,
        (f"{SMALL_LIMIT_MB} MB: wall s", "{:.2f}"), *beside_memory,
        ("all fits: wall s", "{:.2f}"), *beside_memory,
    )
    for query in queries:
        folder = cached_events(count)
        limited = (partial(on_disk, query, folder, limit) for limit in (SMALL_LIMIT_MB, AMPLE_LIMIT_MB))
        sides = in_turns(partial(engines.once, WITH_DISK, query, folder), *limited)
        cells: list[float] = []
        for runs in sides:
            own = typical(runs)
            cells += [own.wall, own.cpu, own.peak_mb, *(() if runs is sides[0] else ratios(runs, sides[0]))]
        table.add(query, len(sides[0]), *cells)
    table.add_means()


def check_disk(queries: list[str], count: int) -> None:
    for query in build_with_disk(queries, "printed"):
        folder, command = engines.events(count, with_json=False), [WITH_DISK / "printed", query]
        expected = digest(command, query, folder)
        for limit in (SMALL_LIMIT_MB, AMPLE_LIMIT_MB):
            with engines.scratch() as directory:
                found = digest([*command, "--disk", directory, str(limit)], query, folder)
            if found != expected:
                raise SystemExit(f"{query} on {count} events: memory leaves {expected}, and disk within {limit} MB {found}")
        print(f"{query} on {count} events: the same {expected.split()[0]} rows in memory, within {SMALL_LIMIT_MB} MB and with room for all", flush=True)


def rocksdb(queries: list[str], count: int) -> None:
    queries = among(build_with_disk(queries, "timed"), ON_ROCKSDB)
    table = Table(
        f"On disk within {SMALL_LIMIT_MB} MB, beside Flink on RocksDB, on {count:,} events",
        ("CPU s", "{:.2f}"), ("Flink", "{:.1f}"), ("Flink ÷ ours", "{:.1f}×"), ("peak MB", "{:.0f}"), ("Flink", "{:.0f}"),
    )
    for query in queries:
        folder = cached_events(count)
        ours = typical(*in_turns(partial(on_disk, query, folder, SMALL_LIMIT_MB)))
        flink = engines.flink_on_rocksdb(query, folder)
        table.add(query, ours.cpu, flink.cpu, flink.cpu / ours.cpu, ours.peak_mb, flink.peak_mb)
    table.add_means()
