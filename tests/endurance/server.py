"""A Howdah process on a given folder: its two ports, and what the operating system knows of it."""

import http.client
import os
import pathlib
import re
import signal
import subprocess
import urllib.parse
from collections.abc import Sequence
from typing import Any

import psycopg

HOST = "127.0.0.1"
Connection = psycopg.Connection[tuple[Any, ...]]


class Server:
    """Accepts connections once it is constructed. Leaving a `with` block kills it, if it still runs."""

    def __init__(self, data: pathlib.Path, options: Sequence[str] = (), launcher: Sequence[str] = ()) -> None:
        self.data = data
        program = os.environ.get("HOWDAH_BIN", "build/release/howdah")
        command = [*launcher, program, "serve", f"--data={data}", "--port=0", "--http-port=0", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.port = self._announced(r"psql .* -p (\d+)")
        self.http_port = self._announced(r"curl .*:(\d+)/")

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def stop(self) -> None:
        self.process.send_signal(signal.SIGINT)
        expect(self.process.wait(), 0)

    def connect(self) -> Connection:
        return psycopg.connect(host=HOST, port=self.port, user="default", dbname="default", autocommit=True)

    def connect_http(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(HOST, self.http_port)

    def proc(self, name: str) -> pathlib.Path:
        return pathlib.Path("/proc", str(self.process.pid), name)

    def status(self, field: str) -> int:
        """A number from /proc/PID/status. Sizes are in KiB."""
        return int(self.proc("status").read_text().partition(f"\n{field}:")[2].split()[0])

    def processor_seconds(self) -> float:
        user, system = self.proc("stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def mappings(self) -> int:
        return self.proc("maps").read_bytes().count(b"\n")

    def _announced(self, pattern: str) -> int:
        for line in self.process.stdout or ():
            if found := re.search(pattern, line):
                return int(found[1])
        raise RuntimeError("the server did not start")


def post(link: http.client.HTTPConnection, body: str, **parameters: object) -> str:
    link.request("POST", "/?" + urllib.parse.urlencode(parameters), body.encode())
    response = link.getresponse()
    answer = response.read().decode()
    if response.status != 200:
        raise RuntimeError(answer)
    return answer.strip()


def value(connection: Connection, sql: str, *parameters: object) -> Any:
    """The only value of a query's only row."""
    [(only,)] = connection.execute(sql, parameters or None).fetchall()
    return only


def expect(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise AssertionError(f"got {actual!r} instead of {wanted!r}")
