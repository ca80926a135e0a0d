-- +goose Up
-- Format version 1. docs/storage.md describes each table.

CREATE TABLE IF NOT EXISTS pageact_threads (
    id VARBINARY(36) NOT NULL PRIMARY KEY,
    owner VARBINARY(48) NOT NULL,
    current_of VARBINARY(48),
    assistant LONGBLOB NOT NULL,
    tenant LONGBLOB NOT NULL,
    user_id LONGBLOB NOT NULL,
    title LONGBLOB NOT NULL,
    updated BIGINT NOT NULL,
    version BIGINT NOT NULL,
    horizon BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    lease_token BIGINT NOT NULL,
    lease_lapses BIGINT NOT NULL,
    lease_saves BIGINT NOT NULL,
    stopping BIGINT NOT NULL,
    UNIQUE KEY pageact_threads_current (current_of),
    KEY pageact_threads_owner (owner, updated, id),
    KEY pageact_threads_updated (updated)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS pageact_messages (
    thread VARBINARY(36) NOT NULL,
    seq BIGINT NOT NULL,
    client_key VARBINARY(16),
    body LONGBLOB NOT NULL,
    PRIMARY KEY (thread, seq),
    KEY pageact_messages_client_key (thread, client_key, seq)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS pageact_calls (
    owner VARBINARY(48) NOT NULL,
    call_key VARBINARY(16) NOT NULL,
    expires BIGINT NOT NULL,
    body LONGBLOB NOT NULL,
    PRIMARY KEY (owner, call_key),
    KEY pageact_calls_expires (expires)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS pageact_receipts (
    owner VARBINARY(48) NOT NULL,
    request_key VARBINARY(16) NOT NULL,
    expires BIGINT NOT NULL,
    digest LONGBLOB NOT NULL,
    response LONGBLOB,
    PRIMARY KEY (owner, request_key),
    KEY pageact_receipts_expires (expires)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS pageact_counters (
    audience VARBINARY(32) NOT NULL,
    region_key VARBINARY(16) NOT NULL,
    region LONGBLOB NOT NULL,
    writes BIGINT NOT NULL,
    PRIMARY KEY (audience, region_key)
) ENGINE=InnoDB;

CREATE TABLE IF NOT EXISTS pageact_schema (
    version BIGINT NOT NULL PRIMARY KEY
) ENGINE=InnoDB;

INSERT IGNORE INTO pageact_schema (version) VALUES (1);
