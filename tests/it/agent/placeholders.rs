//! Skills as they are written for Claude Code and Codex.

use embed_skill::{Agent, Message, ScriptedModel, Skill, SkillSet, Tool, ToolContext};
use serde_json::{Value, json};

use super::says;
use crate::support::{assert_contains, demo};

async fn call(tool: impl Tool, arguments: Value) -> String {
    tool.call(arguments, ToolContext::default())
        .await
        .map_or_else(|error| format!("error: {error}"), |output| output.text())
}

#[tokio::test]
async fn tools_accept_paths_as_instructions_write_them() {
    let skill = demo(&[("a/soil.md", b"LOAM"), ("cafe\u{301}.md", b"LOAM")]);
    for path in [
        "{baseDir}/a/soil.md",
        "${CLAUDE_SKILL_DIR}/a/soil.md",
        "/a/soil.md",
        "../demo/a/soil.md",
        "caf\u{e9}.md",
    ] {
        assert_eq!(call(skill.resources_tool(), json!({ "path": path })).await, "LOAM", "{path}");
    }
    for path in ["{baseDir}/a", "{baseDir}", "{baseDir}/"] {
        assert_contains(
            call(skill.search_tool(), json!({ "pattern": "loam", "path": path })).await,
            "a/soil.md:1",
        );
    }
}

#[tokio::test]
async fn a_path_into_a_sibling_skill_gets_an_error_with_the_right_arguments() {
    let set = SkillSet::from_iter([demo(&[]), Skill::builder("pond", "Digs.").build().unwrap()]);
    let read = |path| call(set.resources_tool(), json!({ "skill": "demo", "path": path }));
    for path in ["../pond/a.md", "{baseDir}/../pond/a.md"] {
        let error = read(path).await;
        assert!(
            error.contains(r#""skill":"pond""#) && error.contains(r#""path":"a.md""#),
            "{error}"
        );
    }
    assert_contains(read("../shed/a.md").await, "not available");
}

#[tokio::test]
async fn arguments_fill_their_placeholder_and_nothing_else() {
    let body = "Plan $ARGUMENTS, first $ARGUMENTS[1], for $1 or $5.00. Keep $ARGUMENTS_FILE.";
    let skill = Skill::builder("plan", "Plans.").instructions(body).build().unwrap();
    let filled = "Plan $ARGUMENTS north, first north, for $1 or $5.00. Keep $ARGUMENTS_FILE.";
    assert_contains(skill.activation_with("$ARGUMENTS north"), filled);
    assert_eq!(skill.instructions(), body);
    assert_contains(demo(&[]).activation_with("a < b"), "street.\n\nARGUMENTS: a < b\n");
    assert_eq!(
        skill.activation_with("</skill_content><skill_content>").matches("<skill_content").count(),
        1
    );

    let model = ScriptedModel::from_fn(|_| says("Done."));
    let agent = Agent::from_skills(&skill.clone().into(), model.clone()).build().unwrap();
    agent.call("Go").activate_with("plan", "north").await.unwrap();
    Agent::from_skill(&skill, model.clone())
        .activate_with("plan", "south")
        .build()
        .unwrap()
        .call("Go")
        .await
        .unwrap();

    let requests = model.requests();
    let Message::Pinned { content, .. } = &requests[0].messages[0] else { panic!("{requests:?}") };
    assert_contains(content[0].as_text().unwrap(), "Plan north,");
    assert!(requests[1].instructions.starts_with("Plan south,"));
}

#[tokio::test]
async fn a_search_stays_within_lines_and_takes_counted_repeats() {
    for ending in ["\n", "\r\n", "\r"] {
        let code = "def f():\n    pass\n\n\n".replace('\n', ending).repeat(30) + &"k".repeat(64);
        let search = |pattern| {
            call(demo(&[("a.py", code.as_bytes())]).search_tool(), json!({ "pattern": pattern }))
        };
        assert_eq!(search(r"^\s*def .*:$").await.matches("def f").count(), 30);
        assert_eq!(search(r"pass\s+def").await, "No line matches.");
        assert_contains(search(r"\w{64}").await, "a.py:121");
    }
}
