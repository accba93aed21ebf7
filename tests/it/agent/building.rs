use embed_skill::{Agent, BuildError, FnTool, Identity, Loader, ScriptedModel, Skill, embed_skill};
use serde_json::json;

use super::{NoArgs, calls, results, says, tool_names};
use crate::support::{assert_contains, demo};

static REVIEW: Skill = embed_skill!("skills/code-review");

#[tokio::test]
async fn embedded_and_loaded_skills_make_the_same_agent() {
    let mut transcripts = Vec::new();
    for skill in [REVIEW.clone(), Skill::from_directory_async("skills/code-review").await.unwrap()]
    {
        let model = ScriptedModel::new([
            calls("read_resource", json!({ "path": "references/severity.md" })),
            says("Done."),
        ]);
        let agent = Agent::from_skill(&skill, model.clone()).build().unwrap();
        assert_eq!(agent.call("Review").text().await.unwrap(), "Done.");
        assert_eq!(model.requests()[0].instructions, skill.instructions());
        assert_eq!(tool_names(&model), ["read_resource", "search_resources"]);
        assert_contains(results(&model)[0].text(), "Blocker");
        transcripts.push(model.requests());
    }
    assert_eq!(transcripts[0], transcripts[1]);
    assert_eq!(Loader::new().discover_async("skills").await.unwrap().skills.len(), 3);
}

#[test]
fn identity_comes_from_the_skill_and_can_be_extended_or_replaced() {
    let builder = || Agent::from_skill(&REVIEW, ScriptedModel::new([])).meta("team", "docs");
    let identity = builder().build().unwrap().identity().clone();
    assert_eq!((&*identity.name, &*identity.description), (REVIEW.name(), REVIEW.description()));
    assert_eq!(
        Vec::from_iter(identity.meta.keys()),
        ["license", "skill_source", "team", "version"]
    );
    assert_eq!(builder().build().unwrap().identity(), &identity);

    let replaced = builder().identity(Identity::new("other", "Other.")).build().unwrap();
    assert_eq!((&*replaced.identity().name, replaced.identity().meta.len()), ("other", 1));
}

#[tokio::test]
async fn plain_instructions_need_no_skill() {
    let model = ScriptedModel::new([says("Aye.")]);
    let agent = Agent::from_instructions("Be brief.", model.clone())
        .instructions("Be kind.")
        .build()
        .unwrap();
    assert_eq!(tokio::spawn(agent.call("Hi").text()).await.unwrap().unwrap(), "Aye.");
    assert_eq!(model.requests()[0].instructions, "Be brief.\n\nBe kind.");
    assert!(tool_names(&model).is_empty());
}

#[test]
fn invalid_tools_are_build_errors() {
    let build = |tool| Agent::from_skill(&demo(&[]), ScriptedModel::new([])).tool(tool).build();
    let named = |name: &str| FnTool::new(name, "", |NoArgs {}| async { Ok("") });
    assert!(matches!(
        build(named("read_resource")),
        Err(BuildError::DuplicateTool(name)) if name == "read_resource"
    ));
    for name in ["", "two words", &"n".repeat(65)] {
        assert!(matches!(build(named(name)), Err(BuildError::InvalidToolName(_))));
    }
    let bare = FnTool::new("bare", "", |text: String| async { Ok(text) });
    assert!(matches!(build(bare), Err(BuildError::InvalidToolSchema(_))));
    assert!(build(named("fine")).is_ok());
}
