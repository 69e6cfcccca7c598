"""The clients of a soak. Each repeats one step and checks the answers, and none lets the data grow for good."""

import contextlib
import itertools
import json
import random
import shutil
import socket
import time
from collections.abc import Iterator
from concurrent import futures

import psycopg
from psycopg import errors

from server import HOST, Connection, Server, expect, post, value

ACCOUNTS, OPENING_BALANCE, KEPT_TRANSFERS, PAGES = 1000, 100, 500, 200
ENDLESS_QUERY = "SELECT count() FROM numbers(1000000) WHERE sleepEachRow(0.0001) = 0 SETTINGS max_block_size = 100"

SCHEMA = f"""
CREATE TABLE events (at DateTime DEFAULT now(), source LowCardinality(String), batch UInt64, page UInt32, url String)
ENGINE = MergeTree PARTITION BY toStartOfMinute(at) ORDER BY (source, batch) TTL at + INTERVAL 1 MINUTE
SETTINGS old_parts_lifetime = 20;
CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree ORDER BY (source, page) SETTINGS old_parts_lifetime = 20
AS SELECT source, page, count() AS hits FROM events GROUP BY source, page;
CREATE MATERIALIZED VIEW reach ENGINE = AggregatingMergeTree ORDER BY source SETTINGS old_parts_lifetime = 20
AS SELECT source, uniqExactState(page) AS pages FROM events GROUP BY source;
CREATE TABLE prices (item UInt32, price UInt32, version UInt64) ENGINE = ReplacingMergeTree(version) ORDER BY item
SETTINGS old_parts_lifetime = 20;
CREATE TABLE accounts (id integer PRIMARY KEY, balance bigint NOT NULL);
CREATE TABLE transfers (id bigserial PRIMARY KEY, payer integer REFERENCES accounts, details jsonb);
INSERT INTO accounts SELECT id, {OPENING_BALANCE} FROM generate_series(1, {ACCOUNTS}) id
"""

# A client does one step at each `next`, and then yields the seconds to rest.
Client = Iterator[float]


@contextlib.contextmanager
def failing(error: type[psycopg.Error]) -> Iterator[None]:
    with contextlib.suppress(error):
        yield
        raise AssertionError(f"there was no {error.__name__}")


def check_events(connection: Connection, source: str, batch: int, batch_rows: int) -> None:
    """The latest batch is there, and the view has counted it and all before it."""
    expect(value(connection, "SELECT count() FROM events WHERE source = %s AND batch = %s", source, batch), batch_rows)
    expect(value(connection, "SELECT sum(hits) FROM totals FINAL WHERE source = %s", source), batch * batch_rows)


def single_inserts(server: Server) -> Client:
    with server.connect() as connection:
        for batch in itertools.count(1):
            connection.execute("INSERT INTO events (source, batch, page, url) VALUES ('single', %s, %s, %s)",
                               (batch, batch % PAGES, f"/page/{batch}"), prepare=True)
            if batch % 50 == 0:
                check_events(connection, "single", batch, 1)
            yield 0.03


def copies(server: Server) -> Client:
    rows = 20_000
    with server.connect() as connection:
        for batch in itertools.count(1):
            with connection.cursor().copy("COPY events (source, batch, page, url) FROM STDIN") as copy:
                copy.write("".join(f"copy\t{batch}\t{row % PAGES}\t/{batch}/{row}\n" for row in range(rows)))
            check_events(connection, "copy", batch, rows)
            yield 3


def http_inserts(server: Server) -> Client:
    with contextlib.closing(server.connect_http()) as link, server.connect() as connection:
        for batch in itertools.count(1):
            rows = (json.dumps({"source": "http", "batch": batch, "page": page, "url": "/"}) for page in range(PAGES))
            post(link, "\n".join(rows), query="INSERT INTO events FORMAT JSONEachRow")
            check_events(connection, "http", batch, PAGES)
            expect(post(link, "SELECT uniqExactMerge(pages) FROM reach WHERE source = 'http'"), str(PAGES))
            yield 0.5


