"""A throw-away Howdah and a throw-away PostgreSQL 15, and what either answers to a statement."""

import contextlib
import dataclasses
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time

from psycopg import pq

POSTGRES_PROGRAMS = "/usr/lib/postgresql/15/bin"


@dataclasses.dataclass
class Answer:
    error: str | None = None  # The SQLSTATE.
    tag: str = ""
    columns: list = dataclasses.field(default_factory=list)  # The name and the type's OID of each.
    rows: list = dataclasses.field(default_factory=list)  # Each cell as it was sent.
    message: str = dataclasses.field(default="", compare=False)


class Connection:
    def __init__(self, port):
        self.link = pq.PGconn.connect(f"host=127.0.0.1 port={port} user=default dbname=default".encode())
        if self.link.status != pq.ConnStatus.OK:
            raise ConnectionError(self.link.error_message.decode())

    def run(self, sql, binary=False):
        """Sends a simple query, or else an extended one whose results are binary."""
        result = self.link.exec_params(sql.encode(), [], result_format=1) if binary else self.link.exec_(sql.encode())
        if self.link.status != pq.ConnStatus.OK:
            raise ConnectionError(f"the connection was lost in: {sql}")
        if result.status == pq.ExecStatus.FATAL_ERROR:
            state = result.error_field(pq.DiagnosticField.SQLSTATE).decode()
            return Answer(error=state, message=result.error_field(pq.DiagnosticField.MESSAGE_PRIMARY).decode())
        columns = range(result.nfields)
        return Answer(
            tag=result.command_status.decode(),
            columns=[(result.fname(column).decode(), result.ftype(column)) for column in columns],
            rows=[tuple(result.get_value(row, column) for column in columns) for row in range(result.ntuples)],
        )


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


@contextlib.contextmanager
def howdah():
    program = os.environ.get("HOWDAH_BIN", "build/release/howdah")
    with tempfile.TemporaryDirectory(prefix="howdah-test-") as folder:
        command = [program, "serve", "--data", folder, "--port=0", "--http-port=0"]
        with running(command, stdout=subprocess.PIPE, text=True) as server:
            ports = (re.search(r"psql .* -p (\d+)", line) for line in server.stdout)
            yield Connection(next(filter(None, ports))[1])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def connect_once_ready(port, server):
    while True:
        try:
            return Connection(port)
        except ConnectionError:
            if server.poll() is not None:
                raise
            time.sleep(0.05)


@contextlib.contextmanager
def postgres():
    """With the C collation, since Howdah compares strings by their bytes."""
    with tempfile.TemporaryDirectory(prefix="howdah-test-") as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL does not run as root.
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        locale = ["--encoding=UTF8", "--locale=C.UTF-8", "--lc-collate=C"]
        subprocess.run([f"{POSTGRES_PROGRAMS}/initdb", "-D", folder, "-U", "default", "-N", *locale],
                       check=True, **options)
        program = [f"{POSTGRES_PROGRAMS}/postgres", "-F"]
        subprocess.run([program[0], "--single", "-F", "-D", folder, "postgres"],
                       input=b'CREATE DATABASE "default"', check=True, **options)
        port = free_port()
        settings = ["--listen_addresses=127.0.0.1", f"--port={port}", "--unix_socket_directories=",
                    "--timezone=UTC", "--jit=off"]
        with running([*program, "-D", folder, *settings], **options) as server:
            yield connect_once_ready(port, server)
