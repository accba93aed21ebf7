use embed_skill::{Agent, Event, FnTool, Provider, Skill, embed_skill};

static SKILL: Skill = embed_skill!("../../../../../skills/code-review");

fn agent(url: &str, steps: usize) -> Agent {
    let model = Provider::new("openai::m").unwrap().base_url(url).api_key("key");
    let tool = FnTool::new("add", "Adds x and y.", |sum| async { Ok(add(sum).to_string()) });
    Agent::from_skill(&SKILL, model).tool(tool).max_steps(steps).build().unwrap()
}

async fn ask(agent: &Agent, _steps: usize) -> String {
    let (mut events, mut answer) = (agent.call("Go").stream(), String::new());
    while let Some(event) = events.next().await {
        if let Event::Text(text) = event.unwrap() {
            answer += &text;
        }
    }
    answer
}
