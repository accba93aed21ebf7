use std::time::Duration;

use embed_skill::{Agent, AgentError, ModelErrorKind as Kind, Provider};
use serde_json::json;

use super::formats::Format::{Anthropic, Chat, Gemini, Ollama, Responses};
use super::formats::{ALL, Ending};
use super::{KEY, bare_agent, model_error, provider};
use crate::support::server::{Answer, Server};
use crate::support::tree::PNG;
use crate::support::{assert_contains, demo};

const RETRY_NOW: &[(&str, &str)] = &[("retry-after", "0")];

#[tokio::test]
async fn a_stream_cut_in_mid_answer_is_an_error_and_is_not_retried() {
    for format in ALL {
        let whole = format.text("Half");
        for cut in [whole.clone(), whole.clone() + &whole[..whole.len() - 10]] {
            let server = Server::start([Answer::Stream(cut)]).await;
            assert_eq!(
                model_error(provider(format.model(), &server)).await.kind(),
                Kind::Interrupted,
                "{format:?}"
            );
            assert_eq!(server.received().len(), 1);
        }
    }
}

#[tokio::test]
async fn an_answer_cut_by_the_token_limit_does_not_look_complete() {
    for format in ALL {
        let server =
            Server::start([Answer::Stream(format.text("Half") + &format.end(Ending::TokenLimit))])
                .await;
        let outcome = bare_agent(provider(format.model(), &server)).call("Hi").text().await;
        assert!(
            matches!(&outcome, Err(AgentError::Truncated { partial, .. }) if partial == "Half"),
            "{format:?}: {outcome:?}"
        );
    }
}

#[tokio::test]
async fn an_http_error_keeps_its_status_and_message_but_not_the_key() {
    for format in ALL {
        let body = json!({ "error": { "message": format!("Bad key \u{1b}[2J{KEY}") } }).to_string();
        let server = Server::start([
            Answer::Status(401, &[], body),
            Answer::Status(404, &[], "no model".into()),
        ])
        .await;
        let model = provider(format.model(), &server);
        let error = model_error(model.clone()).await;
        assert_eq!(error.kind(), Kind::Status(401));
        assert_contains(&error, "Bad key ␛[2J[redacted]");
        assert!(!format!("{error:?} {model:?} {:?}", bare_agent(model.clone())).contains(KEY));
        assert_contains(model_error(model).await, "no model (check the model's name");
    }
}

#[tokio::test]
async fn transient_errors_are_retried_only_before_any_output() {
    let past = &[("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT")];
    for format in ALL {
        let faults = [
            Answer::Status(429, RETRY_NOW, String::new()),
            Answer::Status(503, past, String::new()),
        ];
        let server = Server::start(faults.into_iter().chain([format.says("Hello")])).await;
        assert_eq!(
            bare_agent(provider(format.model(), &server)).call("Hi").text().await.unwrap(),
            "Hello"
        );
    }
    let overloaded = Anthropic.events([
        json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Busy" } }),
    ]);
    let answers = [
        Answer::Stream(overloaded.clone()),
        Answer::Stream(String::new()),
        Answer::Stream(Anthropic.text("Half") + &overloaded),
    ];
    let server = Server::start(answers).await;
    assert_eq!(model_error(provider(Anthropic.model(), &server)).await.kind(), Kind::Status(529));
    assert_eq!(server.received().len(), 3);
}

#[tokio::test]
async fn retries_are_limited_and_a_long_retry_after_is_passed_on() {
    let server = Server::start(
        [500, 502, 503].map(|status| Answer::Status(status, RETRY_NOW, String::new())),
    )
    .await;
    assert_eq!(
        model_error(provider(Chat.model(), &server).max_retries(1)).await.kind(),
        Kind::Status(502)
    );

    let server =
        Server::start([Answer::Status(429, &[("retry-after", "3600")], "quota".into())]).await;
    assert_contains(model_error(provider(Chat.model(), &server)).await, "try again in 3600 s");

    // The time-out expires while the provider is still waiting for `retry-after`.
    let server =
        Server::start([Answer::Status(429, &[("retry-after", "50")], String::new())]).await;
    let error =
        model_error(provider(Chat.model(), &server).timeout(Duration::from_millis(1500))).await;
    assert_eq!(error.kind(), Kind::Timeout);
}

