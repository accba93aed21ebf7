//! The tables, which are a stored format, and the statements on them.
//!
//! Text is kept as bytes, because Postgres refuses NUL in `text` and `jsonb`.

use super::pool::{Pool, on_pool};
use super::{SqlError, failed};

const VERSION: i64 = 1;

/// `id` and `key` are SHA-256 digests. `messages` is a JSON array in the serde form of `Message`.
/// `bytes` and `end_byte` count that JSON from the start of the thread.
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS embed_skill_schema (version BIGINT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS embed_skill_threads (
        id BYTEA PRIMARY KEY,
        name BYTEA NOT NULL,
        turns BIGINT NOT NULL,
        bytes BIGINT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS embed_skill_turns (
        thread BYTEA NOT NULL REFERENCES embed_skill_threads ON DELETE CASCADE,
        turn BIGINT NOT NULL,
        end_byte BIGINT NOT NULL,
        messages BYTEA NOT NULL,
        PRIMARY KEY (thread, turn)
    );
    CREATE TABLE IF NOT EXISTS embed_skill_pins (
        thread BYTEA NOT NULL REFERENCES embed_skill_threads ON DELETE CASCADE,
        key BYTEA NOT NULL,
        turn BIGINT NOT NULL,
        place BIGINT NOT NULL,
        messages BYTEA NOT NULL,
        PRIMARY KEY (thread, key)
    );
    CREATE INDEX IF NOT EXISTS embed_skill_pins_by_turn ON embed_skill_pins (thread, turn);
    INSERT INTO embed_skill_schema VALUES (1) ON CONFLICT DO NOTHING;
";

/// Updates the thread's totals. This locks its row, which serialises appends across processes.
pub(super) const COUNT_TURN: &str = "
    INSERT INTO embed_skill_threads AS t VALUES ($1, $2, 1, $3)
    ON CONFLICT (id) DO UPDATE SET turns = t.turns + 1, bytes = t.bytes + $3
    RETURNING turns, bytes";

pub(super) const ADD_TURN: &str = "INSERT INTO embed_skill_turns VALUES ($1, $2, $3, $4)";

pub(super) const ADD_PIN: &str = "
    INSERT INTO embed_skill_pins VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (thread, key) DO UPDATE SET turn = $3, place = $4, messages = $5";

/// Selects the latest turns, each with `place` -1, and the latest pins. It is a single statement so
/// that both come from one snapshot.
pub(super) const LOAD: &str = "
    SELECT turn, CAST(-1 AS BIGINT) AS place, messages FROM embed_skill_turns
    WHERE thread = $1
        AND turn > (SELECT ((turns - 1) / $2 - 1) * $2 FROM embed_skill_threads WHERE id = $1)
        AND end_byte > (SELECT (bytes / $3 - 1) * $3 FROM embed_skill_threads WHERE id = $1)
    UNION ALL
    SELECT * FROM (
        SELECT turn, place, messages FROM embed_skill_pins WHERE thread = $1 ORDER BY turn DESC LIMIT 100
    ) AS pins
    ORDER BY turn, place";

pub(super) const DELETE: &str = "DELETE FROM embed_skill_threads WHERE id = $1";

/// Creates the tables only if they are missing, so a role that may not create tables can use them.
pub(super) async fn prepare(pool: &Pool) -> Result<(), SqlError> {
    let version = match version(pool).await {
        Ok(version) => version,
        Err(_) => {
            create(pool).await.map_err(failed)?;
            version(pool).await.map_err(failed)?
        }
    };
    if version > VERSION { Err(SqlError::NewerSchema(version)) } else { Ok(()) }
}

async fn version(pool: &Pool) -> sqlx::Result<i64> {
    let query = "SELECT version FROM embed_skill_schema ORDER BY version DESC LIMIT 1";
    on_pool!(pool, pool => sqlx::query_scalar(query).fetch_one(pool).await)
}

async fn create(pool: &Pool) -> sqlx::Result<()> {
    let begin = pool.begin_exclusive();
    on_pool!(pool, pool => {
        let mut transaction = pool.begin_with(begin).await?;
        sqlx::Executor::execute(&mut *transaction, sqlx::raw_sql(TABLES)).await?;
        transaction.commit().await
    })
}
