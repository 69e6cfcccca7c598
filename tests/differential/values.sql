-- Edge cases of PostgreSQL's types and expressions, for compare.py. One statement a line.

-- numeric
SELECT 1.0 / 3, 10 / 4.0, 100000 / 3.0, 1e-10 / 7, 0 / 5.0, 2::numeric / 3 * 3, 123456789012345678901234567890.0 / 7
SELECT 1.10::numeric + 2.345, 1.10::numeric * 2.50, 7.5::numeric % 2, -(1.50::numeric), abs(-1.50::numeric)
SELECT 12345678901234567890123456789012345678901234567890.5 * 2, 1e50, 1e-50
SELECT 'NaN'::numeric + 1, 'Infinity'::numeric * -2, 1 / 'inf'::numeric, 'NaN'::numeric > 1e30, 'inf'::numeric - 'inf'::numeric
SELECT round(2.5::numeric), round(-2.5::numeric), round(1234.567::numeric, -2), round(1.5::numeric, 4), trunc(-1.99::numeric, 1), ceil(-0.5::numeric), floor(-0.5::numeric)
SELECT sqrt(2.0), sqrt(1000000::numeric), 1.5 ^ 2, power(2.0, -2), 2 ^ 10, div(7.5, 2), sign(-3.2), scale(1.230), min_scale(1.230), trim_scale(1.230), mod(7, 2.5)
SELECT 2.5::int, 3.5::float8::int, (-2.5)::numeric::int, 0.1::float8::numeric, 1.005::numeric(5, 2), '1.995'::numeric(5, 2), 1::numeric(50, 20)
SELECT 999.995::numeric(5, 2)
SELECT 1e10::numeric::int
SELECT 'abc'::numeric
SELECT 1::numeric / 0
SELECT sqrt(-1.0)
SELECT 2147483647 + 1
SELECT 40000::smallint
SELECT coalesce(NULL::numeric(5, 2), 0), CASE WHEN true THEN 1 ELSE 2.50 END, greatest(1, 2.5, 2.25), ARRAY[1, 2.50], coalesce(1::bigint, 2.5::float8)
SELECT count(DISTINCT x), sum(x), avg(x), variance(x), stddev_pop(x) FROM (VALUES (1.0), (1.00), (2.5)) AS t (x)
SELECT avg(x), sum(x), var_samp(x) FROM generate_series(1, 10) AS x
SELECT sum(x::real), avg(x::real) FROM generate_series(1, 10) AS x
SELECT 1.0::numeric = 1.00::numeric, 1.0::numeric IN (1.00, 2), 1::numeric = ANY (ARRAY[1.0, 2.25]), ARRAY[1.0::numeric] = ARRAY[1.00::numeric]
SELECT to_char(1234.5::numeric, '9,999.00'), 1.5::numeric::float8, width_bucket(5.5::numeric, 0, 10, 5)
SELECT * FROM generate_series(1::numeric, 2, 0.5)

-- strings
SELECT 'ab'::char(4), 'ab'::char(4) || '|', length('ab'::char(4)), 'ab'::char(4) = 'ab ', 'abcdef'::char(2), 'abcdef'::varchar(3), 'xy'::char
SELECT 'ab'::char(4) LIKE 'ab', upper('ab'::char(4)), concat('ab'::char(4), '|'), 'ab'::char(4) = 'ab'::char(3)
SELECT '\x00ff'::bytea || '\x01', length('\x00ff'::bytea), '\x00ff'::bytea = '\x00ff', encode('abc', 'base64'), decode('00ff', 'hex'), encode(sha256('a'), 'hex')
SELECT 1.50 || 'x', true || 'x', 'x' || DATE '2024-02-29', strpos('été', 't'), starts_with('abc', 'ab'), repeat('ab', 2), char_length('été')
SELECT regexp_replace('abab', 'a', 'x'), regexp_replace('abab', 'A', 'x', 'gi'), regexp_match('abc', '(b)(c)'), translate('abc', 'ab', 'x')
SELECT 'a_c' LIKE 'a\_c', 'abc' NOT SIMILAR TO 'a%', 'abc' LIKE ANY (ARRAY['x%', 'a%']), 'abc' !~~* 'A%', format('%s %I %L', 1, 'A b', 'c')

