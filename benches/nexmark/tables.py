"""The benchmark's sections. Each measures, and prints a table in Markdown."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median

import chart
import engines
from engines import DBSP, HAND, RELEASE, REPEATS

JSON = ["q1", "q5", "q17"]
LOOPS = ["q1", "q2", "q3", "q5", "q7", "q17", "q18", "q19"]
# The library and a loop take turns this often, since short runs vary with what else the machine does.
ROUNDS = 3
# The same for one worker and two, and for two checkouts, with a single run in each turn.
TURNS = 9
CIRCUITS = ["q1", "q2", "q3", "q17", "q18", "q19"]


class Table:
    """A column is a title and a format. One that ends in × is a ratio, and gets a geometric mean."""

    def __init__(self, title, *columns):
        self.formats, self.rows = [form for _, form in columns], []
        print(f"\n{title}\n\n| Query | {' | '.join(name for name, _ in columns)} |")
        print("|---|" + "--:|" * len(columns))

    def add(self, name, *values):
        self.rows.append(values)
        cells = ("" if value is None else form.format(value) for form, value in zip(self.formats, values))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    def add_means(self):
        columns = ([value for value in column if value is not None] for column in zip(*self.rows))
        means = [geometric_mean(column) if column and "×" in form else None for form, column in zip(self.formats, columns)]
        self.add("geometric mean", *means)


def among(queries, wanted):
    return [query for query in wanted if query in queries]


def beside_flink(title, queries, folder, loops=()):
    table = Table(
        title,
        ("CPU s", "{:.3f}"), ("Flink", "{:.1f}"), ("Flink ÷ ours", "{:.1f}×"),
        ("loop", "{:.3f}"), ("ours ÷ loop", "{:.2f}×"),
        ("peak MB", "{:.0f}"), ("Flink", "{:.0f}"), ("Flink ÷ ours", "{:.0f}×"),
    )
    ratios = {}
    for query in queries:
        ours, flink = engines.ours(query, folder), engines.flink(query, folder)
        loop = engines.reported([HAND, "csv", str(REPEATS), query], folder)[query].cpu if query in loops else None
        ratios[query] = flink.cpu / ours.cpu
        table.add(
            query, ours.cpu, flink.cpu, ratios[query], loop, loop and ours.cpu / loop,
            ours.peak_mb, flink.peak_mb, flink.peak_mb / ours.peak_mb,
        )
    table.add_means()
    return ratios


def csv(queries, count):
    ratios = beside_flink("From CSV", queries, engines.events(count), LOOPS)
    print(f"\nFlink starts and ends a job of 100 events in {engines.flink('q0', engines.events(100)).cpu:.1f} CPU s.")
    (engines.WORK / "nexmark.svg").write_text(chart.bars(ratios))


def json(queries, count):
    beside_flink("From JSON lines", [f"{query}-json" for query in among(queries, JSON)], engines.events(count))


def memory(queries, count):
    folder, queries, repeats = engines.events(count), among(queries, LOOPS), str(REPEATS)
    table = Table(
        "From memory",
        ("CPU ms", "{:.1f}"), ("loop", "{:.1f}"), ("ours ÷ loop", "{:.2f}×"), ("dbsp", "{:.0f}"), ("dbsp ÷ ours", "{:.1f}×"),
    )
    for query in queries:
        commands = [RELEASE / "memory", repeats, query], [HAND, "memory", repeats, query]
        rounds = [[engines.reported(command, folder)[query] for command in commands] for _ in range(ROUNDS)]
        ours, loop = (min(own, key=lambda figures: figures.cpu) for own in zip(*rounds))
        circuits = [engines.reported([dbsp, repeats, query], folder)[query] for dbsp in DBSP if query in CIRCUITS]
        if any(peer.rows != ours.rows for peer in [loop, *circuits]):
            raise SystemExit(f"{query} leaves {ours.rows} rows, and its peers {[loop, *circuits]}")
        dbsp = min((circuit.cpu for circuit in circuits), default=None)
        table.add(query, ours.cpu * 1000, loop.cpu * 1000, ours.cpu / loop.cpu, dbsp and dbsp * 1000, dbsp and dbsp / ours.cpu)
    table.add_means()


def scale(queries, count):
    small, large = engines.events(count), engines.events(10 * count, with_json=False)
    table = Table("On ten times the events", ("time per event", "{:.2f}×"), ("bounded state", "{}"), ("peak MB", "{:.1f}"), ("then", "{:.1f}"))
    for query in queries:
        few, many = engines.ours(query, small), engines.ours(query, large, repeats=1)
        is_bounded = "yes" if engines.has_bounded_state(query) else "no"
        table.add(query, many.cpu / 10 / few.cpu, is_bounded, few.peak_mb, many.peak_mb)
    table.add_means()


def parallel(queries, count):
    folder = engines.events(count)
    table = Table(
        "On two workers, in wall seconds",
        ("one", "{:.3f}"), ("two", "{:.3f}"), ("one ÷ two", "{:.2f}×"), ("two copies", "{:.2f}×"),
        ("Flink on two", "{:.1f}"), ("Flink ÷ ours", "{:.0f}×"),
    )

    def wall(binaries, query):
        return engines.reported([binaries / "timed", "1", query], folder)[query].wall

    def two_copies(query):
        """The time for each of two jobs that share nothing, which is what the two cores can give."""
        with ThreadPoolExecutor() as threads:
            return max(threads.map(wall, [RELEASE] * 2, [query] * 2)) / 2

    for query in queries:
        turns = [(wall(RELEASE, query), wall(engines.ON_TWO_WORKERS, query), two_copies(query)) for _ in range(TURNS)]
        one, two, copies = map(median, zip(*turns))
        flink = engines.flink(query, folder, {"parallelism.default": "2"}).wall
        table.add(query, one, two, one / two, one / copies, flink, flink / two)
    table.add_means()


def beside_checkout(queries: list[str], count: int, checkout: Path) -> None:
    one_worker, two_workers = zip(*map(engines.build_for_comparison, (engines.ROOT, checkout)))
    folder = engines.events(count)
    sections = [
        ("From CSV", one_worker, "timed", "cpu", queries),
        ("From JSON lines", one_worker, "timed", "cpu", [f"{query}-json" for query in among(queries, JSON)]),
        ("From memory", one_worker, "memory", "cpu", among(queries, LOOPS)),
        ("From CSV on two workers", two_workers, "timed", "wall", queries),
    ]
    for title, sides, binary, clock, names in sections:
        table = Table(f"{title}, beside {checkout}", (f"{clock} ms", "{:.1f}"), ("the other", "{:.1f}"), ("ours ÷ the other", "{:.3f}×"))
        for name in names:
            commands = [[side / binary, "1", name] for side in sides]
            turns = [[getattr(engines.reported(command, folder)[name], clock) * 1000 for command in commands] for _ in range(TURNS)]
            table.add(name, *map(median, zip(*turns)), median(ours / theirs for ours, theirs in turns))
        table.add_means()


def latency(_, count):
    output, _ = engines.output_and_peak([RELEASE / "memory", "latency"], engines.events(count))
    table = Table("One row by hand, with a reading of the clock", ("median ns", "{}"), ("99.9th percentile", "{}"))
    for line in output.splitlines():
        table.add(*line.split())
