#!/usr/bin/python3
"""Times writing and reading CSV, JSONEachRow and Parquet in Howdah, and in `clickhouse` if it is on the PATH.

Both write the same rows from Native files. Both then read all columns of the file that ClickHouse wrote, with a given
structure and with an inferred one. Each prints its own clock between the statements, so its start is left out.
"""

import argparse
import itertools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

Command = list[str | Path]
Cost = tuple[float, int]  # Milliseconds, and the peak memory in MB.

HOWDAH = os.environ.get("HOWDAH_BIN", Path(__file__).resolve().parent.parent / "build/release/howdah")
COLUMNS = {
    "id Int64": "number",
    "customer Int64": "intHash32(number) % 100000",
    "day Date": "toDate('2020-01-01') + intHash32(number + 1) % 1500",
    "at DateTime": "toDateTime('2024-01-01 00:00:00') + intHash32(number + 2) % 30000000",
    "price Float64": "intHash32(number + 3) % 1000000 / 100",
    "quantity Int64": "intHash32(number + 4) % 50",
    "city String": "['Berlin', 'Lisbon', 'New York', 'Osaka', 'Nairobi'][intHash32(number + 5) % 5 + 1]",
    "url String": "concat('https://example.com/item/', hex(intHash64(number)))",
    "note Nullable(String)": "if(number % 7 = 0, NULL, concat('note ', toString(intHash32(number + 6) % 5000)))",
}
STRUCTURE = ", ".join(COLUMNS)
BYTES_PER_ROW = {"CSVWithNames": 122, "JSONEachRow": 195, "Parquet": 32}
SEED_ROWS = 1_000_000
CLOCK = "SELECT toUnixTimestamp64Micro(now64(6))"


def run(command: Command, statements: list[str]) -> Cost:
    """The time is that of the quickest statement."""
    script = ["SET schema_inference_use_cache_for_file = 0", CLOCK, *(f"{sql}; {CLOCK}" for sql in statements)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        process.stdin.write(";\n".join(script))
        process.stdin.close()
        clocks = [int(line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed in: {statements[0]}")
    return min(after - before for before, after in itertools.pairwise(clocks)) / 1000, usage.ru_maxrss // 1024


def make_seeds(command: Command, folder: Path, rows: int) -> None:
    """Large data repeats one file."""
    copies = -(-rows // SEED_ROWS)
    values = ", ".join(COLUMNS.values())
    run(command, [f"INSERT INTO FUNCTION file('{folder}/0.native', Native, '{STRUCTURE}') "
                  f"SELECT {values} FROM numbers({rows // copies})"])
    for copy in range(1, copies):
        os.link(folder / "0.native", folder / f"{copy}.native")


def compare(label: str, systems: dict[str, Command], rounds: int, measure: Callable[[Command], Cost]) -> None:
    results: dict[str, list[Cost]] = {name: [] for name in systems}
    for _ in range(rounds):
        for name, command in systems.items():
            results[name].append(measure(command))
    best = {name: min(runs) for name, runs in results.items()}
    cells = [f"{name} {time:8.1f} ms {memory:4} MB" for name, (time, memory) in best.items()]
    if "clickhouse" in best:
        cells.append(f"{best['clickhouse'][0] / best['howdah'][0]:.2f}x")
    print(f"{label:28}", *cells, sep="   ", flush=True)


def time_format(name: str, options: argparse.Namespace, folder: Path) -> None:
    systems: dict[str, Command] = {"howdah": [HOWDAH, "local"]}
    if shutil.which("clickhouse"):
        systems["clickhouse"] = ["clickhouse", "local", "--path", folder / "clickhouse", "--multiquery"]
    make_seeds([*systems.values()][-1], folder, int(options.megabytes * 1e6 / BYTES_PER_ROW[name]))
    repeats = max(1, int(30 / options.megabytes))
    outputs = [folder / f"{repeat}.out" for repeat in range(repeats)]
    seeds = f"SELECT * FROM file('{folder}/*.native', Native, '{STRUCTURE}')"

    def write(command: Command) -> Cost:
        for output in outputs:
            output.unlink(missing_ok=True)
        return run(command, [f"INSERT INTO FUNCTION file('{output}', {name}) {seeds}" for output in outputs])

    compare(f"{name} write", systems, options.rounds, write)
    for label, structure in [("read", f", '{STRUCTURE}'"), ("infer and read", "")]:
        reads = [f"SELECT * FROM file('{outputs[0]}', {name}{structure}) FORMAT Null"] * repeats
        compare(f"{name} {label}", systems, options.rounds, partial(run, statements=reads))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=float, help="about the size of each file")
    parser.add_argument("formats", nargs="*", default=BYTES_PER_ROW, help=", ".join(BYTES_PER_ROW))
    parser.add_argument("--rounds", type=int, default=2, help="the best counts")
    options = parser.parse_args()
    for name in options.formats:
        with tempfile.TemporaryDirectory(prefix="howdah-bench-") as folder:
            time_format(name, options, Path(folder))


main()