-- dates and times
SELECT '2024-02-29 21:05:09.5678'::timestamp(2), '2024-02-29 21:05:09.5+00'::timestamptz(0), '08:15:23.56'::time(1)
SELECT DATE '2024-01-31' + INTERVAL '1 month', DATE '2024-01-31' + 1, DATE '2024-03-01' - DATE '2024-02-01', DATE '2024-01-31' + TIME '08:00'
SELECT TIMESTAMP '2024-03-01' - TIMESTAMP '2024-02-01 12:00', age(TIMESTAMP '2024-03-01', TIMESTAMP '2020-02-15'), INTERVAL '1 day' = INTERVAL '24 hours'
SELECT extract(epoch FROM TIMESTAMPTZ '2024-02-29 21:05:09.123456+00'), extract(milliseconds FROM TIME '01:02:03.5'), extract(epoch FROM DATE '2024-01-01')
SELECT TIMESTAMPTZ '2024-02-29 21:05:09+00' AT TIME ZONE '+03', TIMESTAMP '2024-02-29 21:05:09' AT TIME ZONE 'UTC'
SELECT '9999-12-31'::date, '0001-01-01'::date, '1850-06-01'::date + 1, '9999-12-31 23:59:59'::timestamp, '0001-01-01 00:00:00+00'::timestamptz
SELECT '9999-12-31'::date::timestamp, '9999-12-31 23:59'::timestamp::date, '1850-06-01'::timestamp + INTERVAL '1 month', '1850-06-01'::date < '1850-06-02'::timestamptz
SELECT '2024-02-29T21:05:09.123456Z'::timestamptz, '2024-02-29 +09'::date, '2024-02-29 21:05+09'::timestamp
SELECT t = '2024-01-01 00:00:00.5', '2024-01-01 00:00:00.5'::timestamptz = t FROM (SELECT '2024-01-01 00:00:01'::timestamptz(0) AS t) AS one
SELECT '2024-02-30'::date
SELECT pg_typeof(now())::text, pg_typeof(current_date)::text, pg_typeof(localtimestamp)::text, pg_typeof(current_timestamp(3))::text, pg_typeof(localtime)::text, pg_typeof(clock_timestamp())::text, pg_typeof(statement_timestamp())::text
SELECT date_trunc('week', TIMESTAMP '2024-02-29 21:05'), date_trunc('day', DATE '2024-02-29'), INTERVAL '1 day' / 4, INTERVAL '1' DAY * 1.5, to_date('29.02.2024', 'DD.MM.YYYY')
SELECT (DATE '2024-01-01', DATE '2024-02-01') OVERLAPS (DATE '2024-01-15', DATE '2024-03-01')

