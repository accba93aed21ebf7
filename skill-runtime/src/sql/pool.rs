//! All that differs between the two databases.

use std::time::Duration;

use super::{SqlError, failed};

/// How long to wait for a connection from the pool, or for a locked database.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) enum Pool {
    #[cfg(feature = "sqlite")]
    Sqlite(sqlx::SqlitePool),
    #[cfg(feature = "postgres")]
    Postgres(sqlx::PgPool),
}

/// Compiles `$work` for each database. sqlx's own `Any` needs drivers to be registered for the
/// whole process, which a library must leave to the program.
macro_rules! on_pool {
    ($pool:expr, $name:ident => $work:expr) => {
        match $pool {
            #[cfg(feature = "sqlite")]
            Pool::Sqlite($name) => $work,
            #[cfg(feature = "postgres")]
            Pool::Postgres($name) => $work,
        }
    };
}

pub(super) use on_pool;

impl Pool {
    pub(super) async fn connect(url: &str) -> Result<Self, SqlError> {
        match url.split_once(':') {
            #[cfg(feature = "sqlite")]
            Some(("sqlite", _)) => sqlite(url).await.map(Self::Sqlite).map_err(failed),
            #[cfg(feature = "postgres")]
            Some(("postgres" | "postgresql", _)) => {
                postgres(url).await.map(Self::Postgres).map_err(failed)
            }
            _ => Err(SqlError::UnknownScheme),
        }
    }

    /// The SQL that begins a transaction which waits for any other that began with the same SQL.
    pub(super) fn begin_exclusive(&self) -> &'static str {
        match self {
            #[cfg(feature = "sqlite")]
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
            #[cfg(feature = "postgres")]
            Self::Postgres(_) => {
                "BEGIN; SELECT pg_advisory_xact_lock(hashtext('embed_skill_schema'))"
            }
        }
    }
}

#[cfg(feature = "postgres")]
async fn postgres(url: &str) -> sqlx::Result<sqlx::PgPool> {
    let options: sqlx::postgres::PgConnectOptions = url.parse()?;
    // Connect once directly: a pool would retry for a minute, and then report only a timeout.
    sqlx::Connection::close(sqlx::ConnectOptions::connect(&options).await?).await?;
    sqlx::postgres::PgPoolOptions::new().acquire_timeout(BUSY_TIMEOUT).connect_with(options).await
}

#[cfg(feature = "sqlite")]
async fn sqlite(url: &str) -> sqlx::Result<sqlx::SqlitePool> {
    use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};

    let options = url.parse::<SqliteConnectOptions>()?.busy_timeout(BUSY_TIMEOUT);
    let options = options.create_if_missing(true).journal_mode(SqliteJournalMode::Wal);
    if !url.contains(":memory:") && !url.contains("mode=memory") {
        create_private(options.get_filename())?;
    }
    // SQLite allows one writer at a time. With a single connection that is never closed, writers
    // queue in order, and an in-memory database is not lost.
    let pool = SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
    let pool = pool.test_before_acquire(false).acquire_timeout(BUSY_TIMEOUT);
    let start = std::time::Instant::now();
    loop {
        match pool.clone().connect_with(options.clone()).await {
            // Switching a new file to WAL ignores the busy timeout, so retry on SQLITE_BUSY (5).
            Err(sqlx::Error::Database(error))
                if error.code().as_deref() == Some("5") && start.elapsed() < BUSY_TIMEOUT =>
            {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            outcome => return outcome,
        }
    }
}

/// Creates `file` for its owner only. SQLite would let every local user read the conversations.
#[cfg(feature = "sqlite")]
fn create_private(file: &std::path::Path) -> std::io::Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    match options.write(true).create_new(true).open(file) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
