use std::sync::{Arc, Mutex};

use embed_skill::{
    Agent, AgentError, Blob, Content, Event, Finish, FnTool, Message, Model, ModelError,
    ModelErrorKind, Request, Response, ScriptedModel, Usage, async_trait,
};
use serde_json::json;
use tracing_subscriber::fmt::format::FmtSpan;

use super::{NoArgs, calls, says, summarise};
use crate::support::tree::PNG;
use crate::support::{assert_contains, assert_passes, demo, is_subprocess, subprocess};

#[tokio::test]
async fn events_come_in_order_and_the_reply_is_the_last_step() {
    let first = says("Let me ")
        .text("look.")
        .tool_call("read_resource", json!({ "path": "SKILL.md" }))
        .usage(Usage::new(5, 2));
    let second = says("Here").blob(Blob::new("image/png", PNG)).usage(Usage::new(9, 1));
    let model = ScriptedModel::new([first.clone(), second.clone(), first, second]);
    let agent = Agent::from_skill(&demo(&[]), model.clone()).build().unwrap();

    let expected = [
        "Let me ",
        "look.",
        "usage 5+2",
        "start read_resource",
        "end read_resource",
        "Here",
        "a file (image/png, 16 bytes)",
        "usage 9+1",
        "finished Here",
    ];
    assert_eq!(summarise(agent.call("go").stream()).await, expected);

    let photo = Content::from(Blob::new("image/png", PNG));
    let reply = agent.call("What is this?").attach(photo.clone()).await.unwrap();
    assert_eq!((reply.usage(), reply.blobs().count()), (Usage::new(14, 3), 1));
    assert_eq!(
        model.requests()[2].messages,
        [Message::User(Arc::from(["What is this?".into(), photo]))]
    );
}

#[tokio::test]
async fn an_error_follows_the_text_before_it_and_ends_the_stream() {
    let model =
        ScriptedModel::new([says("Half").fail(ModelError::new(ModelErrorKind::Other, "down"))]);
    let agent = Agent::from_instructions("", model).build().unwrap();
    assert_eq!(summarise(agent.call("go").stream()).await, ["Half", "error down"]);
}

#[tokio::test]
async fn dropping_the_stream_cancels_a_running_tool_and_starts_no_other() {
    let guard = Arc::new(());
    let weak = Arc::downgrade(&guard);
    let hangs = FnTool::with_context("hangs", "", move |NoArgs {}, context| {
        let held = weak.upgrade();
        async move {
            context.progress("running");
            std::future::pending::<()>().await;
            Ok(format!("{held:?}"))
        }
    });
    let model = ScriptedModel::from_fn(|_| calls("hangs", json!({})));
    let agent = Agent::from_instructions("", model.clone()).tool(hangs).build().unwrap();

    let mut events = agent.call("go").stream();
    assert!(matches!(events.next().await, Some(Ok(Event::ToolStarted(_)))));
    assert_eq!(Arc::strong_count(&guard), 1);
    assert!(matches!(events.next().await, Some(Ok(Event::Progress { .. }))));
    assert_eq!(Arc::strong_count(&guard), 2);
    drop(events);
    assert_eq!(Arc::strong_count(&guard), 1);
    tokio::task::yield_now().await;
    assert_eq!((Arc::strong_count(&guard), model.requests().len()), (1, 1));
}

#[tokio::test]
async fn an_endless_response_is_an_error() {
    struct Endless;

    #[async_trait]
    impl Model for Endless {
        async fn respond(
            &self,
            _: Request<'_>,
            response: &mut Response,
        ) -> Result<Finish, ModelError> {
            loop {
                response.text("")?;
            }
        }
    }
    let outcome = Agent::from_instructions("", Endless).build().unwrap().call("go").await;
    assert!(
        matches!(outcome, Err(AgentError::Model(error)) if error.kind() == ModelErrorKind::TooLarge)
    );
}

#[test]
fn steps_and_tool_calls_are_traced_without_their_contents() {
    assert_passes(&mut subprocess("agent::streaming::traced_call"));
}

#[tokio::test]
#[ignore = "it needs the process's one subscriber"]
async fn traced_call() {
    if !is_subprocess() {
        return;
    }
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::NEW);
    subscriber.with_writer(Mutex::new(log.reopen().unwrap())).init();

    let step = calls("read_resource", json!({ "path": "private.md" }))
        .tool_call("private_name", json!({}));
    let model = ScriptedModel::new([step, says("private answer")]);
    let agent =
        Agent::from_skill(&demo(&[("private.md", b"private text")]), model).build().unwrap();
    agent.call("private question").thread("private thread").await.unwrap();

    let log = std::fs::read_to_string(log.path()).unwrap();
    assert_contains(&log, r#"agent_step{agent="demo" step=1}:tool_call{tool="read_resource"}"#);
    assert_contains(&log, "step=2");
    assert!(!log.contains("private"), "{log}");
}