-- json and jsonb
SELECT '{"b":1, "a":1.50,"b":[1e2,true,null],"é":"\u00e9\n\ud83d\ude00"}'::jsonb, '{"b":1,  "b":2}'::json
SELECT '{"a":1,}'::jsonb
SELECT '01'::json
SELECT '"\u0000"'::jsonb
SELECT j -> 'a', j ->> 'a', j -> 'a' -> 0, j -> 'a' ->> -1, j #> '{a,1}', j #>> ARRAY['a', '1', 'b'], j -> 'x', j -> k, j['a'][0] FROM (SELECT '{"a": [1, {"b": "c"}]}'::jsonb AS j, 'a'::text AS k) AS t
SELECT '{"a": [1,  2]}'::json -> 'a', '{"a": "x"}'::json ->> 'a', json_typeof('[]'), json_array_length('[1]'), json_extract_path_text('{"a": {"b": 1}}', 'a', 'b')
SELECT '{"a": 1.0}'::jsonb = '{"a":1}', '[1, [2]]'::jsonb @> '[[2]]', '["a"]'::jsonb @> '"a"', '{"a": 1}' <@ '{"a": 1, "b": 2}'::jsonb, '["a"]'::jsonb ? 'a', '{"a": 1}'::jsonb ?& '{a,b}'
SELECT '{"a": 1}'::jsonb || '{"b": 2}', '[1]'::jsonb || '{"a": 1}', '{"a": 1, "b": 2}'::jsonb - 'a', '[1, 2]'::jsonb - -1, '{"a": 1, "b": 2}'::jsonb - ARRAY['a', 'b'], '{"a": [1, 2]}'::jsonb #- '{a,0}'
SELECT jsonb_set('{"a": [1]}', '{a,5}', '2'), jsonb_set('{"a": 1}', '{b}', '2', false), jsonb_set('{}', '{a,b}', '1'), jsonb_insert('[1, 2]', '{0}', '9', true), jsonb_pretty('{"a": [1, {}], "b": []}')
SELECT jsonb_set('1', '{a}', '2')
SELECT jsonb_array_length('{}')
SELECT json_build_object('a', 1, 2, true, 'c', ARRAY[1.50], 'd', NULL), json_build_array(), json_build_array(1, 'x', '{"a":1}'::json), jsonb_build_object(), json_strip_nulls('{"a": null, "b": [null]}')
SELECT to_json('a"b'::text), to_json(DATE '2024-02-29'), to_json(TIMESTAMP '2024-02-29 21:05:09.5'), to_json(TIMESTAMPTZ '2024-02-29 21:05+00'), to_json('NaN'::float8), to_json(INTERVAL '1 day'), row_to_json(ROW(1, 'a'))
SELECT row_to_json(t), to_jsonb(t.*) FROM (VALUES (1, 'a'), (2, NULL)) AS t (id, name)
SELECT json_agg(t), jsonb_agg(name), json_object_agg(id, name), jsonb_object_agg(id, name), json_agg(id) FILTER (WHERE id > 5) FROM (VALUES (1, 'a'), (2, NULL)) AS t (id, name)
SELECT coalesce(json_agg(x) FILTER (WHERE x > 5), '[]') FROM generate_series(1, 2) AS x
SELECT * FROM jsonb_each('{"a": 1, "b": "x"}')
SELECT key, value FROM json_each_text('{"a": null, "b": "x"}')
SELECT * FROM jsonb_array_elements('[1, {"a": 2}]') WITH ORDINALITY
SELECT e ->> 'a' AS a, e.value FROM jsonb_array_elements('[{"a": 2}]') AS e
SELECT jsonb_array_elements_text('["a", 1]'), jsonb_object_keys('{"x": 1, "y": 2}')
SELECT ('{"a": 1.6}'::jsonb -> 'a')::int, ('{"a": 1.50}'::jsonb -> 'a')::numeric, ('{"a": true}'::jsonb -> 'a')::boolean, ('{"a": "7"}'::jsonb ->> 'a')::int + 1
SELECT j FROM (VALUES ('{}'::jsonb), ('[]'), ('[2]'), ('10'), ('9'), ('"a"'), ('null'), ('true')) AS t (j) ORDER BY j

-- inet
SELECT '10.0.0.1/8'::inet, '10.0.0.1'::inet::text, '10.0.0.0/8'::cidr, '10.1.2.3'::inet << '10.0.0.0/8', '::1'::inet > '10.0.0.1', network('10.1.2.3/16')
SELECT '10.0.0.1/8'::cidr

