-- +goose Up
-- Format version 1. docs/storage.md describes each table.

CREATE TABLE IF NOT EXISTS pageact_threads (
    id BYTEA NOT NULL PRIMARY KEY,
    owner BYTEA NOT NULL,
    current_of BYTEA,
    assistant BYTEA NOT NULL,
    tenant BYTEA NOT NULL,
    user_id BYTEA NOT NULL,
    title BYTEA NOT NULL,
    updated BIGINT NOT NULL,
    version BIGINT NOT NULL,
    horizon BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    lease_token BIGINT NOT NULL,
    lease_lapses BIGINT NOT NULL,
    lease_saves BIGINT NOT NULL,
    stopping BIGINT NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS pageact_threads_current ON pageact_threads (current_of) WHERE current_of IS NOT NULL;
CREATE INDEX IF NOT EXISTS pageact_threads_owner ON pageact_threads (owner, updated, id);
CREATE INDEX IF NOT EXISTS pageact_threads_updated ON pageact_threads (updated);

CREATE TABLE IF NOT EXISTS pageact_messages (
    thread BYTEA NOT NULL,
    seq BIGINT NOT NULL,
    client_key BYTEA,
    body BYTEA NOT NULL,
    PRIMARY KEY (thread, seq)
);
CREATE INDEX IF NOT EXISTS pageact_messages_client_key ON pageact_messages (thread, client_key, seq) WHERE client_key IS NOT NULL;

CREATE TABLE IF NOT EXISTS pageact_calls (
    owner BYTEA NOT NULL,
    call_key BYTEA NOT NULL,
    expires BIGINT NOT NULL,
    body BYTEA NOT NULL,
    PRIMARY KEY (owner, call_key)
);
CREATE INDEX IF NOT EXISTS pageact_calls_expires ON pageact_calls (expires);

CREATE TABLE IF NOT EXISTS pageact_receipts (
    owner BYTEA NOT NULL,
    request_key BYTEA NOT NULL,
    expires BIGINT NOT NULL,
    digest BYTEA NOT NULL,
    response BYTEA,
    PRIMARY KEY (owner, request_key)
);
CREATE INDEX IF NOT EXISTS pageact_receipts_expires ON pageact_receipts (expires);

CREATE TABLE IF NOT EXISTS pageact_counters (
    audience BYTEA NOT NULL,
    region_key BYTEA NOT NULL,
    region BYTEA NOT NULL,
    writes BIGINT NOT NULL,
    PRIMARY KEY (audience, region_key)
);

CREATE TABLE IF NOT EXISTS pageact_schema (
    version BIGINT NOT NULL PRIMARY KEY
);

INSERT INTO pageact_schema (version) VALUES (1) ON CONFLICT DO NOTHING;