#[tokio::test]
async fn the_servers_retry_hints_override_the_defaults() {
    let error = |error| json!({ "error": error }).to_string();
    let delay = |delay| error(json!({ "message": "Wait", "details": [{ "retryDelay": delay }] }));
    let cases = [
        (
            Answer::Status(
                400,
                &[("x-should-retry", "true"), ("retry-after-ms", "1"), ("retry-after", "99")],
                String::new(),
            ),
            2,
        ),
        (Answer::Status(429, &[], delay("0.01s")), 2),
        (Answer::Stream(Chat.events([json!({ "error": "the engine died" })])), 2),
        (Answer::Status(503, &[("x-should-retry", "false")], String::new()), 1),
        (Answer::Status(429, &[], delay("600s")), 1),
        (Answer::Status(429, RETRY_NOW, error(json!({ "code": "insufficient_quota" }))), 1),
        (Answer::Stream(error(json!("No such route"))), 1),
    ];
    for (number, (answer, requests)) in cases.into_iter().enumerate() {
        let server = Server::start([answer, Chat.says("Hello")]).await;
        let outcome = bare_agent(provider(Chat.model(), &server)).call("Hi").await;
        assert_eq!(
            (outcome.is_ok(), server.received().len()),
            (requests == 2, requests),
            "{number}"
        );
    }
}

#[tokio::test]
async fn a_failure_after_only_reasoning_and_tool_calls_is_retried() {
    let broken = Anthropic.reasoning() + &Anthropic.read(0, "a.md");
    let server = Server::start([Answer::Stream(broken), Anthropic.says("Hello")]).await;
    assert_eq!(
        bare_agent(provider(Anthropic.model(), &server)).call("Hi").text().await.unwrap(),
        "Hello"
    );
}

#[tokio::test]
async fn a_context_overflow_has_its_own_kind() {
    let errors = [
        (400, json!({ "code": "context_length_exceeded", "message": "Too long" })),
        (400, json!({ "message": "prompt is too long: 210000 tokens > 200000 maximum" })),
        (
            400,
            json!({ "message": "The input token count (9) exceeds the maximum number of tokens allowed (8)." }),
        ),
        (500, json!({ "message": "the request exceeds the available context size" })),
    ];
    for (status, error) in errors {
        let server =
            Server::start([Answer::Status(status, &[], json!({ "error": error }).to_string())])
                .await;
        assert_eq!(
            model_error(provider(Chat.model(), &server)).await.kind(),
            Kind::ContextOverflow
        );
    }
}

#[tokio::test]
async fn an_answer_ends_with_its_last_event_even_if_the_connection_stays_open() {
    let server =
        Server::start([Answer::Stall(Chat.text("Hello") + &Chat.end(Ending::Answer))]).await;
    assert_eq!(
        bare_agent(provider(Chat.model(), &server)).call("Hi").text().await.unwrap(),
        "Hello"
    );
}

#[tokio::test]
async fn an_empty_answer_is_accepted_after_a_tool_call() {
    let server = Server::start([Chat.reads("a.md"), Chat.says("")]).await;
    let agent = Agent::from_skill(&demo(&[("a.md", b"x")]), provider(Chat.model(), &server));
    assert_eq!(agent.build().unwrap().call("Read it").text().await.unwrap(), "");
}

#[tokio::test]
async fn a_dropped_connection_is_retried_and_its_address_is_not_shown() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://user:hunter2@{}/v1?key=hunter2", listener.local_addr().unwrap());
    let hangs_up = tokio::spawn(async move {
        for _ in 0..2 {
            drop(listener.accept().await.unwrap());
        }
    });
    let error =
        model_error(Provider::new("openai::m").unwrap().base_url(url).api_key(KEY).max_retries(1))
            .await;
    assert_eq!(error.kind(), Kind::Connection);
    assert!(!error.to_string().contains("hunter2"));
    assert!(hangs_up.is_finished());
}

