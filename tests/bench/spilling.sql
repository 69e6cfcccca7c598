-- The workload of tools/bench-spilling, a statement on each line. The outer queries keep the results small.
CREATE TABLE t (id UInt64, k UInt64, user UInt32, v UInt32, s String) ENGINE = MergeTree ORDER BY id;
INSERT INTO t SELECT number, intHash64(number % 15000000), intHash32(number) % 200000, intHash32(number) % 997, concat('https://example.com/page/', toString(intHash64(number % 10000000))) FROM numbers(20000000);
/* group_integers */ SELECT count(), max(n), max(total) FROM (SELECT count() AS n, sum(v) AS total FROM t GROUP BY k);
/* group_strings */ SELECT count(), max(n), max(total) FROM (SELECT count() AS n, sum(v) AS total FROM t GROUP BY s);
/* count_distinct */ SELECT count(DISTINCT k) FROM t;
/* distinct_strings */ SELECT sum(length(s)) FROM (SELECT DISTINCT s FROM t);
/* sort_integers */ SELECT sum(id), sum(v) FROM (SELECT id, v FROM t ORDER BY k);
/* sort_strings */ SELECT sum(id), sum(length(s)) FROM (SELECT id, s FROM t ORDER BY s);
/* join_integers */ SELECT count(), sum(a.v + b.v) FROM t AS a JOIN t AS b ON a.k = b.k;
/* join_strings */ SELECT count(), sum(a.v + b.v) FROM t AS a JOIN t AS b ON a.s = b.s;
/* window_partitions */ SELECT sum(running) FROM (SELECT sum(v) OVER (PARTITION BY user ORDER BY id) AS running FROM t);
/* window_whole */ SELECT sum(place * v) FROM (SELECT v, rank() OVER (ORDER BY k) AS place FROM t);
