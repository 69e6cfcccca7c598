"""Random expressions of a wanted type. None fails, and none depends on the order of rows."""

import re

LITERALS = {
    "integer": ["0", "1", "2", "3", "7", "-4", "12", "100"],
    "bigint": ["0", "5", "-9", "3000000000"],
    "numeric": ["0", "1.0", "1.00", "2.5", "-2.5", "0.001", "123.456", "99999.5", "1e3"],
    "double precision": ["0.5", "1.25", "-3", "1024"],
    "text": ["''", "'a'", "'b'", "'Ann'", "'été'", "'a b '", "'it''s'", "'10%'"],
    "boolean": ["true", "false"],
    "date": ["'2024-02-29'", "'2023-12-31'", "'1999-01-01'", "'1969-07-20'"],
    "timestamp": ["'2024-02-29 21:05:09.56'", "'2024-01-31 00:00'", "'1985-06-15 12:30:45.123456'"],
    "timestamptz": ["'2024-03-31 01:30:00+00'", "'2020-01-01 09:00+09'", "'2001-09-09 01:46:40.5-04'"],
    "time": ["'00:00'", "'08:15:23.5'", "'23:59:59'"],
    "interval": ["'1 day'", "'90 minutes'", "'1 mon 2 days 03:04:05'", "'-3 days'", "'1 year'"],
    "uuid": ["'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'00000000-0000-0000-0000-000000000001'"],
    "bytea": [r"'\x'", r"'\x00ff'", "'abc'"],
    "inet": ["'10.0.0.1'", "'10.0.0.0/8'", "'9.1.2.3/16'", "'::1'"],
    "jsonb": [
        "'{}'", "'[1, 2.50, \"a\"]'", "'{\"b\": [1, {\"a\": null}], \"a\": \"x\"}'",
        "'{\"a\": {\"b\": true}, \"aa\":1}'",
    ],
    "integer[]": ["'{}'", "'{1,2,3}'", "'{7,NULL}'", "'{2}'"],
    "text[]": ["'{}'", "'{a,b}'", "'{\"a b\",Ann}'"],
}

