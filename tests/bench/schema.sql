CREATE TABLE events (
    moment DateTime('UTC'), user_id UInt32, product UInt32, kind LowCardinality(String), country LowCardinality(String),
    amount Nullable(Decimal(12, 2)), latency Nullable(Int32), score Float64, tags Array(UInt16), url String,
    properties String
) ENGINE = MergeTree PARTITION BY toYYYYMM(moment) ORDER BY (kind, moment) SETTINGS fsync_after_insert = 1;

CREATE TABLE prices (product UInt32, since DateTime('UTC'), price Decimal(12, 2))
ENGINE = MergeTree ORDER BY (product, since) SETTINGS fsync_after_insert = 1;

-- Many small parts: one for each day.
CREATE TABLE daily (day Date, shop UInt16, visits UInt32)
ENGINE = MergeTree PARTITION BY day ORDER BY shop SETTINGS fsync_after_insert = 1;
