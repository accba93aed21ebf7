//! `SqlMemory`, on each database that the tests can reach.

use std::sync::Arc;

use embed_skill::{Memory, Message, Part, SqlError, SqlMemory, ToolCall};
use futures::future::join_all;
use serde_json::json;

use crate::support::databases::fresh;
use crate::support::random_bytes;
use crate::support::tree::Tree;

#[tokio::test(flavor = "multi_thread")]
async fn unusual_thread_names_and_messages_are_stored_until_forgotten() {
    let tree = Tree::new();
    for url in fresh(&tree, "any_text").await {
        let starts = join_all((0..8).map(|_| SqlMemory::connect(&url))).await;
        let memory = starts.into_iter().map(Result::unwrap).reduce(|first, _| first).unwrap();
        let long = String::from_utf8_lossy(&random_bytes(1, 20_000)).into_owned();
        let deep = (0..127).fold(json!({}), |inner, _| json!({ "a": inner }));
        let names = ["", "a", "a\0b", "A", "'; DROP TABLE embed_skill_turns; --", &long];
        let turn = |name: &str| {
            let call = Part::ToolCall(ToolCall::new("1", "t", deep.clone()));
            vec![Message::user(format!("\0{name}\u{1f33e}")), Message::Assistant(Arc::from([call]))]
        };
        for name in names {
            memory.append(name, turn(name)).await.unwrap();
        }
        memory.forget("a").await.unwrap();

        let reopened = SqlMemory::connect(&url).await.unwrap();
        for name in names {
            assert_eq!(
                reopened.load(name).await.unwrap(),
                if name == "a" { Vec::new() } else { turn(name) }
            );
        }
        reopened.append("a", turn("again")).await.unwrap();
        assert_eq!(reopened.history("a").await.unwrap(), turn("again"));
    }
}

#[tokio::test]
async fn a_load_is_bounded_and_keeps_the_skills_of_earlier_turns() {
    let tree = Tree::new();
    for url in fresh(&tree, "bounded").await {
        let memory = SqlMemory::connect(&url).await.unwrap().max_loaded_turns(10);
        let pinned =
            Message::Pinned { key: "skill:a".into(), content: Arc::from(["Rules.".into()]) };
        memory.append("t", vec![pinned.clone(), Message::user("1")]).await.unwrap();
        for turn in 2..=27 {
            memory.append("t", vec![Message::user(turn.to_string())]).await.unwrap();
            assert_eq!(memory.load("t").await.unwrap().iter().flat_map(Message::pinned).count(), 1);
        }
        let latest = (21..=27).map(|turn: u32| Message::user(turn.to_string()));
        assert_eq!(
            memory.load("t").await.unwrap(),
            Vec::from_iter([pinned].into_iter().chain(latest))
        );
        assert_eq!(memory.history("t").await.unwrap().len(), 28);
    }
}

/// The fixture is version 1 of the schema. Never edit it.
#[tokio::test]
async fn a_version_1_database_opens_and_a_newer_schema_is_refused() {
    use sqlx::Connection;

    let tree = Tree::new();
    let url = format!("sqlite://{}?mode=rwc", tree.path("v1.db").display());
    let mut connection = sqlx::SqliteConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(include_str!("schema-v1.sql")).execute(&mut connection).await.unwrap();

    let memory = SqlMemory::connect(&url).await.unwrap();
    memory.append("t", vec![Message::user("Again")]).await.unwrap();
    assert_eq!(memory.load("t").await.unwrap(), [Message::user("Hello"), Message::user("Again")]);

    sqlx::raw_sql("INSERT INTO embed_skill_schema VALUES (2)")
        .execute(&mut connection)
        .await
        .unwrap();
    assert!(matches!(SqlMemory::connect(&url).await, Err(SqlError::NewerSchema(2))));
    assert!(matches!(SqlMemory::connect("chats.db").await, Err(SqlError::UnknownScheme)));
}

#[cfg(unix)]
#[tokio::test]
async fn a_new_sqlite_file_is_private() {
    let tree = Tree::new();
    SqlMemory::connect(&format!("sqlite://{}", tree.path("a.db").display())).await.unwrap();
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&tree.path("a.db").metadata().unwrap()) & 0o777,
        0o600
    );
}