# `<type>` stands for an expression of that type.
FORMS = {
    "integer": [
        "<integer> + <integer>", "<integer> - <integer>", "<integer> * 3", "<integer> / nullif(<integer>, 0)",
        "<integer> % 5", "abs(<integer>)", "- <integer>", "length(<text>)", "position('a' IN <text>)",
        "<date> - <date>", "(<numeric> % 1000)::integer", "cardinality(<integer[]>)", "<integer[]>[1]",
        "octet_length(<bytea>)", "<boolean>::integer", "masklen(<inet>)", "array_position(<text[]>, <text>)",
        "array_length(<text[]>, 1)",
    ],
    "bigint": ["<bigint> + <integer>", "<integer>::bigint", "<bigint> / 7", "<bigint> - <bigint>"],
    "numeric": [
        "<numeric> + <numeric>", "<numeric> - <integer>", "<numeric> * 1.5", "<numeric> / nullif(<numeric>, 0)",
        "<numeric> / 3", "<numeric> % 2.5", "round(<numeric>, 2)", "round(<numeric>)", "trunc(<numeric>, 1)",
        "ceil(<numeric>)", "floor(<numeric>)", "abs(<numeric>)", "<bigint>::numeric", "<double precision>::numeric",
        "(<numeric> % 1000)::numeric(8, 1)", "sqrt(abs(<numeric>))", "extract(year FROM <date>)",
        "extract(second FROM <timestamp>)", "extract(epoch FROM <interval>)", "extract(dow FROM <timestamptz>)",
    ],
    "double precision": [
        "<double precision> + <integer>", "<double precision> * 2", "<integer>::float8",
        "date_part('hour', <timestamptz>)",
    ],
    "text": [
        "<text> || <text>", "<text> || <integer>", "upper(<text>)", "lower(<text>)", "substring(<text> FROM 2 FOR 2)",
        "trim(<text>)", "left(<text>, 2)", "replace(<text>, 'a', 'é')", "concat(<text>, <numeric>, <boolean>)",
        "<numeric>::text", "<timestamptz>::text", "<interval>::text", "<boolean>::text", "<jsonb>::text",
        "<integer[]>::text", "<jsonb> ->> 'a'", "<jsonb> #>> '{b,0}'", "jsonb_typeof(<jsonb>)",
        "array_to_string(<text[]>, ',')", "to_char(<timestamp>, 'YYYY-MM-DD HH24:MI')", "md5(<text>)",
        "encode(<bytea>, 'hex')", "<uuid>::text", "host(<inet>)", "split_part(<text>, ' ', 1)", "<text>::char(3)::text",
    ],
    "boolean": [
        "<boolean> AND <boolean>", "<boolean> OR <boolean>", "NOT <boolean>", "<boolean> IS TRUE", "<text> LIKE 'a%'",
        "<text> ILIKE '%N_'", "<text> ~ '^[a-z]'", "<text> SIMILAR TO '(a|b)%'",
        "<integer> BETWEEN SYMMETRIC <integer> AND <integer>", "<integer> = ANY (<integer[]>)",
        "<integer> <> ALL (<integer[]>)", "<integer> < ANY (<integer[]>)", "<integer> < <numeric>",
        "<date> <= <timestamp>", "(<integer>, <text>) < (<integer>, <text>)",
        "(<integer>, <numeric>) = (<integer>, <numeric>)", "<jsonb> @> <jsonb>", "<jsonb> ? <text>",
        "<jsonb> ?| <text[]>", "<text[]> && <text[]>", "<integer[]> @> <integer[]>", "<inet> <<= <inet>",
    ],
    "date": ["<date> + <integer> % 1000", "<timestamp>::date", "<timestamptz>::date"],
    "timestamp": [
        "<timestamp> + <interval>", "<date> - <interval>", "date_trunc('month', <timestamp>)",
        "<timestamptz> AT TIME ZONE 'Asia/Tokyo'", "<timestamp>::timestamp(1)",
    ],
    "timestamptz": [
        "<timestamptz> - <interval>", "<timestamp> AT TIME ZONE 'Europe/Oslo'", "date_trunc('day', <timestamptz>)",
        "<date>::timestamptz",
    ],
    "time": ["<timestamp>::time", "<time> + <interval>"],
    "interval": ["<interval> + <interval>", "<interval> * 2", "- <interval>", "<time> - <time>"],
    "uuid": [],
    "bytea": ["<bytea> || <bytea>"],
    "inet": [],
    "jsonb": [
        "<jsonb> -> 'a'", "<jsonb> -> 1", "<jsonb> || <jsonb>", "jsonb_build_array(<jsonb>, <text>) - 'a'",
        "to_jsonb(<text[]>)", "to_jsonb(<timestamptz>)", "jsonb_build_object('k', <numeric>, 'a', <boolean>)",
        "jsonb_set(jsonb_build_object('a', <jsonb>), '{b}', <jsonb>)", "jsonb_strip_nulls(<jsonb>)",
    ],
    "integer[]": [
        "<integer[]> || <integer[]>", "array_append(<integer[]>, <integer>)", "ARRAY[<integer>::integer, <integer>]",
        "array_remove(<integer[]>, <integer>)", "<integer[]>[2:3]",
    ],
    "text[]": ["string_to_array(<text>, ' ')", "ARRAY[<text>::text]"],
}

# `<same>` stands for the wanted type, and `<any>` for any one type.
ANY_TYPE_FORMS = [
    "coalesce(<same>, <same>)", "CASE WHEN <boolean> THEN <same> ELSE <same> END",
    "CASE <integer> WHEN 1 THEN <same> END", "nullif(<same>, <same>)",
]
COMPARISONS = [
    "<any> = <any>", "<any> <> <any>", "<any> < <any>", "<any> >= <any>", "<any> IS NULL",
    "<any> IS DISTINCT FROM <any>", "<any> IN (<any>, <any>)",
]

TYPES = list(LITERALS)
OPERAND = re.compile(r"<([a-z][a-z \[\]]*)>")


class Expressions:
    """Makes expressions over `columns`, a list of (name, type)."""

    def __init__(self, random, columns):
        self.random = random
        self.columns = columns

    def literal(self, type_name):
        return "NULL" if self.random.random() < 0.1 else self.random.choice(LITERALS[type_name])

    def leaf(self, type_name):
        names = [name for name, column_type in self.columns if column_type == type_name]
        if names and self.random.random() < 0.75:
            return self.random.choice(names)
        return f"(CAST({self.literal(type_name)} AS {type_name}))"

    def of(self, type_name, depth=2):
        if depth == 0 or self.random.random() < 0.2:
            return self.leaf(type_name)
        compares = type_name == "boolean" and self.random.random() < 0.5
        form = self.random.choice(COMPARISONS if compares else 2 * FORMS[type_name] + ANY_TYPE_FORMS)
        stands_for = {"same": type_name, "any": self.any_type()}
        return "(" + OPERAND.sub(lambda found: self.of(stands_for.get(found[1], found[1]), depth - 1), form) + ")"

    def any_type(self):
        """Mostly one that a column has."""
        return self.random.choice(TYPES + 3 * [column_type for _, column_type in self.columns])
