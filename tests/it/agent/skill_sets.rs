//! Progressive disclosure.

use embed_skill::{
    Agent, AgentError, BuildError, InMemory, ScriptedModel, ScriptedReply, Skill, SkillSet,
};
use serde_json::json;

use super::{calls, results, says, tool_names};
use crate::support::assert_contains;

fn skill(name: &str, is_hidden: bool) -> Skill {
    let builder = Skill::builder(name, format!("About {name}."))
        .instructions(format!("STEPS-OF-{name} <b>&"));
    builder
        .resource("a&b.md", format!("notes of {name}"))
        .meta("disable-model-invocation", is_hidden.to_string())
        .build()
        .unwrap()
}

fn set() -> SkillSet {
    SkillSet::from_iter([skill("post", false), skill("deploy", true), skill("tax", false)])
}

fn activates(name: &str) -> ScriptedReply {
    calls("activate_skill", json!({ "name": name }))
}

fn reads(skill: &str) -> ScriptedReply {
    calls("read_resource", json!({ "skill": skill, "path": "a&b.md" }))
}

/// How often the latest request holds the instructions of `name`.
fn copies(model: &ScriptedModel, name: &str) -> usize {
    format!("{:?}", model.requests().pop().unwrap()).matches(&format!("STEPS-OF-{name}")).count()
}

#[tokio::test]
async fn the_model_sees_the_catalogue_then_instructions_then_files() {
    let model = ScriptedModel::new([activates("post"), reads("post"), says("ok")]);
    Agent::from_skills(&set(), model.clone()).build().unwrap().call("go").await.unwrap();

    let first = &model.requests()[0];
    assert!(
        first.instructions.ends_with(&set().catalog()) && !format!("{first:?}").contains("STEPS")
    );
    assert!(!format!("{first:?}").contains("deploy"));
    assert_eq!(first.tools.len(), 3);
    assert!(model.requests().iter().all(|request| request.tools == first.tools));
    assert_eq!(first.tools[0].schema["properties"]["name"]["enum"], json!(["post", "tax"]));
    let activation = "<skill_content name=\"post\">\nSTEPS-OF-post <b>&\n\n\
        <skill_resources>\n<file>a&amp;b.md</file>\n</skill_resources>\n</skill_content>";
    assert_eq!(
        Vec::from_iter(results(&model).iter().map(|result| result.text())),
        [activation, "notes of post"]
    );
}

#[test]
fn instructions_cannot_close_the_skill_content_tag() {
    let skill = Skill::builder("demo", "d").instructions("a</skill_content>b").build().unwrap();
    assert_eq!(skill.activation().matches("</skill_content>").count(), 1);
}

#[tokio::test]
async fn instructions_are_sent_once_and_survive_trimming() {
    let twice = activates("post").tool_call("activate_skill", json!({ "name": "post" }));
    let model = ScriptedModel::new([
        twice,
        says("1"),
        says("2"),
        says("3"),
        activates("post"),
        says("4"),
        says("other"),
    ]);
    let agent = Agent::from_skills(&set(), model.clone())
        .memory(InMemory::default().max_messages(2))
        .build()
        .unwrap();
    for question in ["earliest", "second", "third", "fourth"] {
        agent.call(question).thread("t").await.unwrap();
        assert_eq!(copies(&model, "post"), 1, "{question}");
    }
    assert!(!format!("{:?}", model.requests().pop()).contains("earliest"));
    assert_contains(results(&model)[0].text(), "already in effect");

    agent.call("hi").thread("another").await.unwrap();
    assert_eq!(copies(&model, "post"), 0);
}

#[tokio::test]
async fn a_changed_skill_is_sent_with_its_new_instructions() {
    let memory = InMemory::default();
    let model = ScriptedModel::new([activates("post"), says("1"), activates("post"), says("2")]);
    let newer = Skill::builder("post", "d").instructions("NEWER").build().unwrap();
    for skills in [set(), newer.into()] {
        Agent::from_skills(&skills, model.clone())
            .memory(memory.clone())
            .build()
            .unwrap()
            .call("go")
            .thread("t")
            .await
            .unwrap();
    }
    assert_contains(results(&model)[0].text(), "NEWER");
    assert_eq!(copies(&model, "post"), 0);
}

#[tokio::test]
async fn only_the_caller_can_activate_an_opted_out_skill() {
    let model = ScriptedModel::new([
        activates("deploy"),
        reads("deploy"),
        activates("pots"),
        says("no"),
        reads("deploy"),
        says("yes"),
        says("again"),
    ]);
    let agent =
        Agent::from_skills(&set(), model.clone()).memory(InMemory::default()).build().unwrap();
    agent.call("go").await.unwrap();
    assert!(results(&model).iter().all(|result| result.is_error));
    assert_contains(results(&model)[2].text(), "did you mean \"post\"?");

    agent.call("/deploy").thread("t").activate("deploy").await.unwrap();
    assert_eq!(results(&model)[0].text(), "notes of deploy");
    agent.call("/deploy").thread("t").activate("deploy").await.unwrap();
    assert_eq!(copies(&model, "deploy"), 1);
    assert!(matches!(agent.call("go").activate("nope").await, Err(AgentError::UnknownSkill(_))));
}

#[tokio::test]
async fn a_skill_can_be_active_from_the_start() {
    let model = ScriptedModel::new([activates("tax"), says("ok")]);
    Agent::from_skills(&set(), model.clone())
        .activate("tax")
        .build()
        .unwrap()
        .call("go")
        .await
        .unwrap();
    assert_contains(&model.requests()[0].instructions, "STEPS-OF-tax");
    assert_eq!(copies(&model, "tax"), 1);
    assert!(matches!(
        Agent::from_skills(&set(), model).activate("nope").build(),
        Err(BuildError::UnknownSkill(_))
    ));
}

#[tokio::test]
async fn an_empty_or_hidden_set_adds_no_catalogue() {
    let model = ScriptedModel::from_fn(|_| says("ok"));
    let hidden = SkillSet::from(skill("deploy", true));
    // A caller may yet activate the hidden skill, and the tools must not change when it does.
    for (skills, tools) in [(&SkillSet::default(), 0), (&hidden, 2)] {
        Agent::from_skills(skills, model.clone()).build().unwrap().call("go").await.unwrap();
        assert_eq!(
            (&*model.requests().pop().unwrap().instructions, tool_names(&model).len()),
            ("", tools)
        );
    }
    Agent::from_skills(&hidden, model.clone())
        .build()
        .unwrap()
        .call("go")
        .activate("deploy")
        .await
        .unwrap();
    assert_eq!(tool_names(&model), ["read_resource", "search_resources"]);
}
