-- A query is followed by DuckDB's spelling of it, where that differs.

-- query: running_sum
SELECT max(total), count() FROM (SELECT sum(product) OVER (PARTITION BY user_id ORDER BY moment) AS total FROM events);

-- query: rank
SELECT country, max(place) FROM (SELECT country, rank() OVER (PARTITION BY country ORDER BY score) AS place FROM events)
GROUP BY country ORDER BY country;

-- query: moving_max
SELECT sum(highest) FROM (
    SELECT max(price) OVER (PARTITION BY product ORDER BY since ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS highest
    FROM prices);

-- query: sort_numbers
SELECT score, user_id FROM events ORDER BY score, user_id LIMIT 10 OFFSET 1200000;

-- query: sort_strings
SELECT url FROM events ORDER BY url DESC LIMIT 10 OFFSET 1200000;

-- query: quantiles
SELECT country, quantilesExact(0.5, 0.9, 0.99)(latency) FROM events GROUP BY country ORDER BY country;
-- duckdb:
SELECT country, quantile_disc(latency, [0.5, 0.9, 0.99]) FROM events GROUP BY country ORDER BY country;

-- query: quantile_sketch
SELECT kind, round(quantileTDigest(0.5)(score) / 70) FROM events GROUP BY kind ORDER BY kind;
-- duckdb:
SELECT kind, round(approx_quantile(score, 0.5) / 70) FROM events GROUP BY kind ORDER BY kind;

-- query: uniq
SELECT toDate(moment) AS day, uniq(user_id) > 1000 FROM events GROUP BY day ORDER BY day;
-- duckdb:
SELECT moment::DATE AS day, approx_count_distinct(user_id) > 1000 FROM events GROUP BY day ORDER BY day;

-- query: uniq_exact
SELECT country, uniqExact(user_id), uniqExact(url) FROM events GROUP BY country ORDER BY country;
-- duckdb:
SELECT country, count(DISTINCT user_id), count(DISTINCT url) FROM events GROUP BY country ORDER BY country;

-- query: array_join
SELECT tag, count() AS n FROM events ARRAY JOIN tags AS tag GROUP BY tag ORDER BY n DESC, tag LIMIT 10;
-- duckdb:
SELECT tag, count() AS n FROM (SELECT unnest(tags) AS tag FROM events) GROUP BY tag ORDER BY n DESC, tag LIMIT 10;

-- query: lambdas
SELECT sum(arraySum(arrayMap(t -> t * 2, arrayFilter(t -> t % 3 = 0, tags)))), countIf(has(tags, 7)) FROM events;
-- duckdb:
SELECT sum(list_sum(list_transform(list_filter(tags, lambda t: t % 3 = 0), lambda t: t * 2))),
    count_if(list_contains(tags, 7)) FROM events;

-- query: maps
SELECT kind, sumMap(map(country, 1))['DE'] FROM events GROUP BY kind ORDER BY kind;
-- duckdb:
SELECT kind, histogram(country)['DE'] FROM events GROUP BY kind ORDER BY kind;

-- query: group_array
SELECT max(length(seen)), count() FROM (SELECT groupArray(product) AS seen FROM events GROUP BY user_id);
-- duckdb:
SELECT max(length(seen)), count() FROM (SELECT list(product) AS seen FROM events GROUP BY user_id);

-- query: json
SELECT JSONExtractString(properties, 'plan') AS plan, avg(JSONExtractInt(properties, 'screen', 'width'))
FROM events WHERE kind = 'search' GROUP BY plan ORDER BY plan;
-- duckdb:
SELECT properties ->> 'plan' AS plan, avg((properties ->> '$.screen.width')::INTEGER)
FROM events WHERE kind = 'search' GROUP BY plan ORDER BY plan;

-- query: regex_match
SELECT count() FROM events WHERE match(url, 'example[0-9]*7[.]org/item/[0-9]{3}[?]');
-- duckdb:
SELECT count() FROM events WHERE regexp_matches(url, 'example[0-9]*7[.]org/item/[0-9]{3}[?]');

-- query: regex_extract
SELECT extract(url, 'ref=([0-9]+)') AS source, count() FROM events GROUP BY source ORDER BY source;
-- duckdb:
SELECT regexp_extract(url, 'ref=([0-9]+)', 1) AS source, count() FROM events GROUP BY source ORDER BY source;

-- query: time_zones
SELECT toHour(moment, 'America/New_York') AS hour, toDayOfWeek(toTimeZone(moment, 'Asia/Kolkata')) AS day, count()
FROM events GROUP BY hour, day ORDER BY hour, day;
-- duckdb:
SELECT hour(timezone('America/New_York', timezone('UTC', moment))) AS hour,
    isodow(timezone('Asia/Kolkata', timezone('UTC', moment))) AS day, count()
FROM events GROUP BY ALL ORDER BY ALL;

-- query: nullable_decimal
SELECT country, sum(amount * 3), count(amount), max(amount), avg(latency), sum(coalesce(latency, 1))
FROM events WHERE amount > 10 OR latency IS NULL GROUP BY country ORDER BY country;

-- query: limit_by
SELECT count(), sum(moment - toDateTime('2024-01-01', 'UTC'))
FROM (SELECT moment FROM events ORDER BY user_id, moment DESC LIMIT 3 BY user_id);
-- duckdb:
SELECT count(), sum(epoch(moment))
FROM (SELECT moment FROM events QUALIFY row_number() OVER (PARTITION BY user_id ORDER BY moment DESC) <= 3);

-- query: asof
SELECT country, sum(price) FROM events ASOF JOIN prices ON events.product = prices.product AND moment >= since
GROUP BY country ORDER BY country;

-- query: rollup
SELECT count(), sum(n) FROM (SELECT count() AS n FROM events GROUP BY ROLLUP (country, kind, product));

-- query: small_parts
SELECT shop, sum(visits) AS total FROM daily GROUP BY shop ORDER BY total DESC, shop LIMIT 10;

-- query: small_parts_point
SELECT day, sum(visits) FROM daily WHERE shop = 77 GROUP BY day ORDER BY day;

-- query: large_result
SELECT moment, user_id, country, amount, score, url FROM events WHERE kind = 'buy' ORDER BY moment, user_id, url, score;
