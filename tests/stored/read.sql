-- Changes nothing. The server that made the folder gives the same answers before it is killed.
SELECT name, engine FROM system.databases WHERE name IN ('types', 'engines', 'shop') ORDER BY name;
SELECT create_table_query FROM system.tables WHERE database IN ('types', 'engines') AND name != 'sample_states'
ORDER BY database, name;

USE types;
SELECT *, twice, next FROM scalars ORDER BY id FORMAT TSKV;
SELECT count(), sum(delta), sum(packed * delta), sum(constant), sum(dictionary), sum(runs), max(long_runs), sum(sparse),
       max(repeated), uniqExact(distinct_text), sum(length(plain)), sum(high), sum(arraySum(list)) FROM encodings;
SELECT * EXCEPT distinct_text FROM encodings WHERE delta IN (0, 1001, 65535001, 65536000, 69000000) ORDER BY delta;
SELECT count() FROM encodings WHERE long_runs = intHash64(3) AND constant = -5 AND dictionary = 1000000000000;
SELECT count() FROM encodings WHERE hasToken(repeated, 'word6') AND plain LIKE '%eedl%';
SELECT count(), sum(toUInt32(text)) FROM unique_strings;
SELECT * APPLY finalizeAggregation FROM states FINAL FORMAT TSKV;

USE engines;
SELECT _partition_id, count(), sum(id), sum(seconds), max(url) FROM visits GROUP BY 1 ORDER BY 1;
SELECT id, url FROM visits WHERE intHash32(id) = intHash32(2);
SELECT table, command FROM system.mutations WHERE database = 'engines' ORDER BY table, command;
SELECT table, partition_id FROM system.detached_parts ORDER BY table, partition_id;
SELECT count(), sum(id) FROM masked;
SELECT * FROM late ORDER BY id;
SELECT * FROM replacing FINAL;
SELECT * FROM summing FINAL;
SELECT * FROM aggregating FINAL;
SELECT * FROM coalescing FINAL;
SELECT * FROM collapsing FINAL;
SELECT * FROM versioned FINAL;
SELECT * FROM replicated ORDER BY id;
SELECT * FROM distributed ORDER BY id;
SELECT _table, * FROM logs ORDER BY id;
SELECT * FROM buffer ORDER BY id;
SELECT * FROM counts FINAL ORDER BY name;
SELECT * FROM named(id = 2);
SELECT count() FROM memory;
SELECT joinGet('joined', 'name', 1), joinGet('joined', 'name', 2), 2 IN members, 3 IN members;
SELECT dictGet('names', 'name', 1), dictGet('names', 'name', 9), linear(2, 3, 4);

USE shop;
SELECT * FROM customers ORDER BY id;
SELECT id FROM customers WHERE lower(email) = 'cy@example.com';
SELECT count(*), sum(id), sum(amount) FROM sales.orders;
SELECT * FROM emails ORDER BY email;
SELECT * FROM order_counts ORDER BY customer;
SELECT indexdef FROM pg_indexes WHERE schemaname IN ('public', 'sales') ORDER BY indexname;
SELECT pg_get_constraintdef(oid) FROM pg_constraint ORDER BY conname;
SELECT col_description('customers'::regclass, 2);
SELECT state, position, failed_tables FROM system.materialized_mysql_databases;
SHOW GRANTS FOR analyst;
SHOW GRANTS FOR reader;