def mutations(server: Server) -> Client:
    prices: dict[int, int] = {}
    with server.connect() as connection:
        for version in itertools.count(1):
            first, price = random.randrange(1000), random.randrange(1000)
            items = range(first, first + 50)
            chosen = f"item BETWEEN {items[0]} AND {items[-1]}"
            if version % 10 == 0:
                connection.execute(f"DELETE FROM prices WHERE {chosen}")
                prices = {item: old for item, old in prices.items() if item not in items}
            elif version % 10 == 5:
                connection.execute(f"ALTER TABLE prices UPDATE price = {price} WHERE {chosen}")
                prices |= {item: price for item in items if item in prices}
            else:
                connection.execute(f"INSERT INTO prices SELECT number, {price}, {version} FROM numbers({first}, 50)")
                prices |= dict.fromkeys(items, price)
            expect(dict(connection.execute("SELECT item, price FROM prices FINAL").fetchall()), prices)
            yield 0.5


def payments(server: Server) -> Client:
    with server.connect() as connection:
        while True:
            payer, payee = sorted(random.sample(range(1, ACCOUNTS + 1), 2))  # In order, so that none deadlock.
            amount = random.randint(-10, 10)
            with connection.transaction(force_rollback=amount == 0):
                connection.execute("UPDATE accounts SET balance = balance - %s WHERE id = %s", (amount, payer))
                connection.execute("UPDATE accounts SET balance = balance + %s WHERE id = %s", (amount, payee))
                with failing(errors.UniqueViolation), connection.transaction():
                    connection.execute("INSERT INTO accounts VALUES (%s, 1)", (payer,))
                transfer = value(connection, "INSERT INTO transfers (payer, details) VALUES (%s, %s) RETURNING id",
                                 payer, json.dumps({"payee": payee, "amount": amount}))
            connection.execute("DELETE FROM transfers WHERE id = %s", (transfer - KEPT_TRANSFERS,))
            yield 0.1


def reports(server: Server) -> Client:
    """Their texts and patterns never repeat, so a cache that has no bound shows."""
    with server.connect() as connection:
        for step in itertools.count():
            with connection.transaction():
                connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                expect(value(connection, "SELECT sum(balance) FROM accounts"), ACCOUNTS * OPENING_BALANCE)
                expect(value(connection, "SELECT count(*) FROM transfers JOIN accounts ON payer = accounts.id"),
                       value(connection, "SELECT count(*) FROM transfers"))
                expect(value(connection, "SELECT sum(hits) FROM (SELECT url, count() AS hits FROM events GROUP BY 1)"),
                       value(connection, "SELECT count() FROM events"))
            expect(value(connection, f"SELECT count() FROM events WHERE match(source, '^no.*{step}$')"), 0)
            expect(value(connection, f"""SELECT max(place) FROM (SELECT row_number() OVER (ORDER BY balance + {step})
                                         AS place FROM accounts) ranked"""), ACCOUNTS)
            expect(value(connection, "SELECT count(*) FROM pg_class WHERE relname = 'accounts'"), 1)
            yield 2


def migrations(server: Server) -> Client:
    """Every object gets a name of its own."""
    with server.connect() as connection:
        for step in itertools.count():
            name = f"scratch_{step}"
            for statement in [
                f"CREATE DATABASE {name}",
                f"CREATE USER {name}",
                f"CREATE FUNCTION {name} AS x -> x + 1",
                f"CREATE TABLE {name}.raw (n UInt64) ENGINE = MergeTree ORDER BY n",
                f"CREATE MATERIALIZED VIEW {name}.odd ENGINE = Memory AS SELECT n FROM {name}.raw WHERE n % 2 = 1",
                f"INSERT INTO {name}.raw SELECT number FROM numbers(1000)",
                f"ALTER TABLE {name}.raw ADD COLUMN twice UInt64 DEFAULT 2 * n",
                f"OPTIMIZE TABLE {name}.raw FINAL",
                f"RENAME TABLE {name}.raw TO {name}.numbers",
                f"GRANT SELECT ON {name}.numbers TO {name}",
                f"CREATE DICTIONARY {name}.doubles (n UInt64, twice UInt64) PRIMARY KEY n"
                f" SOURCE(CLICKHOUSE(DB '{name}' TABLE 'numbers')) LAYOUT(HASHED()) LIFETIME(0)",
                f"CREATE TABLE {name} (id serial PRIMARY KEY, label text); INSERT INTO {name} (label) VALUES ('a')",
                f"CREATE UNIQUE INDEX ON {name} (label)",
                f"BEGIN; CREATE TABLE {name}_undone AS SELECT * FROM accounts; ROLLBACK",
            ]:
                connection.execute(statement)
            expect(value(connection, f"SELECT max(dictGet('{name}.doubles', 'twice', n)) FROM {name}.odd"), 1998)
            expect(value(connection, f"SELECT {name}(id) FROM {name}"), 2)
            for kind in ["TABLE", "DATABASE", "FUNCTION", "USER"]:
                connection.execute(f"DROP {kind} {name}")
            yield 1


