//! Threads in a SQL database. One set of statements serves SQLite and Postgres.

mod pool;
mod schema;

use std::fmt;

use async_trait::async_trait;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use self::pool::{Pool, on_pool};
use crate::{BoxError, Memory, Message};

/// A load skips turns more than twice this many bytes back. The cut-off moves in steps of this
/// size.
const STEP_BYTES: i64 = 4 << 20;

/// A [`Memory`] in SQLite, for one machine, or in Postgres, for many. It needs a Tokio runtime.
///
/// Every turn is kept until its thread is deleted. A load returns the latest turns, and the skills
/// that were activated before them, so it does not slow down as a thread grows. Clones share a
/// connection pool.
///
/// ```no_run
/// use embed_skill::{Agent, BoxError, Model, SqlMemory};
///
/// async fn agent(model: impl Model + 'static) -> Result<Agent, BoxError> {
///     let memory = SqlMemory::connect("sqlite://chats.db").await?;
///     Ok(Agent::from_instructions("Be brief.", model).memory(memory).build()?)
/// }
/// ```
#[derive(Clone)]
pub struct SqlMemory {
    pool: Pool,
    /// The first loaded turn advances by this many turns at once, which keeps the prefix of
    /// requests stable for providers' caches.
    step_turns: i64,
}

/// Why [`SqlMemory`] failed. No message includes the URL, which may contain a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SqlError {
    /// The URL's scheme is unknown, or the feature for that database is not enabled.
    #[error(
        "the URL must start with `sqlite:` (feature `sqlite`) or `postgres:` (feature `postgres`)"
    )]
    UnknownScheme,
    /// The tables were written by a later release, and have this schema version.
    #[error("the tables are in version {0} of their schema; upgrade embed-skill")]
    NewerSchema(i64),
    /// The database failed, or holds something that is not a turn.
    #[error("the database failed: {0}")]
    Database(BoxError),
}

fn failed(cause: impl Into<BoxError>) -> SqlError {
    SqlError::Database(cause.into())
}

impl SqlMemory {
    /// Opens `sqlite://PATH` or `postgres://…`, creating the file and the tables if they are
    /// missing.
    ///
    /// # Errors
    ///
    /// If the database cannot be reached or set up, or is from a later release.
    pub async fn connect(url: &str) -> Result<Self, SqlError> {
        let pool = Pool::connect(url).await?;
        schema::prepare(&pool).await?;
        Ok(Self { pool, step_turns: 50 })
    }

    /// Limits the turns that a load returns. The default is 100. A load returns at least half as
    /// many, if the thread has them within its last 4 MiB.
    #[must_use]
    pub fn max_loaded_turns(self, turns: u32) -> Self {
        Self { step_turns: i64::from(turns / 2).max(1), ..self }
    }

    /// Every message of `thread`, however many there are.
    ///
    /// # Errors
    ///
    /// If the database fails.
    pub async fn history(&self, thread: &str) -> Result<Vec<Message>, SqlError> {
        self.latest(thread, i64::MAX, i64::MAX).await
    }

    /// Deletes `thread`.
    ///
    /// # Errors
    ///
    /// If the database fails.
    pub async fn forget(&self, thread: &str) -> Result<(), SqlError> {
        on_pool!(&self.pool, pool => {
            sqlx::query(schema::DELETE).bind(digest(thread)).execute(pool).await.map(drop)
        })
        .map_err(failed)
    }

    async fn latest(
        &self,
        thread: &str,
        step_turns: i64,
        step_bytes: i64,
    ) -> Result<Vec<Message>, SqlError> {
        let rows: Vec<(i64, i64, Vec<u8>)> = on_pool!(&self.pool, pool => {
            let query = sqlx::query_as(schema::LOAD).bind(digest(thread));
            query.bind(step_turns).bind(step_bytes).fetch_all(pool).await
        })
        .map_err(failed)?;
        let mut messages = Vec::new();
        // Skip the pin rows from the first loaded turn on: the loaded turns already contain them.
        let first_turn = rows.iter().position(|(_, place, _)| *place < 0).unwrap_or(rows.len());
        for (row, (_, place, json)) in rows.iter().enumerate() {
            if *place < 0 || row < first_turn {
                let mut reader = serde_json::Deserializer::from_slice(json);
                // Tool arguments may be nested up to serde_json's limit, and a message adds levels.
                reader.disable_recursion_limit();
                messages.extend(Vec::<Message>::deserialize(&mut reader).map_err(failed)?);
            }
        }
        Ok(messages)
    }
}

#[async_trait]
impl Memory for SqlMemory {
    async fn load(&self, thread: &str) -> Result<Vec<Message>, BoxError> {
        Ok(self.latest(thread, self.step_turns, STEP_BYTES).await?)
    }

    async fn append(&self, thread: &str, turn: Vec<Message>) -> Result<(), BoxError> {
        let (id, json, mut pins) = (digest(thread), serde_json::to_vec(&turn)?, Vec::new());
        for pinned in turn.iter().flat_map(Message::pinned) {
            let json = serde_json::to_vec(&[&pinned])?;
            pins.extend(pinned.pins().map(|(key, _)| (digest(key), json.clone())));
        }
        on_pool!(&self.pool, pool => {
            let mut transaction = pool.begin().await?;
            let count = sqlx::query_as(schema::COUNT_TURN)
                .bind(&id)
                .bind(thread.as_bytes())
                .bind(json.len() as i64);
            let (number, end): (i64, i64) = count.fetch_one(&mut *transaction).await?;
            let add = sqlx::query(schema::ADD_TURN).bind(&id).bind(number).bind(end).bind(&json);
            add.execute(&mut *transaction).await?;
            for (place, (key, json)) in (0_i64..).zip(&pins) {
                let add = sqlx::query(schema::ADD_PIN)
                    .bind(&id)
                    .bind(key)
                    .bind(number)
                    .bind(place)
                    .bind(json);
                add.execute(&mut *transaction).await?;
            }
            Ok(transaction.commit().await?)
        })
    }
}

/// Hashes `name` into a key that an index accepts, whatever the name's length or characters.
fn digest(name: &str) -> Vec<u8> {
    Sha256::digest(name).to_vec()
}

impl fmt::Debug for SqlMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqlMemory").finish_non_exhaustive()
    }
}
