"""Random definitions, writes, transactions and queries over a parent table and a child table."""

import dataclasses

from expressions import TYPES, Expressions

# What a column may be declared as, beside the plain type.
NARROWER = {
    "integer": ["smallint"],
    "numeric": ["numeric(12, 2)", "numeric(65, 30)"],
    "text": ["varchar(200)"],
    "timestamp": ["timestamp(3)"],
    "timestamptz": ["timestamptz(0)"],
}
AGGREGATES = {
    "integer": ["sum", "avg", "min", "max", "var_pop", "stddev"],
    "bigint": ["sum", "avg", "max"],
    "numeric": ["sum", "avg"],
    "double precision": ["sum", "min"],
    "text": ["min", "max"],
    "boolean": ["bool_and", "bool_or"],
    "date": ["min", "max"],
    "timestamptz": ["min", "max"],
    "interval": ["sum"],
}
# Which of several equal values a group shows is open, so these are shown in one form.
SHOWN_AS = {"numeric": "trim_scale({})", "interval": "justify_interval({})"}
KEYS = 12


@dataclasses.dataclass
class Statement:
    sql: str
    is_ordered: bool = False
    # Of several errors, which comes first depends on the order of rows and of checks.
    may_fail_in_several_ways: bool = False


class Scenario:
    """Gives statements one by one. `succeeded` says whether the last one did."""

    def __init__(self, random):
        self.random = random
        self.columns = {"parent": [], "child": []}
        self.succeeded = True
        self.names = (f"c{number}" for number in range(1_000_000))

    def statements(self, count):
        yield from self.create()
        kinds = [self.insert, self.update, self.delete, self.query, self.transaction, self.alter]
        for kind in [self.insert] * 10 + self.random.choices(kinds, [6, 3, 1, 16, 1, 1], k=count):
            yield from kind()
        yield from self.show_all()
        yield Statement("DROP TABLE child, parent")

    def chance(self, probability):
        return self.random.random() < probability

    def table(self):
        return self.random.choice(list(self.columns))

    def key(self):
        return self.random.randint(1, KEYS)

    def over(self, *tables):
        return Expressions(self.random, [(f"{table}.{name}", kind) for table in tables
                                         for name, kind in [("id", "integer"), *self.columns[table]]])

    # Definitions.

    def new_column(self):
        name, kind = next(self.names), self.random.choice(TYPES + ["integer", "numeric", "text"])
        sql = f"{name} {self.random.choice([kind, *NARROWER.get(kind, [])])}"
        if self.chance(0.3):
            sql += f" DEFAULT {self.over().literal(kind)}"
        return (name, kind), sql + self.random.choices(["", " NOT NULL", " UNIQUE"], [20, 1, 1])[0]

    def create(self):
        action = self.random.choice([
            "", "ON DELETE CASCADE", "ON DELETE SET NULL ON UPDATE CASCADE", "DEFERRABLE INITIALLY DEFERRED",
        ])
        for table, link in [("parent", "CHECK (link <> 7)"), ("child", f"REFERENCES parent {action}")]:
            columns, definitions = zip(*(self.new_column() for _ in range(6)))
            self.columns[table] = [("link", "integer"), *columns]
            yield Statement(f"CREATE TABLE {table} "
                            f"(id integer PRIMARY KEY, link integer {link}, {', '.join(definitions)})")

    def alter(self):
        table = self.table()
        columns = self.columns[table]
        column, definition = self.new_column()
        name, kind = self.random.choice(columns[1:])
        others = [other for other in columns if other[0] != name]
        changes = [
            (f"ADD COLUMN {definition}", [*columns, column]),
            (f"RENAME COLUMN {name} TO {column[0]}", [*others, (column[0], kind)]),
            (f"ALTER COLUMN {name} {self.random.choice(['SET', 'DROP'])} NOT NULL", columns),
            (f"ALTER COLUMN {name} SET DEFAULT {self.over().literal(kind)}", columns),
            (f"ALTER COLUMN {name} DROP DEFAULT, ALTER COLUMN {name} TYPE text USING {name}::text",
             [*others, (name, "text")]),
            (f"ADD UNIQUE (link, {name})", columns),
            (f"ADD CHECK (id <> {self.key()} OR {name} IS NULL)", columns),
        ] + [(f"DROP COLUMN {name}", others)] * (len(columns) > 3)
        change, after = self.random.choice(changes)
        yield Statement(f"ALTER TABLE {table} {change}", may_fail_in_several_ways=True)
        if self.succeeded:
            self.columns[table] = after

    # Writes.

    def value(self, name, kind):
        return str(self.key()) if name == "link" and self.chance(0.8) else self.over().literal(kind)

    def returning(self, table):
        return f" RETURNING {table}.*" if self.chance(0.5) else ""

    def insert(self):
        table = self.table()
        columns = [column for column in self.columns[table] if self.chance(0.85)]
        keys = self.random.sample(range(1, KEYS + 1), self.random.choice([1, 1, 2, 3]))
        rows = ", ".join(f"({', '.join([str(key), *(self.value(*column) for column in columns)])})" for key in keys)
        name = self.random.choice(self.columns[table])[0]
        conflict = self.random.choice([
            "", " ON CONFLICT DO NOTHING", f" ON CONFLICT (id) DO UPDATE SET {name} = excluded.{name}",
        ])
        names = ", ".join(["id", *(name for name, _ in columns)])
        yield Statement(f"INSERT INTO {table} ({names}) VALUES {rows}{conflict}{self.returning(table)}",
                        may_fail_in_several_ways=len(keys) > 1)

    def update(self):
        """Computed values go to one row, since PostgreSQL checks uniqueness row by row."""
        table = self.table()
        name, kind = self.random.choice([("id", "integer"), *self.columns[table]])
        if name == "id" or (kind in ("integer", "numeric", "text", "date") and self.chance(0.5)):
            value, condition = self.key() if name == "id" else self.over(table).of(kind, 1), f"id = {self.key()}"
        else:
            value, condition = self.value(name, kind), self.over(table).of("boolean")
        yield Statement(f"UPDATE {table} SET {name} = {value} WHERE {condition}{self.returning(table)}",
                        may_fail_in_several_ways=True)

    def delete(self):
        table = self.table()
        yield Statement(f"DELETE FROM {table} WHERE id % 3 = {self.key() % 3} "
                        f"AND {self.over(table).of('boolean')}{self.returning(table)}")

    def transaction(self):
        before = dict(self.columns)
        ends_well = self.chance(0.5)
        yield Statement("BEGIN")
        yield Statement("SAVEPOINT start")
        for kind in self.random.choices(
                [self.insert, self.update, self.delete, self.query] + [self.alter] * (not ends_well), k=4):
            yield from kind()
            if self.chance(0.2 if self.succeeded else 0.8):
                yield Statement("ROLLBACK TO start")
                self.columns = dict(before)
        yield Statement("COMMIT" if ends_well else "ROLLBACK")
        self.columns = before
        yield from self.show_all()

    # Queries.

    def show_all(self):
        for table in self.columns:
            yield Statement(f"SELECT * FROM {table} ORDER BY id", is_ordered=True)

    def query(self):
        yield self.random.choice([
            self.plain, self.plain, self.sorted, self.grouped, self.joined, self.nested, self.combined, self.windowed,
        ])(self.table())

    def plain(self, table):
        values = self.over(table)
        results = ", ".join(f"{values.of(values.any_type(), 3)} AS r{number}" for number in range(3))
        return Statement(f"SELECT {results} FROM {table} WHERE {values.of('boolean')} OR id % 2 = 0")

    def sorted(self, table):
        values = self.over(table)
        kind = values.any_type()
        # NULLS FIRST and NULLS LAST also place the NULLs inside an array, which they do not in PostgreSQL.
        order = self.random.choice(["", "DESC"] + ["NULLS FIRST", "DESC NULLS LAST"] * (not kind.endswith("[]")))
        return Statement(f"SELECT id FROM {table} ORDER BY {values.of(kind)} {order}, id LIMIT {self.key()} OFFSET 1",
                         is_ordered=True)

    def grouped(self, table):
        values = self.over(table)
        name, kind = self.random.choice(self.columns[table])
        measured = self.random.choice(list(AGGREGATES))
        aggregates = [
            f"{self.random.choice(AGGREGATES[measured])}({values.of(measured)})",
            f"count(DISTINCT {values.of(values.any_type())})",
            f"count(*) FILTER (WHERE {values.of('boolean')})",
            f"jsonb_agg({values.of(values.any_type(), 1)} ORDER BY id)",
            f"string_agg({values.of('text', 1)}, ',' ORDER BY id DESC)",
        ]
        results = ", ".join([SHOWN_AS.get(kind, "{}").format(name), *self.random.sample(aggregates, 3)])
        return Statement(f"SELECT {results} FROM {table} GROUP BY {name}")

    def joined(self, _table):
        kind = self.over("parent").any_type()
        condition = self.random.choice([
            "parent.id = child.link", f"{self.over('parent').leaf(kind)} = {self.over('child').leaf(kind)}",
        ])
        join = self.random.choice(["JOIN", "LEFT JOIN", "RIGHT JOIN"])
        values = self.over("parent", "child")
        return Statement(f"SELECT parent.id, child.id, {values.of(values.any_type())} AS r "
                         f"FROM parent {join} child ON {condition}")

    def nested(self, _table):
        kind = self.over("parent").any_type()
        outer, inner = self.over("parent"), self.over("child")
        subquery = self.random.choice([
            f"EXISTS (SELECT 1 FROM child WHERE child.link = parent.id AND {inner.of('boolean')})",
            f"{outer.leaf(kind)} {self.random.choice(['IN', 'NOT IN'])} (SELECT {inner.leaf(kind)} FROM child)",
            f"(SELECT sum({inner.of('numeric')}) FROM child WHERE child.link = parent.id)",
            "(SELECT json_agg(row_to_json(child) ORDER BY id)::text FROM child WHERE child.link = parent.id)",
        ])
        return Statement(f"SELECT id, {subquery} AS r FROM parent")

    def combined(self, _table):
        kind = self.over("parent").any_type()
        operator = self.random.choice(["UNION", "UNION ALL", "INTERSECT", "EXCEPT", "EXCEPT ALL"])
        terms = (f"SELECT {self.over(table).leaf(kind)} AS r FROM {table}" for table in self.columns)
        return Statement(f"SELECT {SHOWN_AS.get(kind, '{}').format('r')} FROM ({f' {operator} '.join(terms)}) AS terms")

    def windowed(self, table):
        values = self.over(table)
        key = self.random.choice(self.columns[table])[0]
        function = self.random.choice([
            "row_number()", f"sum({values.of('numeric', 1)})", f"lag({values.leaf(values.any_type())})",
        ])
        return Statement(f"SELECT id, rank() OVER (ORDER BY {key}), "
                         f"{function} OVER (PARTITION BY {key} ORDER BY id) FROM {table}")
