use embed_skill::{Agent, AgentError, Blob, Output, ScriptedModel, ScriptedReply};

use super::says;
use crate::support::assert_contains;
use crate::support::tree::PNG;

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
struct Verdict {
    approve: bool,
}

#[tokio::test]
async fn typed_output_is_asked_for_and_checked_locally() {
    let model = ScriptedModel::new([
        says("```json\n{\"approve\": true}\n```"),
        says("{\"approve\": \"yes\"}"),
    ]);
    let agent = Agent::from_instructions("Judge.", model.clone()).build().unwrap();
    assert_eq!(agent.call("?").json::<Verdict>().await.unwrap(), Verdict { approve: true });
    assert_contains(&model.requests()[0].instructions, r#""approve":{"type":"boolean"}"#);

    let error = agent.call("?").json::<Verdict>().await.unwrap_err();
    assert_contains(&error, "expected a boolean");
    assert!(matches!(error, AgentError::InvalidOutput { text, .. } if text.contains("yes")));
}

#[tokio::test]
async fn each_output_mode_rejects_other_kinds_of_reply() {
    let file = |media_type| ScriptedReply::new().blob(Blob::new(media_type, PNG));
    let modes = [
        (Output::Text, says("words"), file("image/png")),
        (Output::Json, says("```\n[1]\n```"), says("Sure! [1]")),
        (Output::of::<Verdict>(), says("{\"approve\": false}"), says("{}")),
        (Output::Image, file("image/png"), says("I cannot draw.")),
        (Output::Audio, file("audio/wav"), file("image/png")),
    ];
    for (output, good, bad) in modes {
        let agent = Agent::from_instructions("", ScriptedModel::new([good, bad.clone(), bad]))
            .output(output)
            .build()
            .unwrap();
        assert!(!agent.call("?").text().await.unwrap().contains('`'));
        assert!(matches!(agent.call("?").await, Err(AgentError::InvalidOutput { .. })));
        assert_eq!(agent.call("?").output(Output::Auto).await.unwrap().content().len(), 1);
    }
}

#[tokio::test]
async fn a_code_fence_around_json_is_ignored_however_it_is_labelled() {
    for label in ["", "json", "JSON", " json"] {
        let model = ScriptedModel::new([says(&format!("```{label}\r\n[1]\r\n```\n"))]);
        let agent = Agent::from_instructions("Count.", model).build().unwrap();
        assert_eq!(agent.call("?").json::<Vec<u8>>().await.unwrap(), [1], "{label}");
    }
}
