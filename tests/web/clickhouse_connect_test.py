"""ClickHouse's official client for Python. It needs the package clickhouse-connect."""

import os
import re
import subprocess
import tempfile
import unittest
from datetime import date, datetime, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path
from uuid import UUID

import clickhouse_connect
from clickhouse_connect.driver.exceptions import DatabaseError, StreamFailureError

PROGRAM = os.environ.get("HOWDAH_BIN", Path(__file__).parents[2] / "build/release/howdah")

VALUES = {
    "Bool": True,
    "Int8": -128,
    "UInt64": 2**64 - 1,
    "Int128": -(2**100),
    "Float32": 1.5,
    "Decimal(9, 2)": Decimal("-12.34"),
    "Decimal(38, 10)": Decimal("12345678901234.0123456789"),
    "String": "é\0",
    "FixedString(2)": b"ab",
    "Enum8('a' = 1, 'b' = 2)": "b",
    "UUID": UUID("00112233-4455-6677-8899-aabbccddeeff"),
    "IPv4": IPv4Address("10.1.2.3"),
    "IPv6": IPv6Address("2001:db8::1"),
    "Date": date(2024, 2, 29),
    "Date32": date(1950, 1, 2),
    "DateTime('Asia/Tokyo')": datetime(2024, 2, 29, 1, 2, 3, tzinfo=timezone.utc),
    "DateTime64(6, 'Asia/Tokyo')": datetime(2024, 2, 29, 1, 2, 3, 456789, tzinfo=timezone.utc),
    "Nullable(Int32)": None,
    "LowCardinality(String)": "x",
    "Array(LowCardinality(Nullable(String)))": ["x", None, "", "x"],
    "Array(Array(UInt8))": [[1], [], [2, 3]],
    "Map(LowCardinality(String), Array(Int8))": {"k": [1]},
    "Tuple(String, Nullable(Float64))": ("a", 0.25),
}


class ClickHouseConnect(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        data = cls.enterClassContext(tempfile.TemporaryDirectory())
        command = [PROGRAM, "serve", "--data", data, "--port", "0", "--http-port", "0"]
        server = cls.enterClassContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        cls.addClassCleanup(server.terminate)
        cls.port = next(int(found[1]) for line in server.stdout if (found := re.search(r"http://.*:(\d+)", line)))

    def connect(self, **options):
        return self.enterContext(clickhouse_connect.get_client(host="127.0.0.1", port=self.port, **options))

    def test_every_type_comes_back_as_it_went_in(self):
        client = self.connect()
        columns = ", ".join(f"c{index} {name}" for index, name in enumerate(VALUES))
        client.command(f"CREATE TABLE typed ({columns}) ENGINE = MergeTree ORDER BY tuple()")
        row = tuple(VALUES.values())
        self.assertEqual(client.insert("typed", [row, row]).written_rows, 2)
        self.assertEqual(client.query("SELECT * FROM typed").result_rows, [row, row])

    def test_rows_stream_under_each_compression(self):
        rows = [(number, f"row {number % 1000}") for number in range(100_000)]
        for method in (False, "lz4", "zstd", "gzip"):
            with self.subTest(method):
                client = self.connect(compress=method)
                client.command("CREATE OR REPLACE TABLE many (id UInt32, text LowCardinality(String)) ENGINE = Memory")
                client.insert("many", rows)
                with client.query_rows_stream("SELECT * FROM many ORDER BY id") as stream:
                    self.assertTrue(list(stream) == rows)

    def test_parameters_come_in_the_url_or_in_a_form(self):
        for in_form in (False, True):
            client = self.connect(form_encode_query_params=in_form)
            result = client.query("SELECT {a:String}, {b:Array(Date)}", {"a": "it's\n", "b": [date(2024, 1, 2)]})
            self.assertEqual(result.first_row, ("it's\n", [date(2024, 1, 2)]))

    def test_a_session_keeps_its_temporary_table(self):
        client = self.connect()
        client.command("CREATE TEMPORARY TABLE own (id UInt8)")
        client.raw_insert("own", insert_block="7\n", fmt="CSV")
        self.assertEqual(client.command("SELECT id FROM own"), 7)

    def test_errors_come_before_and_after_the_first_row(self):
        client = self.connect()
        with self.assertRaisesRegex(DatabaseError, "UNKNOWN_TABLE"):
            client.query("SELECT * FROM absent")
        failing = "SELECT cityHash64(number), intDiv(1, 900000 - number) FROM numbers(1000000)"
        with self.assertRaisesRegex(DatabaseError, "division by zero"):
            client.query(failing)
        with self.assertRaisesRegex(StreamFailureError, "division by zero"):
            with client.query_column_block_stream(failing, settings={"max_threads": 1}) as blocks:
                list(blocks)


if __name__ == "__main__":
    unittest.main()
