#!/usr/bin/python3
"""Opens the data folder of each format version, and compares its answers. `--add` makes that of this version."""

import contextlib
import ctypes
import difflib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

Command = list[str | Path]

HERE = Path(__file__).resolve().parent
HOWDAH = os.environ.get("HOWDAH_BIN", HERE.parent.parent / "build/release/howdah")
CONFIGURATION = """
[cluster]
secret = "only for the test of stored data"
[[clusters.alone.shards]]
replicas = ["127.0.0.1:{port}"]
[backup_disks]
backups = "{folder}/backups"
"""


class Server:
    """On the data and the backups in `folder`."""

    def __init__(self, folder: Path, more_configuration: str = "") -> None:
        self.port = free_port()
        (folder / "howdah.toml").write_text(CONFIGURATION.format(port=self.port, folder=folder) + more_configuration)
        self.command: Command = [HOWDAH, "serve", "--data", folder / "data", "--config", folder / "howdah.toml",
                                 f"--port={self.port}", "--http-port=0"]

    @contextlib.contextmanager
    def running(self, stop: int = signal.SIGINT) -> Iterator["Server"]:
        with subprocess.Popen(self.command, stdout=subprocess.PIPE, text=True) as process:
            try:
                require(any("psql " in line for line in process.stdout or []), "the server does not start")
                yield self
            finally:
                process.send_signal(stop)
                process.communicate()

    def psql(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command: Command = ["psql", "-XqAt", "--set=ON_ERROR_STOP=1", "--host=127.0.0.1", f"--port={self.port}",
                            "--username=default", *arguments]
        environment = os.environ | {"PGCLIENTENCODING": "UTF8", "PGTZ": "UTC"}
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False)

    def await_answer(self, query: str, answer: str) -> None:
        wait_until(lambda: self.psql("--command", query).stdout.strip() == answer, f"{query} never gives {answer}")

    def run(self, script: str) -> str:
        result = self.psql("--file", HERE / script)
        require(result.returncode == 0, result.stderr)
        return result.stdout


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"FAIL: {failure}")


def require_same(expected: str, found: str) -> None:
    lines = difflib.unified_diff(expected.splitlines(), found.splitlines(), "expected", "found", n=1, lineterm="")
    require(expected == found, "\n".join(["the answers differ", *lines]))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def scratch_folder(archive: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="howdah-test-") as folder:
        if archive:
            subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)
        yield Path(folder)


def version_of(file: Path) -> int:
    return int.from_bytes(file.read_bytes()[8:16], "little")


def answers_of(archive: Path) -> tuple[str, str]:
    with scratch_folder(archive) as folder, Server(folder).running() as server:
        return server.run("read.sql"), server.run("write.sql")


def wait_until(condition: Callable[[], bool], failure: str) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        require(time.monotonic() < deadline, failure)
        time.sleep(0.1)


@contextlib.contextmanager
def killed_at_the_end(command: Command) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


@contextlib.contextmanager
def mariadb() -> Iterator[tuple[int, Callable[[str], bool]]]:
    """Gives its port, and a function that runs SQL there and tells whether that succeeded."""
    with scratch_folder() as folder:
        port, place = free_port(), ["--no-defaults", f"--socket={folder}/socket"]
        options = [*place, f"--datadir={folder}/data", f"--log-error={folder}/log", "--innodb-log-file-size=8M",
                   *(["--user=root"] if os.geteuid() == 0 else [])]
        subprocess.run(["mariadb-install-db", *options, "--auth-root-authentication-method=normal"],
                       stdout=subprocess.DEVNULL, check=True)

        def run(sql: str) -> bool:
            command = ["mariadb", *place, "--user=root", "--execute", sql]
            return subprocess.run(command, capture_output=True, check=False).returncode == 0

        with killed_at_the_end(["/usr/sbin/mariadbd", *options, "--bind-address=127.0.0.1", f"--port={port}",
                                "--server-id=1", "--log-bin=binlog", "--binlog-format=ROW"]):
            wait_until(lambda: run("DO 0"), "MariaDB does not start")
            yield port, run


@contextlib.contextmanager
def zookeeper() -> Iterator[str]:
    """Gives the configuration that names it."""
    with scratch_folder() as folder:
        port = free_port()
        (folder / "zoo.cfg").write_text(f"tickTime=500\ndataDir={folder}\nclientPort={port}\n"
                                        "clientPortAddress=127.0.0.1\nadmin.enableServer=false\npreAllocSize=1024\n")
        with killed_at_the_end(["java", "-Xmx128m", "-cp", "/usr/share/java/zookeeper.jar",
                                "org.apache.zookeeper.server.ZooKeeperServerMain", folder / "zoo.cfg"]):
            yield f'[zookeeper]\nhosts = ["127.0.0.1:{port}"]\n'


