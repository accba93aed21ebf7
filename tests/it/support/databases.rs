//! Fresh databases: SQLite always, and Postgres if `EMBED_SKILL_TEST_POSTGRES` has a server's URL.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::tree::Tree;

/// The URL of an empty database of each kind.
pub(crate) async fn fresh(tree: &Tree, name: &str) -> Vec<String> {
    let mut urls = vec![format!("sqlite://{}", tree.path("data/chats.db").display())];
    if let Ok(server) = std::env::var("EMBED_SKILL_TEST_POSTGRES") {
        let mut connection = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
        for statement in
            [format!("DROP DATABASE IF EXISTS {name} (FORCE)"), format!("CREATE DATABASE {name}")]
        {
            sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
        }
        urls.push(format!("{server}/{name}"));
    }
    urls
}
