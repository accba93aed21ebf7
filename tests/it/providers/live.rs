//! Against a real model, on a server that speaks all three formats, such as llama.cpp's:
//!
//! ```sh
//! EMBED_SKILL_LIVE_URL=http://127.0.0.1:8080/v1/ cargo test --test it live -- --ignored --nocapture
//! ```

use embed_skill::{Agent, Provider, Skill, SkillSet, embed_skill, embed_skills};

use crate::agent::summarise;

static HARBOUR: Skill = embed_skill!("tests/skills/harbour");
static ALL: SkillSet = embed_skills!("skills");

fn live(api: &str) -> Provider {
    let url = std::env::var("EMBED_SKILL_LIVE_URL").expect("set EMBED_SKILL_LIVE_URL");
    let model = std::env::var("EMBED_SKILL_LIVE_MODEL").unwrap_or("local".into());
    Provider::new(format!("{api}::{model}")).unwrap().base_url(url).temperature(0.0).max_tokens(300)
}

#[tokio::test]
#[ignore = "it needs EMBED_SKILL_LIVE_URL"]
async fn the_answer_comes_from_a_reference_file() {
    for api in ["openai", "openai_resp", "anthropic"] {
        for skill in [HARBOUR.clone(), Skill::from_directory("tests/skills/harbour").unwrap()] {
            let agent = Agent::from_skill(&skill, live(api)).build().unwrap();
            let events =
                summarise(agent.call("What is the code of the harbour gate?").stream()).await;
            let answer = events.last().unwrap();
            println!("{api}, {}: {answer}", skill.meta().get("skill_source").unwrap());
            assert!(events.contains(&"end read_resource".to_owned()), "{events:?}");
            assert!(answer.starts_with("finished") && answer.contains("7319"), "{events:?}");
        }
    }
}

/// The tasks are model-written, and so are their labels.
#[tokio::test]
#[ignore = "it needs EMBED_SKILL_LIVE_URL"]
async fn the_right_skill_is_usually_activated() {
    let agent = Agent::from_skills(&ALL, live("openai").max_tokens(60)).build().unwrap();
    let tasks = include_str!("tasks.txt").lines().filter_map(|line| line.split_once(": "));
    let mut right = 0;
    for (skill, task) in tasks.clone() {
        let (mut events, mut first_call) = (agent.call(task).stream(), None);
        while let (None, Some(Ok(event))) = (&first_call, events.next().await) {
            if let embed_skill::Event::ToolStarted(call) = event {
                first_call = Some(format!("{} {}", call.name, call.arguments));
            }
        }
        println!("{task} → {first_call:?}");
        right +=
            usize::from(first_call == Some(format!("activate_skill {{\"name\":\"{skill}\"}}")));
    }
    assert!(2 * right > tasks.count(), "{right}");
    println!("{right} were right");
}
