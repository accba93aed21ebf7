//! Turns on `SqlMemory`, with a model that answers at once. Postgres is measured too if
//! `EMBED_SKILL_TEST_POSTGRES` has a server's URL.

use embed_skill::{
    Agent, Finish, Memory, Message, Model, ModelError, Part, Request, Response, SqlMemory,
    async_trait,
};
use futures::future::try_join_all;

use crate::table::{race, time};
use crate::{Result, scratch};

struct Instant;

#[async_trait]
impl Model for Instant {
    async fn respond(
        &self,
        _: Request<'_>,
        response: &mut Response,
    ) -> std::result::Result<Finish, ModelError> {
        response.text("An answer. ".repeat(40)).map(|()| Finish::Complete)
    }
}

pub fn run() -> Result {
    let runtime = tokio::runtime::Runtime::new()?;
    let sqlite = format!("sqlite://{}", scratch().join("threads.db").display());
    let postgres =
        std::env::var("EMBED_SKILL_TEST_POSTGRES").map(|server| ("Postgres", server + "/postgres"));
    for (database, url) in [("SQLite", sqlite)].into_iter().chain(postgres) {
        let memory = runtime.block_on(SqlMemory::connect(&url))?;
        let agent = Agent::from_instructions("Answer.", Instant).memory(memory.clone()).build()?;
        let fresh_name = || fastrand::u64(..).to_string();
        let thread_of = |turns: usize| -> Result<String> {
            let (name, answer) = (fresh_name(), Part::Content("An answer. ".repeat(40).into()));
            let turn = vec![Message::user("A question?"), Message::Assistant([answer].into())];
            (0..turns).try_for_each(|_| runtime.block_on(memory.append(&name, turn.clone())))?;
            Ok(name)
        };
        let turn_in = |thread: &str| {
            time(|| Ok(runtime.block_on(agent.call("A question?").thread(thread).text())?))
        };
        let long = thread_of(10_000)?;
        race(
            "A turn after 10,000 stored",
            database,
            &|| turn_in(&long),
            &[("after 10", &|| turn_in(&thread_of(10)?))],
        )?;

        let turns = || {
            (0..1000).map(|_| runtime.spawn(agent.call("A question?").thread(fresh_name()).text()))
        };
        let at_once = || {
            Ok(runtime
                .block_on(try_join_all(turns()))?
                .into_iter()
                .collect::<std::result::Result<Vec<_>, _>>()?)
        };
        race("1,000 turns at once", database, &|| time(at_once), &[])?;
    }
    Ok(())
}
