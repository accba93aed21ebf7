use futures::StreamExt;
use rig::agent::MultiTurnStreamItem;
use rig::prelude::*;
use rig::providers::openai::OpenAIConfig;

struct Add;

impl Tool for Add {
    const NAME: &'static str = "add";
    type Error = std::io::Error;
    type Args = Sum;
    type Output = i32;

    fn description(&self) -> String {
        "Adds x and y.".into()
    }

    fn parameters(&self) -> serde_json::Value {
        schemars::schema_for!(Sum).to_value()
    }

    async fn call(&self, _: &mut ToolContext, sum: Sum) -> Result<i32, Self::Error> {
        Ok(add(sum))
    }
}

fn agent(url: &str, _steps: usize) -> rig::Agent {
    let model = OpenAIConfig::new("key").with_base_url(url).client().chat("m");
    let instructions = include_str!("../../../../../../skills/code-review/SKILL.md");
    rig::AgentBuilder::new(model).preamble(instructions).tool(Add).build()
}

async fn ask(agent: &rig::Agent, steps: usize) -> String {
    let mut events = std::pin::pin!(agent.prompt("Go").max_turns(steps).stream());
    let mut answer = String::new();
    while let Some(event) = events.next().await {
        if let MultiTurnStreamItem::FinalResponse(response) = event.unwrap() {
            answer = response.output().to_string();
        }
    }
    answer
}