-- arrays and rows
SELECT ARRAY[1, 2] || 3, 0 || ARRAY[1], ARRAY['a'] || '{b}', ARRAY[1, NULL] @> ARRAY[NULL::int], ARRAY[1, 2] <@ ARRAY[2, 1, 3], ARRAY[]::int[], (ARRAY[1, 2, 3])[:2], (ARRAY[1, 2, 3])[2:]
SELECT array_to_string(ARRAY[1, NULL, 2], ',', '*'), array_replace(ARRAY[1, 2], 1, 3), array_positions(ARRAY[1, 2, 1], 1), '{1.5,2}'::numeric[], '{a}'::varchar(3)[]
SELECT 1 = ANY (a), 3 > ALL (a), 5 = ANY (a) FROM (VALUES (ARRAY[1, 2]), (ARRAY[1, NULL]), ('{}'), (NULL)) AS t (a)
SELECT array_agg(x ORDER BY x DESC), array_agg(x ORDER BY x % 2, x), array_agg(DISTINCT x % 2), string_agg(x::text, ',' ORDER BY -x) FROM generate_series(1, 4) AS x
SELECT (1, 2) < (1, 3), (1, NULL::int) = (2, 1), (1, NULL::int) = (1, 1), (1, 2) IN ((1, 2), (3, 4)), (1, NULL::int) NOT IN ((1, 2)), (1, NULL::int) IS DISTINCT FROM (1, NULL::int)
SELECT ROW(NULL::int, NULL::int) IS NULL, ROW(1, NULL::int) IS NOT NULL
SELECT 2 BETWEEN SYMMETRIC 3 AND 1, 2 NOT BETWEEN SYMMETRIC 3 AND 1, ~5 AS inverse, 5 & 3, 1 << 4, num_nonnulls(1, NULL), num_nulls(1, NULL)
SELECT x IN (SELECT 1 WHERE false), x NOT IN (SELECT 1 WHERE false), x IN (SELECT NULL::int) FROM (VALUES (1), (NULL)) AS t (x)
SELECT pg_typeof(gen_random_uuid())::text, pg_typeof(1 + 1.5)::text, pg_typeof(random())::text, pg_typeof(count(*))::text

-- zones
SET TIME ZONE INTERVAL '+05:30' HOUR TO MINUTE
SELECT TIMESTAMPTZ '2024-02-29 21:05+00'
SET TIME ZONE -7
SELECT TIMESTAMPTZ '2024-02-29 21:05+00'
SET TIME ZONE 'Europe/Oslo'
SELECT '2024-10-27 02:30'::timestamp::timestamptz, TIMESTAMPTZ '2024-03-30 12:00' + INTERVAL '1 day', '2024-03-31'::date::timestamptz
SET TIME ZONE 'UTC'

-- columns, and what is assigned to them
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy')
CREATE TABLE kinds (id int PRIMARY KEY, c char(3), v varchar(3), n numeric(4, 1), m mood, b bytea, j jsonb, t text, CHECK (v = ANY ((ARRAY['a'::varchar, 'b  ', 'abc'])::text[])))
INSERT INTO kinds VALUES (1.5, 'a', 'b     ', 1.25, 'ok', '\x00ff', '{"b":1,"a":2}', 1.50), (3, 'abc  ', 'abc', '-0.05', 'sad', 'a\\b', '[]', true)
INSERT INTO kinds (id, c) VALUES (4, 'abcd')
INSERT INTO kinds (id, n) VALUES (4, 999.95)
INSERT INTO kinds (id, m) VALUES (4, '1')
INSERT INTO kinds (id, j) VALUES (4, '{')
SELECT id, c, v, n, m::text, b, j, t FROM kinds ORDER BY m DESC
SELECT id FROM kinds WHERE c = 'a' AND b = '\x00ff' AND j = '{"a": 2.0, "b": 1}' AND m > 'sad' AND n = '1.3' AND m IN ('ok', 'happy')
SELECT id, length(c), coalesce(m, 'happy')::text, max(m)::text, c || v FROM kinds GROUP BY id
SELECT indkey[0], EXISTS (SELECT FROM kinds) FROM pg_index WHERE indrelid = 'kinds'::regclass
SELECT t FROM kinds GROUP BY c
SELECT id FROM kinds WHERE m = 'angry'
DROP TABLE kinds
DROP TYPE mood
