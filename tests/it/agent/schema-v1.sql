CREATE TABLE embed_skill_schema (version BIGINT PRIMARY KEY);
CREATE TABLE embed_skill_threads (
    id BYTEA PRIMARY KEY,
    name BYTEA NOT NULL,
    turns BIGINT NOT NULL,
    bytes BIGINT NOT NULL
);
CREATE TABLE embed_skill_turns (
    thread BYTEA NOT NULL REFERENCES embed_skill_threads ON DELETE CASCADE,
    turn BIGINT NOT NULL,
    end_byte BIGINT NOT NULL,
    messages BYTEA NOT NULL,
    PRIMARY KEY (thread, turn)
);
CREATE TABLE embed_skill_pins (
    thread BYTEA NOT NULL REFERENCES embed_skill_threads ON DELETE CASCADE,
    key BYTEA NOT NULL,
    turn BIGINT NOT NULL,
    place BIGINT NOT NULL,
    messages BYTEA NOT NULL,
    PRIMARY KEY (thread, key)
);
CREATE INDEX embed_skill_pins_by_turn ON embed_skill_pins (thread, turn);
INSERT INTO embed_skill_schema VALUES (1);
INSERT INTO embed_skill_threads VALUES (x'e3b98a4da31a127d4bde6e43033f66ba274cab0eb7eb1c70ec41402bf6273dd8', x'74', 1, 29);
INSERT INTO embed_skill_turns SELECT id, 1, 29, CAST('[{"user":[{"text":"Hello"}]}]' AS BLOB) FROM embed_skill_threads;
