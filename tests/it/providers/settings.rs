use std::collections::BTreeMap;

use embed_skill::{Agent, AgentError, Blob, BuildError, ModelErrorKind, Output, Provider};
use serde_json::{Value, json};

use super::formats::Format::{Anthropic, Chat, Gemini, Ollama, Responses};
use super::formats::{Ending, Format};
use super::{KEY, plain, provider};
use crate::support::server::{Answer, Server};
use crate::support::{assert_contains, assert_passes, helper, is_helper};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Verdict {
    #[expect(dead_code)]
    approve: bool,
}

async fn request_for(format: Format, output: Output) -> Value {
    let server = Server::start([format.says("{\"approve\": true}")]).await;
    plain(provider(format.model(), &server)).call("Hi").output(output).await.unwrap();
    server.received().remove(0).body
}

#[tokio::test]
async fn json_modes_use_each_providers_own_setting() {
    let typed = [
        (Chat, "/response_format/json_schema/schema"),
        (Responses, "/text/format/schema"),
        (Anthropic, "/output_config/format/schema"),
        (Gemini, "/generationConfig/responseJsonSchema"),
    ];
    for (format, place) in typed {
        let body = request_for(format, Output::of::<Verdict>()).await;
        assert_eq!(
            body.pointer(place).unwrap()["properties"],
            json!({ "approve": { "type": "boolean" } }),
            "{format:?}"
        );
    }
    let any = [
        (Chat, "/response_format/type", "json_object"),
        (Responses, "/text/format/type", "json_object"),
        (Responses, "/input/0/content", "Answer in JSON.\n\nHi"),
        (
            Anthropic,
            "/system",
            "Give your final answer as one JSON object, with nothing around it.",
        ),
        (Gemini, "/generationConfig/responseMimeType", "application/json"),
        (Ollama, "/format", "json"),
    ];
    for (format, place, value) in any {
        assert_eq!(
            request_for(format, Output::Json).await.pointer(place).unwrap(),
            value,
            "{format:?}"
        );
    }
    // Strict mode has no maps, so this one is asked for in words and checked here.
    assert_eq!(
        request_for(Chat, Output::of::<BTreeMap<String, bool>>()).await.get("response_format"),
        None
    );
}

#[tokio::test]
async fn gemini_gives_images_and_sound() {
    for (output, media_type, modality) in
        [(Output::Image, "image/png", "IMAGE"), (Output::Audio, "audio/L16;rate=24000", "AUDIO")]
    {
        let part = json!({ "inlineData": { "mimeType": media_type, "data": "AAEC" } });
        let stream = Gemini.events([json!({ "candidates": [{ "content": { "parts": [part] } }] })])
            + &Gemini.end(Ending::Answer);
        let server = Server::start([Answer::Stream(stream)]).await;
        let reply = plain(provider(Gemini.model(), &server).max_tokens(9))
            .call("Go")
            .output(output)
            .await
            .unwrap();
        assert_eq!(Vec::from_iter(reply.blobs()), [&Blob::new(media_type, [0, 1, 2])]);

        let config = &server.received()[0].body["generationConfig"];
        assert_contains(&config["responseModalities"], modality);
        assert_eq!(config["maxOutputTokens"], 9);
    }
}

#[tokio::test]
async fn a_mode_that_the_provider_cannot_give_is_an_error_before_any_request() {
    let server = Server::start([]).await;
    let built = Agent::from_instructions("", provider(Anthropic.model(), &server))
        .output(Output::Image)
        .build();
    assert!(
        matches!(built, Err(BuildError::Model(error)) if error.kind() == ModelErrorKind::Unsupported)
    );
    let called = plain(provider(Chat.model(), &server)).call("Sing").output(Output::Audio).await;
    assert!(
        matches!(called, Err(AgentError::Model(error)) if error.kind() == ModelErrorKind::Unsupported)
    );
    assert!(server.received().is_empty());
}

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

#[test]
fn keys_come_from_the_usual_variables() {
    let mut helper = helper("providers::settings::with_only_an_openai_key");
    assert_passes(helper.env("OPENAI_API_KEY", format!("{KEY}\n")).env("ANTHROPIC_API_KEY", ""));
}

#[tokio::test]
#[ignore = "it needs an environment of its own"]
async fn with_only_an_openai_key() {
    if !is_helper() {
        return;
    }
    let missing = Agent::from_instructions("", Provider::new(Anthropic.model()).unwrap())
        .build()
        .unwrap_err();
    assert_contains(missing, "set ANTHROPIC_API_KEY");

    let server = Server::start([Chat.says("a"), Anthropic.says("b")]).await;
    for format in [Chat, Anthropic] {
        plain(Provider::new(format.model()).unwrap().base_url(&server.url))
            .call("Hi")
            .await
            .unwrap();
    }
    assert_eq!(server.received()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(server.received()[1].headers["x-api-key"], "none");
}
