-- +goose Up
-- Format version 1. docs/storage.md describes each table.

CREATE TABLE IF NOT EXISTS pageact_threads (
    id BLOB NOT NULL PRIMARY KEY,
    owner BLOB NOT NULL,
    current_of BLOB,
    assistant BLOB NOT NULL,
    tenant BLOB NOT NULL,
    user_id BLOB NOT NULL,
    title BLOB NOT NULL,
    updated INTEGER NOT NULL,
    version INTEGER NOT NULL,
    horizon INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    lease_token INTEGER NOT NULL,
    lease_lapses INTEGER NOT NULL,
    lease_saves INTEGER NOT NULL,
    stopping INTEGER NOT NULL
) WITHOUT ROWID;
CREATE UNIQUE INDEX IF NOT EXISTS pageact_threads_current ON pageact_threads (current_of) WHERE current_of IS NOT NULL;
CREATE INDEX IF NOT EXISTS pageact_threads_owner ON pageact_threads (owner, updated, id);
CREATE INDEX IF NOT EXISTS pageact_threads_updated ON pageact_threads (updated);

CREATE TABLE IF NOT EXISTS pageact_messages (
    thread BLOB NOT NULL,
    seq INTEGER NOT NULL,
    client_key BLOB,
    body BLOB NOT NULL,
    PRIMARY KEY (thread, seq)
);
CREATE INDEX IF NOT EXISTS pageact_messages_client_key ON pageact_messages (thread, client_key, seq) WHERE client_key IS NOT NULL;

CREATE TABLE IF NOT EXISTS pageact_calls (
    owner BLOB NOT NULL,
    call_key BLOB NOT NULL,
    expires INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (owner, call_key)
);
CREATE INDEX IF NOT EXISTS pageact_calls_expires ON pageact_calls (expires);

CREATE TABLE IF NOT EXISTS pageact_receipts (
    owner BLOB NOT NULL,
    request_key BLOB NOT NULL,
    expires INTEGER NOT NULL,
    digest BLOB NOT NULL,
    response BLOB,
    PRIMARY KEY (owner, request_key)
);
CREATE INDEX IF NOT EXISTS pageact_receipts_expires ON pageact_receipts (expires);

CREATE TABLE IF NOT EXISTS pageact_counters (
    audience BLOB NOT NULL,
    region_key BLOB NOT NULL,
    region BLOB NOT NULL,
    writes INTEGER NOT NULL,
    PRIMARY KEY (audience, region_key)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS pageact_schema (
    version INTEGER NOT NULL PRIMARY KEY
);

INSERT INTO pageact_schema (version) VALUES (1) ON CONFLICT DO NOTHING;