def copy_from_mysql(server: Server) -> None:
    """Leaves a copy that has failed for good, so that opening the folder connects to nothing."""
    with mariadb() as (port, run):
        require(run((HERE / "mysql.sql").read_text()), "mysql.sql fails")
        engine = f"MaterializeMySQL('127.0.0.1:{port}', 'lab', 'root', '')"
        server.psql("--command", f"CREATE DATABASE mirror ENGINE = {engine}")
        server.await_answer("SELECT count() FROM mirror.children", "2")
        run("DELETE FROM lab.parents WHERE id = 2")
        server.await_answer("SELECT count() FROM mirror.children", "1")
        run("KILL USER root")
        run("RESET MASTER")
        server.await_answer("SELECT state FROM system.materialized_mysql_databases", "failed")


def add_current_version() -> None:
    with scratch_folder() as folder, zookeeper() as coordination:
        server = Server(folder, coordination)
        with server.running():
            server.await_answer("SELECT count() FROM system.distributed_ddl_queue", "0")
            server.run("make.sql")
            copy_from_mysql(server)
        with server.running(stop=signal.SIGKILL):
            server.run("make_more.sql")
            before_the_crash = server.run("read.sql")
        archive = HERE / f"format-{version_of(folder / 'data/checkpoint')}.tar.xz"
        subprocess.run(["tar", "--create", "--xz", "--sort=name", "--owner=0", "--group=0", "--file", archive,
                        "--directory", folder, "data", "backups"], check=True)
    read, written = answers_of(archive)
    require_same(before_the_crash, read)
    answers_file(archive).write_text(read + written, encoding="utf-8")
    print(f"wrote {archive.name} ({archive.stat().st_size // 1024} KB) and {answers_file(archive).name}")


def answers_file(archive: Path) -> Path:
    return archive.with_name(archive.name.replace(".tar.xz", ".txt"))


def make_newer(file: Path, sealed_bytes: int | None = None) -> str:
    """Gives a file the next version and a right checksum, and returns the words that must refuse it."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.argtypes, xxh3.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    old, version = file.read_bytes(), version_of(file) + 1
    end = sealed_bytes or len(old)
    covered = old[:8] + version.to_bytes(8, "little") + old[16:end - 8]
    file.write_bytes(covered + xxh3(covered, len(covered)).to_bytes(8, "little") + old[end:])
    return f'{file.name}" has format version {version}'


def contents_of(folder: Path) -> dict[Path, object]:
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def check_newer_folder_is_refused(archive: Path, pattern: str, sealed_bytes: int | None = None) -> None:
    with scratch_folder(archive) as folder:
        refusal = make_newer(max(folder.glob(pattern)), sealed_bytes)
        before = contents_of(folder / "data")
        result = subprocess.run(Server(folder).command, capture_output=True, text=True, timeout=60, check=False)
        require(result.returncode == 1 and refusal in result.stderr, f"a newer {pattern} gives: {result.stderr}")
        require(contents_of(folder / "data") == before, f"refusing a newer {pattern} has changed the folder")


def check_newer_backup_is_refused(archive: Path) -> None:
    with scratch_folder(archive) as folder, Server(folder).running() as server:
        refusal = make_newer(folder / "backups/full/contents")
        restore = "RESTORE DATABASE shop AS restored FROM Disk('backups', 'full')"
        errors = server.psql("--set=VERBOSITY=verbose", "--command", restore).stderr
        require("0A000" in errors and refusal in errors, f"a newer backup gives: {errors}")


def current_version() -> int:
    with scratch_folder() as folder, Server(folder).running():
        return version_of(folder / "data/checkpoint")


def check_all() -> None:
    for archive in sorted(HERE.glob("format-*.tar.xz")):
        require_same(answers_file(archive).read_text(encoding="utf-8"), "".join(answers_of(archive)))
        print(f"ok: {archive.name}")
    current = HERE / f"format-{current_version()}.tar.xz"
    require(current.exists(), f"{current.name} is missing: run tests/stored/check.py --add")
    check_newer_folder_is_refused(current, "data/checkpoint")
    check_newer_folder_is_refused(current, "data/log/*.log", sealed_bytes=32)
    check_newer_backup_is_refused(current)
    print("ok: a newer format is refused")


require(sys.argv[1:] in ([], ["--add"]), "the only option is --add")
if sys.argv[1:]:
    add_current_version()
else:
    check_all()
