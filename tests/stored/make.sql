-- Fills a new server, which then stops cleanly: all this is in the checkpoint, and in parts on disk.
CREATE DATABASE types;
CREATE DATABASE engines;
CREATE DATABASE shop;

USE types;
CREATE TABLE scalars (
    id UInt32, flag Bool, u8 UInt8, u16 UInt16, u64 UInt64, u128 UInt128, i8 Int8, i16 Int16, i32 Int32, i64 Int64,
    i128 Int128, f32 Float32, f64 Float64, d9 Decimal(9, 2), d18 Decimal(18, 6), d38 Decimal(38, 10), text String,
    code FixedString(4), small Enum8('no' = -1, 'yes' = 1), large Enum16('low' = -300, 'high' = 300), key UUID, v4 IPv4,
    v6 IPv6, day Date, old_day Date32, at DateTime, tokyo DateTime('Asia/Tokyo'), exact DateTime64(9, 'Europe/Berlin'),
    maybe Nullable(Int32), word LowCardinality(Nullable(String)), list Array(Array(Nullable(String))),
    pair Tuple(n Int8, s String), names Map(String, Array(UInt8)), tags Nested(name String, value UInt8),
    twice UInt64 MATERIALIZED id * 2 COMMENT 'Stored', next ALIAS id + 1, raw String EPHEMERAL 'abc',
    size UInt8 DEFAULT length(raw), CONSTRAINT few CHECK id < 1000
) ENGINE = MergeTree ORDER BY id;
INSERT INTO scalars VALUES
    (1, true, 255, 65535, 18446744073709551615, '340282366920938463463374607431768211455', -128, -32768, -2147483648,
     -9223372036854775808, '-170141183460469231731687303715884105728', 1.5, -1e300, '-1234567.89', '0.000001',
     '-1234567890123456789012345678.0123456789', 'naïve', 'abcd', 'no', 'high', '00112233-4455-6677-8899-aabbccddeeff',
     '192.0.2.1', '2001:db8::1', '2149-06-06', '1900-01-01', '2024-02-29 23:59:59', '2024-03-01 08:59:59',
     '1969-12-31 23:59:59.123456789', NULL, 'one', [['a', NULL], []], (-1, 'x'), {'k': [1, 2]}, ['a', 'b'], [1, 2], 9),
    (2, false, 0, 0, 0, 0, 127, 32767, 2147483647, 9223372036854775807, 1, nan, inf, 0, 0, 0, '', 'wxyz', 'yes', 'low',
     '00000000-0000-0000-0000-000000000000', '0.0.0.0', '::', '1970-01-01', '2299-12-31', '1970-01-01 00:00:00',
     '2106-01-01 00:00:00', '2200-01-01 00:00:00', 7, NULL, [], (0, ''), {}, [], [], 0);
OPTIMIZE TABLE scalars FINAL;

-- Two blocks. Each column draws one encoding, codec or kind of skip index.
CREATE TABLE encodings (
    delta UInt64, packed UInt8, constant Int32, dictionary Int64, runs UInt32, long_runs UInt64,
    sparse Nullable(Int16), repeated String, distinct_text String CODEC(ZSTD(19)), plain String CODEC(NONE),
    high UInt16 CODEC(Delta, LZ4HC(9)), list Array(UInt8) CODEC(ZSTD),
    INDEX by_range long_runs TYPE minmax GRANULARITY 1, INDEX by_set constant TYPE set(4) GRANULARITY 2,
    INDEX by_value dictionary TYPE bloom_filter(0.01), INDEX by_word repeated TYPE tokenbf_v1(128, 2, 0),
    INDEX by_gram plain TYPE ngrambf_v1(3, 128, 2, 0), PROJECTION totals (SELECT packed, count() GROUP BY packed)
) ENGINE = MergeTree ORDER BY delta;
INSERT INTO encodings
SELECT number * 1000 + number % 2, number % 7, -5, (number % 3 - 1) * 1000000000000, intDiv(number, 6) % 256 * 16000000 + intDiv(number, 1536),
       intHash64(intDiv(number, 5000)), if(number % 1000 = 0, intDiv(number, 1000), NULL),
       concat('word', toString(intDiv(number, 10000)), ' again'), repeat(toString(number % 300), 80),
       if(number = 69000, 'needle', 'hay'), number % 256, range(number % 3)
FROM numbers(70000);
CREATE TABLE unique_strings (text String) ENGINE = MergeTree ORDER BY tuple();
INSERT INTO unique_strings SELECT toString(number) FROM numbers(3000);
OPTIMIZE TABLE unique_strings FINAL;

