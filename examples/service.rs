//! A chat service that any number of processes can run on one database.
//!
//! ```sh
//! cargo run --example service -- sqlite://chats.db 127.0.0.1:3000 [MODEL]
//! curl http://127.0.0.1:3000/acme/pr-17 --data "What makes a finding a blocker?"
//! ```
//!
//! Without a MODEL, a stand-in replies with the number of messages it was sent. Skills in
//! `overrides` replace the built-in ones, and may be edited while the service runs. There is no
//! authentication: put the service behind a proxy that provides it.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use embed_skill::{
    Agent, BoxError, Finish, Loader, Model, ModelError, Provider, Request, Response, SkillSet,
    SqlMemory, Verdict, async_trait, embed_skills,
};

static BUILT_IN: SkillSet = embed_skills!("skills");

struct Tenant(String);

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let mut args = std::env::args().skip(1);
    let (Some(database), Some(address)) = (args.next(), args.next()) else {
        return Err("usage: service DATABASE_URL ADDRESS [MODEL]".into());
    };
    let model: Arc<dyn Model> = match args.next() {
        Some(name) => Arc::new(Provider::new(name)?),
        None => Arc::new(Counter),
    };

    let mut skills = Loader::new().lenient().watch("overrides", &BUILT_IN)?;
    let agent = Agent::from_live_skills(&skills, model)
        .memory(SqlMemory::connect(&database).await?)
        .approve(|request| async move {
            match request.data::<Tenant>() {
                Some(Tenant(name)) if name != "trial" => Verdict::Allow,
                _ => Verdict::deny("a trial account has no skills"),
            }
        })
        .build()?;
    tokio::spawn(async move {
        loop {
            skills.failures().iter().for_each(|failure| eprintln!("{failure}"));
            skills.changed().await;
        }
    });

    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("listening on {}", listener.local_addr()?);
    let router = axum::Router::new().route("/{tenant}/{thread}", axum::routing::post(chat));
    Ok(axum::serve(listener, router.with_state(agent)).await?)
}

async fn chat(
    State(agent): State<Agent>,
    Path((tenant, thread)): Path<(String, String)>,
    question: String,
) -> (StatusCode, String) {
    // Quoting the tenant keeps the thread names of different tenants from colliding.
    let call = agent.call(question).thread(format!("{tenant:?} {thread}")).data(Tenant(tenant));
    // Spawned, so that the turn finishes and is stored even if the client disconnects.
    match tokio::spawn(call.text()).await.map_err(BoxError::from).and_then(|answer| Ok(answer?)) {
        Ok(answer) => (StatusCode::OK, answer),
        Err(error) => {
            eprintln!("{error}");
            (StatusCode::BAD_GATEWAY, "The agent failed.".into())
        }
    }
}

struct Counter;

#[async_trait]
impl Model for Counter {
    async fn respond(
        &self,
        request: Request<'_>,
        response: &mut Response,
    ) -> Result<Finish, ModelError> {
        response.text(format!("I was sent {} messages.", request.messages.len()))?;
        Ok(Finish::Complete)
    }
}
