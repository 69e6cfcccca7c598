-- Goes on from what the folder holds: new rows, keys, hashes and states must agree with the stored ones.
USE types;
INSERT INTO states SELECT * FROM sample_states;
OPTIMIZE TABLE states FINAL;
SELECT * APPLY finalizeAggregation FROM states FORMAT TSKV;
CHECK TABLE encodings SETTINGS check_query_single_value_result = 1;

USE engines;
INSERT INTO visits SETTINGS insert_deduplication_token = 'first' VALUES ('2024-01-01', 5000, 'repeated', 0);
INSERT INTO late SETTINGS insert_deduplication_token = 'second' VALUES (30, 'repeated');
ALTER TABLE visits ATTACH PARTITION 202403;
ALTER TABLE late ATTACH PARTITION 2;
OPTIMIZE TABLE visits FINAL;
SELECT count(), sum(id), sum(seconds) FROM visits;
SELECT * FROM late ORDER BY id;
ATTACH TABLE hidden;
SELECT * FROM hidden;
INSERT INTO feed VALUES (7, 'one');
SELECT n, (SELECT count() FROM log_tiny) FROM counts FINAL WHERE name = 'one';

USE shop;
INSERT INTO customers (email) VALUES ('ANN@example.com'), ('di@example.com'), ('ed@example.com')
ON CONFLICT DO NOTHING RETURNING id > 4, email, state;
INSERT INTO sales.orders (customer, amount) VALUES (1, 69999), (1, 70001), (1, 69950)
ON CONFLICT DO NOTHING RETURNING id > 70000, amount;
SELECT nextval('tickets');

RESTORE ALL FROM Disk('backups', 'changes') SETTINGS verify_only = 1 \g /dev/null
RESTORE DATABASE shop AS restored, TABLE engines.masked AS engines.restored FROM Disk('backups', 'changes') \g /dev/null
SELECT count(), sum(id) FROM engines.restored;
USE restored;
SELECT * FROM customers ORDER BY id;
SELECT count(*), sum(id), sum(amount) FROM sales.orders;

BACKUP DATABASE mirror TO Disk('backups', 'mirror') \g /dev/null
RESTORE DATABASE mirror AS copied FROM Disk('backups', 'mirror') SETTINGS plain_engines = 1 \g /dev/null
SELECT * FROM copied.children FINAL WHERE _sign = 1;

\connect -reuse-previous=on "user=reader password=stored"
SELECT currentUser(), getSetting('readonly'), count() FROM engines.people;
