-- Runs after a restart, and then the server is killed: all this is only in the log.
USE types;
INSERT INTO scalars SELECT * REPLACE (id + 10 AS id) FROM scalars;
INSERT INTO states SELECT * FROM sample_states;

USE engines;
CREATE TABLE late (id UInt8, name String) ENGINE = MergeTree PARTITION BY id % 3 ORDER BY id;
INSERT INTO late SETTINGS insert_deduplication_token = 'second' SELECT number, toString(number) FROM numbers(9);
OPTIMIZE TABLE late FINAL;
ALTER TABLE late UPDATE name = 'changed' WHERE id = 3;
DELETE FROM late WHERE id = 6;
ALTER TABLE late DROP PARTITION 1;
ALTER TABLE late DETACH PARTITION 2;
CREATE TABLE dropped AS late;
DROP TABLE dropped;
INSERT INTO replacing VALUES (1, 4, 0), (2, 2, 1);
INSERT INTO summing VALUES (1, 5, 2);
INSERT INTO aggregating VALUES (1, 7);
INSERT INTO coalescing VALUES (1, NULL, 2);
INSERT INTO collapsing VALUES (1, -1);
INSERT INTO versioned VALUES (1, 1, 1);
INSERT INTO joined VALUES (1, 'second'), (2, 'other');
INSERT INTO replicated VALUES (9, 'nine');
INSERT INTO buffer VALUES (6, 'six');

USE shop;
INSERT INTO customers (email) VALUES ('di@example.com');
UPDATE customers SET note = 'changed' WHERE id = 1;
DELETE FROM customers WHERE id = 2;

BACKUP DATABASE shop, TABLE engines.masked TO Disk('backups', 'changes') SETTINGS base_backup = Disk('backups', 'full');
