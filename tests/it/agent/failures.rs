//! What a failed call leaves behind.

use embed_skill::{
    Agent, FnTool, InMemory, Memory, Message, ModelError, ModelErrorKind, ScriptedModel,
    ScriptedReply, Usage,
};
use serde_json::json;

use super::{NoArgs, calls, results, says};

fn overloaded() -> ScriptedReply {
    ScriptedReply::new().fail(ModelError::new(ModelErrorKind::Status(529), "overloaded"))
}

#[tokio::test]
async fn a_turn_that_fails_after_a_tool_stores_its_completed_steps() {
    let refund = || calls("refund", json!({}));
    // The second ending is the step limit, whose call must not be stored without a result.
    for ending in [overloaded(), refund()] {
        let (model, memory) =
            (ScriptedModel::new([refund(), ending, says("It is done.")]), InMemory::default());
        let tool = FnTool::new("refund", "Refunds.", |NoArgs {}| async { Ok("Refunded.") });
        let agent = Agent::from_instructions("", model.clone())
            .tool(tool)
            .memory(memory.clone())
            .max_steps(2)
            .build()
            .unwrap();

        agent.call("Refund me").thread("t").await.unwrap_err();
        let stored = memory.load("t").await.unwrap();
        assert!(matches!(
            stored[..],
            [Message::User(_), Message::Assistant(_), Message::ToolResults(_)]
        ));
        agent.call("Refund me").thread("t").await.unwrap();
        assert_eq!(results(&model)[0].text(), "Refunded.");
    }
}

#[tokio::test]
async fn the_tokens_of_sub_agents_and_of_failed_calls_are_counted() {
    let sub_agent = ScriptedModel::new([
        says("Hi").usage(Usage::new(100, 10)),
        overloaded().usage(Usage::new(200, 0)),
    ]);
    let sub_agent = Agent::from_instructions("", sub_agent).build().unwrap();
    let delegates = || calls("agent", json!({ "input": "Hello" })).usage(Usage::new(1, 1));
    let model = ScriptedModel::new([delegates(), says("Done."), delegates(), overloaded()]);
    let agent = Agent::from_instructions("", model).tool(sub_agent.as_tool()).build().unwrap();

    assert_eq!(agent.call("Go").await.unwrap().usage(), Usage::new(101, 11));
    let call = agent.call("Go");
    let meter = call.meter();
    call.await.unwrap_err();
    assert_eq!(meter.usage(), Usage::new(201, 1));
}
