-- What must be the same after a restore.
SET TimeZone = 'UTC';
SELECT * FROM users ORDER BY id;
SELECT * FROM billing.invoices ORDER BY id;
SELECT * FROM admins;
SELECT * FROM billing.owed ORDER BY email;
SELECT * FROM user_counts ORDER BY role;
SELECT schemaname, sequencename, increment_by, last_value FROM pg_sequences ORDER BY 1, 2;
SELECT table_schema, table_name, column_name, data_type, is_nullable, is_identity, is_generated
FROM information_schema.columns WHERE table_schema IN ('public', 'billing') ORDER BY 1, 2, ordinal_position;
SELECT conname, contype, condeferred FROM pg_constraint WHERE conrelid >= 16384 ORDER BY 1;
SELECT indexname FROM pg_indexes WHERE schemaname IN ('public', 'billing') ORDER BY 1;
SELECT obj_description('users'::regclass), col_description('users'::regclass, 3);