-- Each family of aggregate functions, and each combinator.
CREATE VIEW samples AS SELECT number AS n, toUInt8(n % 5) AS k, n / 4 AS x, concat('s', toString(k)) AS s FROM numbers(2000);
CREATE VIEW sample_states AS SELECT
    countState() AS counted, sumState(n) AS summed, sumKahanState(x) AS kahan, avgState(toDecimal64(x, 2)) AS mean,
    avgWeightedState(x, k) AS weighted, minState(s) AS lowest, argMaxState(s, n) AS latest, anyState(toNullable(7)) AS some_value,
    groupBitOrState(n) AS bits, groupBitmapState(toUInt32(n % 100)) AS bitmap, uniqState(n % 200) AS few,
    uniqHLL12State(n) AS sketch, uniqCombinedState(s) AS combined, uniqExactState(s, k) AS exactly, uniqUpToState(9)(k) AS up_to,
    quantileState(0.5)(n % 100) AS median_of, quantileExactState(0.9)(k) AS exact_quantile,
    quantileTDigestState(0.5)(k) AS digest, quantileTimingState(0.5)(n % 100) AS timing,
    quantileDDState(0.01, 0.5)(x) AS relative, quantileBFloat16State(0.5)(k) AS short_floats,
    topKState(2)(if(n % 3 = 0, 'a', if(k = 0, 'b', toString(n % 11)))) AS frequent, entropyState(k) AS disorder,
    histogramState(2)(k) AS bars, varPopState(k) AS spread, corrState(k, k) AS correlation,
    studentTTestState(x, k % 2) AS test, cramersVState(k, k) AS association, groupArraySortedState(3)(n) AS smallest,
    groupArrayIfState(n, n < 3) AS firsts, groupUniqArrayState(1) AS members, groupConcatIfState(s, n < 3) AS joined,
    sumMapState([k], [n]) AS by_key, windowFunnelState(10)(toUInt32(n), n = 1, n = 5) AS funnel,
    sequenceMatchState('(?1)(?2)')(toUInt32(n), n = 1, n = 5) AS matched, retentionState(n = 1, n = 9999) AS retained,
    deltaSumState(k) AS rises, intervalLengthSumIfState(n, n + 2, n < 9) AS covered, sparkbarState(5)(k, k) AS drawing,
    sumDistinctState(k) AS distinct_sum, maxOrNullState(k) AS or_null, sumArrayState([k, 1]) AS of_arrays,
    sumForEachState([k, 1]) AS for_each, avgMapState(map(s, k)) AS of_maps, countResampleState(0, 4, 2)(k) AS steps,
    sumArgMaxState(n, k) AS at_most
FROM samples;
CREATE TABLE states ENGINE = AggregatingMergeTree ORDER BY tuple()
AS SELECT * FROM sample_states;
OPTIMIZE TABLE states FINAL;

USE engines;
CREATE TABLE visits (day Date, id UInt32, url String) ENGINE = MergeTree PARTITION BY toYYYYMM(day)
PRIMARY KEY intHash32(id) ORDER BY (intHash32(id), lower(url)) SAMPLE BY intHash32(id) TTL day + INTERVAL 100 YEAR
SETTINGS old_parts_lifetime = 0 COMMENT 'Has masks, a mutation and a detached part';
INSERT INTO visits SETTINGS insert_deduplication_token = 'first'
SELECT toDate('2024-01-01') + number % 90, number, concat('/', toString(number % 4)) FROM numbers(900);
OPTIMIZE TABLE visits FINAL;
ALTER TABLE visits ADD COLUMN seconds UInt16 DEFAULT 1;
ALTER TABLE visits UPDATE seconds = id WHERE id % 2 = 0;
DELETE FROM visits WHERE id % 50 = 0;
ALTER TABLE visits DETACH PARTITION 202403;
CREATE TABLE masked (id UInt32) ENGINE = MergeTree ORDER BY id;
INSERT INTO masked SELECT number FROM numbers(70000);
OPTIMIZE TABLE masked FINAL;
DELETE FROM masked WHERE id % 15 = 0;

