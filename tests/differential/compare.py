#!/usr/bin/python3
"""Sends the same statements to Howdah and to PostgreSQL 15, and reports where the answers differ.

An answer is a SQLSTATE, or else the command tag, the names and types of the columns, and the bytes of each cell.
"""

import argparse
import pathlib
import random
import sys

sys.dont_write_bytecode = True  # The source tree stays clean.

import servers  # noqa: E402
from statements import Scenario, Statement  # noqa: E402

STATEMENTS_PER_SEED = 100
TEXT, VARCHAR, ARRAYS = 25, 1043, (1007, 1009)


class Comparison:
    def __init__(self, howdah, postgres):
        self.connections = (howdah, postgres)
        self.statements = self.refusals = self.differences = 0

    def check(self, statement, place, binary=False):
        """Gives PostgreSQL's answer, and whether Howdah's is the same."""
        ours, theirs = answers = [connection.run(statement.sql, binary) for connection in self.connections]
        for answer in answers:
            level(answer, statement, binary)
        both_refuse = all(answer.error and answer.error[:2] in ("22", "23") for answer in answers)
        agree = ours == theirs or (both_refuse and statement.may_fail_in_several_ways)
        self.statements += 1
        self.refusals += theirs.error is not None
        if not agree:
            self.differences += 1
            report(place, statement, ours, theirs)
        return theirs, agree

    def run_seed(self, seed):
        """Stops at a difference in a write, after which the two hold different rows."""
        scenario = Scenario(random.Random(seed))
        for number, statement in enumerate(scenario.statements(STATEMENTS_PER_SEED)):
            answer, agree = self.check(statement, f"seed {seed}", binary=number % 4 == 3)
            scenario.succeeded = answer.error is None
            if not agree and not statement.sql.startswith("SELECT"):
                for connection in self.connections:
                    connection.run("ROLLBACK")
                    connection.run("DROP TABLE IF EXISTS child, parent")
                return

    def run_file(self, path):
        """Each line is a statement. Those without a table get PostgreSQL's meaning too."""
        self.connections[0].run("SET dialect = 'postgres'")
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if line and not line.startswith("--"):
                self.check(Statement(line, is_ordered="ORDER BY" in line), f"{path.name}:{number}")
        self.connections[0].run("RESET dialect")


def level(answer, statement, binary):
    """Evens out what the two are known to send differently."""
    if statement.sql.startswith("SELECT") and not statement.sql.startswith("SELECT *"):
        # A result that is computed from varchar and text may be either.
        answer.columns = [(name, TEXT if oid == VARCHAR else oid) for name, oid in answer.columns]
    if binary:
        # PostgreSQL's flag for NULLs may stay set in an array that has lost them.
        arrays = [oid in ARRAYS for _, oid in answer.columns]
        answer.rows = [tuple(cell[:4] + cell[8:] if cell and is_array else cell for cell, is_array in zip(row, arrays))
                       for row in answer.rows]
    if not statement.is_ordered:
        answer.rows.sort(key=repr)


def report(place, statement, ours, theirs):
    print(f"{place}: {statement.sql}")
    for name, answer, other in [("Howdah", ours, theirs), ("PostgreSQL", theirs, ours)]:
        rows = [row for row in answer.rows if row not in other.rows] or answer.rows
        shown = answer.columns if answer.columns != other.columns and not other.error else rows[:3]
        print(f"  {name}:", f"{answer.error} {answer.message}" if answer.error else f"{answer.tag} {shown}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=pathlib.Path, help="files of fixed statements")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=30)
    options = parser.parse_args()
    with servers.howdah() as howdah, servers.postgres() as postgres:
        comparison = Comparison(howdah, postgres)
        for path in options.files:
            comparison.run_file(path)
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            comparison.run_seed(seed)
    print(f"{comparison.statements} statements, {comparison.refusals} refused by PostgreSQL, "
          f"{comparison.differences} differences")
    return 1 if comparison.differences else 0


if __name__ == "__main__":
    sys.exit(main())