#[tokio::test]
async fn dropping_a_call_closes_its_connection() {
    use tokio::io::AsyncReadExt;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let model = Provider::new("openai::m")
        .unwrap()
        .base_url(format!("http://{}", listener.local_addr().unwrap()));
    let call = tokio::spawn(bare_agent(model).call("Hi").text());
    let (mut connection, _) = listener.accept().await.unwrap();
    assert_eq!(connection.read_u8().await.unwrap(), b'P');
    call.abort();
    let closed =
        tokio::time::timeout(Duration::from_secs(60), connection.read_to_end(&mut Vec::new()))
            .await;
    assert!(closed.is_ok());
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let server =
        Server::start([Answer::Status(307, &[("location", "/elsewhere")], String::new())]).await;
    assert_eq!(model_error(provider(Anthropic.model(), &server)).await.kind(), Kind::Status(307));
}

#[tokio::test]
async fn a_stalled_stream_times_out() {
    let server = Server::start([Answer::Stall(Chat.text("Half"))]).await;
    let error =
        model_error(provider(Chat.model(), &server).idle_timeout(Duration::from_millis(100))).await;
    assert_eq!(error.kind(), Kind::Timeout);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_stream_is_refused() {
    let reasoning =
        Chat.events([json!({ "choices": [{ "delta": { "reasoning_content": "and" } }] })]);
    for repeated in [Chat.text("and"), reasoning, ": ping\n\n".into(), "one event".into()] {
        let server = Server::start([Answer::Endless(200, repeated)]).await;
        assert_eq!(
            model_error(provider(Chat.model(), &server).max_response_bytes(1 << 20)).await.kind(),
            Kind::TooLarge
        );
        assert!(server.endless_bytes_sent() < 32 << 20, "{}", server.endless_bytes_sent());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_error_is_refused() {
    let server = Server::start([Answer::Endless(500, "error ".into())]).await;
    assert_eq!(model_error(provider(Chat.model(), &server)).await.kind(), Kind::TooLarge);
    assert!(server.endless_bytes_sent() < 32 << 20, "{}", server.endless_bytes_sent());
}

#[tokio::test]
async fn refusals_and_abnormal_endings_are_errors() {
    let refusals = [
        (Chat, json!({ "choices": [{ "delta": { "refusal": "No." } }] })),
        (Responses, json!({ "type": "response.refusal.delta", "delta": "No." })),
        (Anthropic, json!({ "type": "message_delta", "delta": { "stop_reason": "refusal" } })),
        (Gemini, json!({ "promptFeedback": { "blockReason": "SAFETY" } })),
    ];
    for (format, event) in refusals {
        let server = Server::start([Answer::Stream(
            format.events([event, json!({ "type": "message_stop" })]),
        )])
        .await;
        let outcome = bare_agent(provider(format.model(), &server)).call("Hi").await;
        assert!(matches!(outcome, Err(AgentError::Refused)), "{format:?}: {outcome:?}");
    }
    let failures = [
        (
            Gemini,
            json!({ "candidates": [{ "finishReason": "MALFORMED_FUNCTION_CALL" }] }),
            "MALFORMED_FUNCTION_CALL",
        ),
        (Ollama, json!({ "error": "out of memory" }), "out of memory"),
        (Chat, json!({ "error": { "message": "context is full" } }), "context is full"),
    ];
    for (format, event, message) in failures {
        let server =
            Server::start([Answer::Stream(format.text("Half") + &format.events([event]))]).await;
        assert_contains(model_error(provider(format.model(), &server)).await, message);
    }
}

#[tokio::test]
async fn a_model_that_rejects_images_is_sent_a_text_note_instead() {
    let blind = Answer::Status(500, &[], "image input is not supported".into());
    let server = Server::start([Chat.reads("a.png"), blind, Chat.says("A PNG.")]).await;
    let agent = Agent::from_skill(&demo(&[("a.png", PNG)]), provider("openai::small", &server))
        .build()
        .unwrap();
    assert_eq!(agent.call("Look").text().await.unwrap(), "A PNG.");
    let last = server.received().pop().unwrap().body["messages"]
        .as_array()
        .unwrap()
        .last()
        .cloned()
        .unwrap();
    assert_eq!(last["content"], r#"[You cannot be shown "a.png" (image/png, 16 bytes).]"#);
}