CREATE TABLE replacing (id UInt8, version UInt8, gone UInt8) ENGINE = ReplacingMergeTree(version, gone) ORDER BY id;
CREATE TABLE summing (id UInt8, hits UInt32, other UInt8) ENGINE = SummingMergeTree(hits) ORDER BY id;
CREATE TABLE aggregating (id UInt8, most SimpleAggregateFunction(max, UInt8)) ENGINE = AggregatingMergeTree ORDER BY id;
CREATE TABLE coalescing (id UInt8, a Nullable(UInt8), b Nullable(UInt8)) ENGINE = CoalescingMergeTree ORDER BY id;
CREATE TABLE collapsing (id UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY id;
CREATE TABLE versioned (id UInt8, sign Int8, version UInt8) ENGINE = VersionedCollapsingMergeTree(sign, version) ORDER BY id;
INSERT INTO replacing VALUES (1, 5, 0), (2, 1, 0);
INSERT INTO summing VALUES (1, 10, 1);
INSERT INTO aggregating VALUES (1, 10);
INSERT INTO coalescing VALUES (1, 1, NULL);
INSERT INTO collapsing VALUES (1, 1), (2, 1);
INSERT INTO versioned VALUES (1, -1, 1), (2, 1, 1);

CREATE TABLE people (id UInt8, name String) ENGINE = MergeTree ORDER BY id;
CREATE TABLE replicated AS people ENGINE = ReplicatedMergeTree('/stored/replicated', 'only') ORDER BY id;
CREATE TABLE distributed AS people ENGINE = Distributed(alone, engines, people, id);
CREATE TABLE log_tiny AS people ENGINE = TinyLog;
CREATE TABLE log_plain AS people ENGINE = Log;
CREATE TABLE log_stripe AS people ENGINE = StripeLog;
CREATE TABLE logs AS people ENGINE = Merge(engines, '^log_');
CREATE TABLE joined AS people ENGINE = Join(ANY, LEFT, id);
CREATE TABLE memory AS people ENGINE = Memory;
CREATE TABLE hidden AS people ENGINE = MergeTree ORDER BY id;
CREATE TABLE members (id UInt8) ENGINE = Set;
CREATE TABLE buffer AS people
ENGINE = Buffer(engines, log_plain, 1, 3000000000, 3000000000, 1000, 1000, 1000000, 1000000);
CREATE TABLE feed AS people ENGINE = Null;
CREATE MATERIALIZED VIEW to_log TO log_tiny AS SELECT * FROM feed;
CREATE MATERIALIZED VIEW counts ENGINE = SummingMergeTree ORDER BY name AS SELECT name, count() AS n FROM feed GROUP BY name;
CREATE VIEW named AS SELECT name FROM people WHERE id = {id:UInt8};
CREATE DICTIONARY names (id UInt64, name String DEFAULT 'unknown') PRIMARY KEY id
SOURCE(CLICKHOUSE(TABLE 'people' DB 'engines')) LAYOUT(HASHED()) LIFETIME(0);
CREATE FUNCTION linear AS (x, k, b) -> k * x + b;
INSERT INTO distributed VALUES (1, 'one'), (2, 'two');
INSERT INTO feed SELECT * FROM people;
INSERT INTO replicated VALUES (8, 'eight');
INSERT INTO log_plain VALUES (3, 'three');
INSERT INTO log_stripe VALUES (4, 'four');
INSERT INTO joined VALUES (1, 'first');
INSERT INTO hidden VALUES (5, 'five');
INSERT INTO members VALUES (2);
DETACH TABLE hidden PERMANENTLY;

USE shop;
CREATE SCHEMA sales;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE SEQUENCE tickets START 100 INCREMENT 5;
CREATE TABLE customers (
    id serial PRIMARY KEY, email varchar(40) NOT NULL UNIQUE, state mood DEFAULT 'glad', code char(3), age smallint CHECK (age > 0),
    rich boolean, height real, weight double precision, price numeric(10, 2), wealth numeric, photo bytea, key uuid,
    born date, woke time(3), seen timestamp, paid timestamptz(0), waited interval, raw json, facts jsonb, host inet,
    network cidr, scores integer[], note text
);
CREATE UNIQUE INDEX by_email ON customers (lower(email));
COMMENT ON COLUMN customers.email IS 'Unique in any case';
INSERT INTO customers VALUES
    (DEFAULT, 'ann@example.com', 'sad', 'a', 30, true, 1.5, 60.25, 9.99, '1234567890123456789012345678901234567890.50',
     '\x00ff', '00112233-4455-6677-8899-aabbccddeeff', '0001-01-01', '07:30:00.125', '9999-12-31 23:59:59.999999',
     '2024-01-01 12:00:00+02', '1 year 2 days 00:00:03', '{"b": 1,  "a": 2}', '{"b": 1, "a": [true]}', '192.0.2.1',
     '2001:db8::/32', '{1,NULL}', 'first');
OPTIMIZE TABLE customers FINAL;
INSERT INTO customers (email) VALUES ('bob@example.com'), ('cy@example.com');
CREATE TABLE sales.orders (
    id bigint GENERATED ALWAYS AS IDENTITY, customer integer REFERENCES customers ON DELETE CASCADE, amount integer
);
-- The part is large enough for its index to get a file, which the condition keeps small.
CREATE UNIQUE INDEX large_orders ON sales.orders (amount) WHERE amount > 69900;
INSERT INTO sales.orders (customer, amount) SELECT 1 + i / 70000, i FROM generate_series(1, 70000) AS i;
UPDATE sales.orders SET amount = 70001 WHERE amount = 69950;
CREATE VIEW emails AS SELECT email, 7 / 2 AS whole FROM customers;
CREATE MATERIALIZED VIEW order_counts AS SELECT customer, count(*) AS n FROM sales.orders GROUP BY customer;
SELECT nextval('tickets');

CREATE ROLE analyst;
GRANT SELECT ON engines.* TO analyst;
REVOKE SELECT ON engines.masked FROM analyst;
CREATE USER reader PASSWORD 'stored' IN ROLE analyst;
ALTER USER reader SETTINGS readonly = 1;

BACKUP DATABASE shop, TABLE engines.masked TO Disk('backups', 'full');
