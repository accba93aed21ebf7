//! Asking each provider for JSON, images and sound.

use std::collections::BTreeMap;

use embed_skill::{Agent, AgentError, Blob, BuildError, ModelErrorKind, Output};
use serde_json::{Value, json};

use super::formats::Format::{Anthropic, Chat, Gemini, Ollama, Responses};
use super::formats::{Ending, Format};
use super::{bare_agent, provider};
use crate::support::assert_contains;
use crate::support::server::{Answer, Server};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Verdict {
    #[expect(dead_code)]
    approve: bool,
}

async fn request_for(format: Format, output: Output) -> Value {
    let server = Server::start([format.says("{\"approve\": true}")]).await;
    bare_agent(provider(format.model(), &server)).call("Hi").output(output).await.unwrap();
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
    for (format, pointer) in typed {
        let body = request_for(format, Output::of::<Verdict>()).await;
        assert_eq!(
            body.pointer(pointer).unwrap()["properties"],
            json!({ "approve": { "type": "boolean" } }),
            "{format:?}"
        );
    }
    let any = [
        (Chat, "/response_format/type", "json_object"),
        (Responses, "/text/format/type", "json_object"),
        (Responses, "/input/1/content", "Answer in JSON."),
        (
            Anthropic,
            "/system/0/text",
            "Give your final answer as one JSON object, with nothing around it.",
        ),
        (Gemini, "/generationConfig/responseMimeType", "application/json"),
        (Ollama, "/format", "json"),
    ];
    for (format, pointer, value) in any {
        assert_eq!(
            request_for(format, Output::Json).await.pointer(pointer).unwrap(),
            value,
            "{format:?}"
        );
    }
    // Strict mode has no maps, so this schema goes in the prompt and is checked locally.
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
        let reply = bare_agent(provider(Gemini.model(), &server).max_tokens(9))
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
    assert!(matches!(
        built,
        Err(BuildError::Model(error)) if error.kind() == ModelErrorKind::Unsupported
    ));
    let called =
        bare_agent(provider(Chat.model(), &server)).call("Sing").output(Output::Audio).await;
    assert!(matches!(
        called,
        Err(AgentError::Model(error)) if error.kind() == ModelErrorKind::Unsupported
    ));
    assert!(server.received().is_empty());
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[expect(dead_code)]
struct Review {
    approve: bool,
    #[serde(default)]
    score: u8,
    /// How bad it is.
    level: Option<Level>,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
enum Level {
    /// It can wait.
    Low,
    /// It cannot.
    High,
}

#[tokio::test]
async fn a_schema_is_sent_without_unsupported_keywords() {
    for (format, pointer, required) in [
        (Chat, "/response_format/json_schema/schema", 3),
        (Responses, "/text/format/schema", 3),
        (Anthropic, "/output_config/format/schema", 1),
    ] {
        let body = request_for(format, Output::of::<Review>()).await;
        let schema = body.pointer(pointer).unwrap();
        for keyword in ["minimum", "oneOf", "format", "default", "const"] {
            assert!(!schema.to_string().contains(&format!("\"{keyword}\"")), "{schema}");
        }
        assert_contains(&schema["properties"]["score"]["description"], "maximum: 255");
        assert_contains(&schema["properties"]["level"], r#"["High"]"#);
        assert_eq!(
            (schema["required"].as_array().unwrap().len(), &schema["additionalProperties"]),
            (required, &json!(false))
        );
    }
}

#[tokio::test]
async fn a_rejected_schema_is_sent_in_the_prompt_instead() {
    let refusal = Answer::Status(400, &[], "This response_format type is unavailable".into());
    let server = Server::start([refusal, Chat.says(r#"{"approve": true}"#)]).await;
    bare_agent(provider("deepseek::m", &server)).call("Hi").json::<Verdict>().await.unwrap();
    let [first, second] = server.received().try_into().ok().unwrap();
    assert!(first.body.get("response_format").is_some());
    assert_eq!(second.body.get("response_format"), None);
    assert_contains(&second.body["messages"], "approve");
}
