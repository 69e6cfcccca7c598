-- An ordinary application's database.
CREATE EXTENSION IF NOT EXISTS "uuid-ossp";
CREATE SCHEMA billing;
CREATE TYPE role AS ENUM ('member', 'admin');
CREATE TABLE users (
    id serial PRIMARY KEY,
    token uuid NOT NULL DEFAULT uuid_generate_v4(),
    email varchar(80) NOT NULL UNIQUE,
    "displayName" text,
    role role NOT NULL DEFAULT 'member',
    state varchar(10) DEFAULT 'new' CHECK (state IN ('new', 'active')),
    tags text[] NOT NULL DEFAULT '{}',
    profile jsonb DEFAULT '{}',
    avatar bytea,
    joined timestamptz NOT NULL DEFAULT now(),
    seen timestamp(3) DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX users_folded ON users (lower(email)) WHERE state <> 'new';
CREATE INDEX ON users USING gin (profile);
COMMENT ON TABLE users IS 'People';
COMMENT ON COLUMN users.email IS 'Where we write';
CREATE TABLE billing.invoices (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    net numeric(10, 2) NOT NULL CHECK (net >= 0),
    gross numeric(10, 2) GENERATED ALWAYS AS (net * 1.25) STORED,
    due date,
    grace interval DEFAULT '14 days',
    paid boolean NOT NULL DEFAULT false
);
CREATE INDEX ON billing.invoices (user_id, due DESC);
CREATE SEQUENCE billing.receipt_numbers START 1000 INCREMENT 10;
CREATE VIEW admins AS SELECT id, email FROM users WHERE role = 'admin';
CREATE VIEW billing.owed AS
    SELECT u.email, sum(i.gross) AS total FROM users u LEFT JOIN billing.invoices i ON i.user_id = u.id AND NOT i.paid GROUP BY u.email;
CREATE MATERIALIZED VIEW user_counts AS SELECT role, count(*) AS n FROM users GROUP BY role;

INSERT INTO users (email, "displayName", role, state, tags, profile, avatar) VALUES
    ('ann@example.com', E'Ann\t"A"', 'admin', 'active', '{a,"b c"}', '{"n": [1, 2]}', '\x00ff'),
    ('bo@example.com', NULL, DEFAULT, DEFAULT, DEFAULT, NULL, NULL);
INSERT INTO billing.invoices (user_id, net, due) VALUES (1, 10.40, '2024-02-29'), (1, 2, NULL);
SELECT nextval('billing.receipt_numbers');
REFRESH MATERIALIZED VIEW user_counts;