def backups(server: Server) -> Client:
    backup = "Disk('backups', 'latest')"
    with server.connect() as connection:
        while True:
            connection.execute(f"BACKUP TABLE accounts, TABLE events TO {backup}")
            connection.execute(f"CREATE DATABASE copy; RESTORE TABLE accounts AS copy.accounts FROM {backup}")
            expect(value(connection, "SELECT sum(balance) FROM copy.accounts"), ACCOUNTS * OPENING_BALANCE)
            connection.execute("DROP DATABASE copy")
            shutil.rmtree(server.data.parent / "backups/latest")
            yield 20


def cancels(server: Server) -> Client:
    with server.connect() as connection, futures.ThreadPoolExecutor(1) as thread:
        while True:
            query = thread.submit(connection.execute, ENDLESS_QUERY)
            while futures.wait([query], timeout=0.1).not_done:
                connection.cancel()
            with failing(errors.QueryCanceled):
                query.result()
            with failing(errors.QueryCanceled), connection.transaction():
                connection.execute("SET LOCAL statement_timeout = 5")
                connection.execute("INSERT INTO events (source) SELECT 'abandoned' FROM numbers(1000000000)")
            with failing(errors.OutOfMemory):
                connection.execute("SELECT groupArray(number) FROM numbers(900000) SETTINGS max_memory_usage = 100000")
            with failing(errors.SyntaxError):
                connection.execute("SELECT (")
            yield 2


def visitors(server: Server) -> Client:
    """Each connection leaves things for the server to clear up, and two in three end without a word."""
    for step in itertools.count():
        with contextlib.closing(server.connect()) as connection:
            expect(value(connection, "SELECT count() FROM totals WHERE source = 'abandoned'"), 0)
            connection.execute("SELECT pg_advisory_lock(1)")  # Waits for the end of the previous session.
            connection.execute("CREATE TEMPORARY TABLE notes (id integer PRIMARY KEY); INSERT INTO notes VALUES (1)")
            connection.execute("SELECT balance FROM accounts WHERE id = %s", (step,), prepare=True)
            connection.execute("BEGIN; INSERT INTO events (source) VALUES ('abandoned')")
            connection.execute("INSERT INTO accounts VALUES (0, 1)")
            connection.execute("DECLARE unread CURSOR FOR SELECT url FROM events; FETCH 1 FROM unread")
            if last_words := [b"", b"COPY events FROM STDIN", b"SELECT * FROM numbers(1000000000)"][step % 3]:
                connection.pgconn.send_query(last_words)
                with socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as link:
                    link.shutdown(socket.SHUT_RDWR)
        yield 0.3


def http_visitors(server: Server) -> Client:
    """Sessions that time out inside a transaction, uploads that break off, and results that nobody reads."""
    upload = b"INSERT INTO events (source) FORMAT CSV\n" + b"abandoned\n" * 1000
    for step in itertools.count():
        with contextlib.closing(server.connect_http()) as link:
            for statement in ["BEGIN", "INSERT INTO events (source) VALUES ('abandoned')"]:
                post(link, statement, session_id=step, session_timeout=10)
            link.request("GET", "/metrics")
            expect(b"howdah_table_rows" in link.getresponse().read(), True)
            link.request("POST", "/", ENDLESS_QUERY)
        with socket.create_connection((HOST, server.http_port)) as raw:
            raw.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n" + upload)
            time.sleep(0.01)
        yield 0.5


CLIENTS = [single_inserts, copies, http_inserts, mutations, payments, payments, reports, migrations, backups, cancels,
           visitors, http_visitors]
