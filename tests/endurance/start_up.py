#!/usr/bin/python3
"""Makes a data folder with many tables and parts, and times how long a server takes to start on it."""

import argparse
import contextlib
import os
import pathlib
import sys
import tempfile
import time
from collections.abc import Iterator

sys.dont_write_bytecode = True  # The source tree stays clean.

from server import Connection, Server, expect, value  # noqa: E402

PARTS_PER_TABLE = 10
IDLE_SECONDS = 3
USUAL_FILE_LIMIT = ["prlimit", "--nofile=1024"]


@contextlib.contextmanager
def timed(what: str, server: Server) -> Iterator[None]:
    start, worked = time.monotonic(), server.processor_seconds()
    yield
    report(what, time.monotonic() - start, server.processor_seconds() - worked)


def report(what: str, seconds: float, processor_seconds: float) -> None:
    print(f"{what:<44} {seconds:7.2f} {processor_seconds:10.2f}", flush=True)


def insert(connection: Connection, table: int, rows: int) -> None:
    """Each partition gets a part, so that none can merge."""
    connection.execute(f"""INSERT INTO t{table} SELECT number % {PARTS_PER_TABLE}, now(), cityHash64(number),
                           'page ' || toString(number % 100), number / 7 FROM numbers({rows})""")


def count_parts(connection: Connection) -> int:
    """Reading system.parts also gives each part that is still in the log a folder."""
    return int(value(connection, "SELECT count() FROM system.parts WHERE active"))


def fill(server: Server, tables: int, rows: int) -> None:
    """In two halves, which take equally long if the work is linear."""
    with server.connect() as connection:
        for half in (range(tables // 2), range(tables // 2, tables)):
            with timed(f"Create tables {half.start + 1} to {half.stop}", server):
                for table in half:
                    connection.execute(f"""CREATE TABLE t{table} (shard UInt8, at DateTime, id UInt64, page String,
                                           amount Float64) ENGINE = MergeTree PARTITION BY shard ORDER BY id
                                           TTL at + INTERVAL 1 YEAR""")
            with timed("Fill them", server):
                for table in half:
                    insert(connection, table, rows)
                count_parts(connection)
            with timed(f"List {half.stop * PARTS_PER_TABLE} parts", server):
                expect(count_parts(connection), half.stop * PARTS_PER_TABLE)


def evict(folder: pathlib.Path) -> None:
    """Takes the files' contents out of the page cache. Their names and inodes stay cached."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with open(os.path.join(parent, name), "rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def start(what: str, data: pathlib.Path) -> Server:
    """Times it up to the answer to a first query."""
    begin = time.monotonic()
    server = Server(data, launcher=USUAL_FILE_LIMIT)
    with server.connect() as connection:
        expect(value(connection, "SELECT uniqExact(shard) FROM t0"), PARTS_PER_TABLE)
    report(what, time.monotonic() - begin, server.processor_seconds())
    return server


def measure(data: pathlib.Path, tables: int, rows: int) -> None:
    with Server(data, launcher=USUAL_FILE_LIMIT) as server:
        fill(server, tables, rows)
        server.stop()
    with start("Start after a clean stop", data) as server, server.connect() as connection:
        for table in range(0, tables, 100):  # Leaves rows that only the log has.
            insert(connection, table, rows)
    start("Start after kill -9", data).stop()
    evict(data)
    with start("Start with no file in the page cache", data) as server, server.connect() as connection:
        with timed("Read every table", server):
            total = sum(value(connection, f"SELECT countIf(id != 1) FROM t{table}") for table in range(tables))
        expect(total, rows * (tables + len(range(0, tables, 100))))
        count_parts(connection)
        with timed("Do nothing", server):
            time.sleep(IDLE_SECONDS)
        print(f"{server.status('VmRSS') // 1024} MiB resident, {server.mappings()} mappings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="?", type=int, default=2000, help=f"each has {PARTS_PER_TABLE} parts")
    parser.add_argument("--rows", type=int, default=10_000, help="of each table")
    options = parser.parse_args()
    print(f"{'':<44} seconds  processor")
    with tempfile.TemporaryDirectory(prefix="howdah-start-") as folder:
        measure(pathlib.Path(folder), options.tables, options.rows)


if __name__ == "__main__":
    main()
