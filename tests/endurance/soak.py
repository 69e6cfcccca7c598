#!/usr/bin/python3
"""Keeps a server under a mixed load, and fails if an answer is wrong or if anything that it holds keeps growing."""

import argparse
import concurrent.futures
import contextlib
import dataclasses
import os
import pathlib
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable

sys.dont_write_bytecode = True  # The source tree stays clean.

from clients import CLIENTS, SCHEMA, Client  # noqa: E402
from server import Connection, Server, value  # noqa: E402

TABLE_ROWS, SAMPLES_PER_ROW = 20, 15
# Replaced parts linger for eight minutes by default, so a shorter run is still filling up in its second half.
LEAST_MINUTES_TO_JUDGE = 16
TOLERANCE = 0.05


@dataclasses.dataclass
class Gauge:
    name: str
    read: Callable[[], float]
    noise: float  # What it may rise by, beyond the tolerance.
    samples: list[float] = dataclasses.field(default_factory=list)

    def has_grown(self) -> bool:
        """Compares the last quarter of the run with the one before it."""
        quarter = len(self.samples) // 4
        earlier, later = map(statistics.median, (self.samples[-2 * quarter:-quarter], self.samples[-quarter:]))
        return later > earlier * (1 + TOLERANCE) + self.noise


def file_sizes(folder: pathlib.Path) -> list[int]:
    sizes = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):  # The server is at work.
                sizes.append(os.path.getsize(os.path.join(parent, name)))
    return sizes


def gauges_of(server: Server, connection: Connection) -> list[Gauge]:
    def metric(name: str, unit: int = 1) -> Callable[[], float]:
        return lambda: value(connection, "SELECT sum(value) FROM system.metrics WHERE metric = %s", name) / unit

    return [
        Gauge("resident MiB", lambda: server.status("VmRSS") / 1024, noise=8),
        Gauge("counted MiB", metric("memory_bytes", unit=2**20), noise=4),
        Gauge("handles", lambda: len(os.listdir(server.proc("fd"))), noise=2),
        Gauge("threads", lambda: server.status("Threads"), noise=2),
        Gauge("mappings", server.mappings, noise=30),
        Gauge("sessions", metric("sessions"), noise=3),
        Gauge("active parts", metric("table_parts"), noise=30),
        Gauge("files", lambda: len(file_sizes(server.data)), noise=30),
        Gauge("disk MiB", lambda: sum(file_sizes(server.data)) / 2**20, noise=8),
    ]


def drive(client: Client, stop: threading.Event) -> None:
    try:
        for rest in client:
            if stop.wait(rest):
                return
    finally:
        stop.set()  # One client's failure ends the run.


def watch(gauges: list[Gauge], minutes: float, stop: threading.Event) -> None:
    """Prints a table, with the median of each gauge's samples in each row."""
    print("minute", *(gauge.name for gauge in gauges), sep="  ")
    start = time.monotonic()
    for sample in range(1, TABLE_ROWS * SAMPLES_PER_ROW + 1):
        minute = minutes * sample / (TABLE_ROWS * SAMPLES_PER_ROW)
        if stop.wait(start + 60 * minute - time.monotonic()):
            return
        for gauge in gauges:
            gauge.samples.append(gauge.read())
        if sample % SAMPLES_PER_ROW == 0:
            cells = (f"{statistics.median(gauge.samples[-SAMPLES_PER_ROW:]):{len(gauge.name)}.0f}" for gauge in gauges)
            print(f"{minute:6.1f}", *cells, sep="  ", flush=True)


def soak(server: Server, minutes: float) -> list[Gauge]:
    stop = threading.Event()
    with server.connect() as connection, concurrent.futures.ThreadPoolExecutor(len(CLIENTS)) as threads:
        connection.execute(SCHEMA)
        gauges = gauges_of(server, connection)
        runs = [threads.submit(drive, client(server), stop) for client in CLIENTS]
        try:
            watch(gauges, minutes, stop)
        finally:
            stop.set()
        for run in runs:
            run.result()
        statements = value(connection, "SELECT value FROM system.metrics WHERE metric = 'queries_total'")
    print(f"{statements:.0f} statements in {server.processor_seconds():.0f} s of the server's processor time")
    return gauges


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", nargs="?", type=float, default=20)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory(prefix="howdah-soak-") as folder:
        configuration = pathlib.Path(folder, "howdah.toml")
        configuration.write_text(f"[backup_disks]\nbackups = '{folder}/backups'\n")
        with Server(pathlib.Path(folder, "data"), [f"--config={configuration}"]) as server:
            gauges = soak(server, minutes)
            server.stop()
    if minutes < LEAST_MINUTES_TO_JUDGE:
        print(f"The answers were right. Growth is judged only in runs of {LEAST_MINUTES_TO_JUDGE} minutes or more.")
        return 0
    grown = [gauge.name for gauge in gauges if gauge.has_grown()]
    print("Still growing: " + ", ".join(grown) if grown else "The answers were right, and nothing grows.")
    return 1 if grown else 0


if __name__ == "__main__":
    sys.exit(main())
