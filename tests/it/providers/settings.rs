use embed_skill::{Agent, ModelErrorKind, Provider};
use serde_json::json;

use super::formats::Format::{Anthropic, Chat, Gemini, Ollama, Responses};
use super::{KEY, bare_agent, model_error, provider};
use crate::support::server::{Answer, Server};
use crate::support::{assert_contains, assert_passes, is_subprocess, subprocess};

#[test]
fn an_unknown_model_or_a_bad_address_says_what_to_write() {
    for name in ["llama3", "", "opnai::m", "openai::"] {
        assert_contains(Provider::new(name).unwrap_err(), "write `provider::name`");
    }
    let model = Provider::new("openai::m").unwrap().base_url("localhost:8080");
    assert_contains(
        Agent::from_instructions("", model).build().unwrap_err(),
        "must look like `http://",
    );
}

#[tokio::test]
async fn a_name_picks_its_service_and_is_sent_as_written() {
    let names = [
        ("openai::mistral-medium", Chat, "mistral-medium"),
        ("o3-mini-high", Chat, "o3-mini-high"),
        ("groq::openai/gpt-oss-120b", Chat, "openai/gpt-oss-120b"),
        ("deepseek-chat", Chat, "deepseek-chat"),
        ("gpt-6-astra", Responses, "gpt-6-astra"),
        ("minimax::m::x", Anthropic, "m::x"),
        ("ollama_cloud::qwen3:8b", Ollama, "qwen3:8b"),
    ];
    for (name, format, sent) in names {
        let server = Server::start([format.says("Hi")]).await;
        bare_agent(provider(name, &server)).call("Hi").await.unwrap();
        assert_eq!(server.received()[0].body["model"], sent);
    }
    assert_contains(Provider::new("openrouter::m").unwrap_err(), "did you mean `open_router`?");
}

#[tokio::test]
async fn reasoning_effort_is_sent_in_each_formats_own_field() {
    let pointers = [
        (Chat, "/reasoning_effort", "low"),
        (Responses, "/reasoning/effort", "low"),
        (Anthropic, "/output_config/effort", "low"),
        (Gemini, "/generationConfig/thinkingConfig/thinkingLevel", "LOW"),
        (Ollama, "/think", "low"),
    ];
    for (format, pointer, value) in pointers {
        let server = Server::start([format.says("Hi")]).await;
        bare_agent(provider(format.model(), &server).reasoning_effort("low"))
            .call("Hi")
            .await
            .unwrap();
        assert_eq!(server.received()[0].body.pointer(pointer).unwrap(), value);
    }
}

#[tokio::test]
async fn extra_headers_and_fields_are_sent_and_the_headers_are_never_shown() {
    let server = Server::start([Answer::Status(400, &[], "bad tenant acme-4711".into())]).await;
    let model = provider("ollama::m", &server)
        .base_url(format!("{}?version=2", server.url))
        .header("X-Tenant", "acme-4711")
        .extra_body(json!({ "options": { "seed": 7 }, "shift": null }));
    assert!(!format!("{model:?}").contains("acme-4711"));
    assert_contains(model_error(model).await, "bad tenant [redacted]");
    let sent = server.received().remove(0);
    assert_eq!(
        (&*sent.path, sent.headers["x-tenant"].to_str().unwrap()),
        ("/v1/api/chat?version=2", "acme-4711")
    );
    assert_eq!(
        (&sent.body["options"], sent.body.get("shift")),
        (&json!({ "num_ctx": 8192, "seed": 7 }), None)
    );

    for bad in [
        provider("ollama::m", &server).header("a", "b\nc"),
        provider("ollama::m", &server).extra_body(json!([])),
    ] {
        assert!(Agent::from_instructions("", bad).build().is_err());
    }
}

#[tokio::test]
async fn a_login_in_the_address_is_never_shown_however_the_server_echoes_it() {
    for (login, echo) in [
        ("me:open%20sesame", "open sesame"),
        ("me:open%20sesame", "bWU6b3BlbiBzZXNhbWU="),
        ("only-a-token", "only-a-token"),
        ("only-a-token:", "only-a-token"),
    ] {
        let server = Server::start([Answer::Status(400, &[], format!("bad login {echo}"))]).await;
        let url = server.url.replace("//", &format!("//{login}@"));
        let error = model_error(provider("ollama::m", &server).base_url(url)).await;
        assert_contains(error, "bad login [redacted]");
    }
}

#[tokio::test]
async fn a_server_that_does_not_speak_tls_is_a_connection_error() {
    let server = Server::start([]).await;
    let model = provider(Chat.model(), &server).base_url(server.url.replace("http", "https"));
    assert_eq!(model_error(model.max_retries(0)).await.kind(), ModelErrorKind::Connection);
}

#[tokio::test(flavor = "multi_thread")]
async fn keys_come_from_the_environment_and_loopback_requests_bypass_the_proxy() {
    let mut child = subprocess("providers::settings::with_only_an_openai_key");
    let proxy = Server::start([Chat.says("c")]).await;
    child
        .env("HTTP_PROXY", proxy.url.replace("//", "//me:pw@"))
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    assert_passes(child.env("OPENAI_API_KEY", format!("{KEY}\n")).env("ANTHROPIC_API_KEY", ""));

    let [proxied] = proxy.received().try_into().ok().unwrap();
    assert_eq!(proxied.path, "http://model.invalid/v1/chat/completions");
    assert_eq!(
        [&proxied.headers["authorization"], &proxied.headers["proxy-authorization"]],
        ["Bearer none", "Basic bWU6cHc="]
    );
}

#[tokio::test]
#[ignore = "it needs an environment of its own"]
async fn with_only_an_openai_key() {
    if !is_subprocess() {
        return;
    }
    let missing = Agent::from_instructions("", Provider::new(Anthropic.model()).unwrap())
        .build()
        .unwrap_err();
    assert_contains(missing, "set ANTHROPIC_API_KEY");

    let server = Server::start([Chat.says("a"), Anthropic.says("b")]).await;
    for format in [Chat, Anthropic] {
        bare_agent(Provider::new(format.model()).unwrap().base_url(&server.url))
            .call("Hi")
            .await
            .unwrap();
    }
    assert_eq!(server.received()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(server.received()[1].headers["x-api-key"], "none");

    // The proxy answers this itself, and the name is never looked up.
    bare_agent(Provider::new(Chat.model()).unwrap().base_url("http://model.invalid/v1"))
        .call("Hi")
        .await
        .unwrap();
}
