//! Skills that change between the turns of a thread, or while the program runs.

use std::fs;
use std::time::Duration;

use embed_skill::{
    Agent, FnTool, InMemory, LiveSkills, Loader, ScriptedModel, Skill, SkillSet, ToolOutput,
};
use serde_json::json;

use super::{NoArgs, calls, results, says};
use crate::support::assert_contains;
use crate::support::tree::Tree;

fn refunds(limit: &str) -> SkillSet {
    let skill = Skill::builder("refunds", "Refunds.")
        .instructions(format!("Rule for $ARGUMENTS: {limit}."));
    skill.resource("a.md", format!("File: {limit}.")).build().unwrap().into()
}

#[tokio::test]
async fn a_threads_history_follows_changed_and_removed_skills() {
    let memory = InMemory::default();
    let model = ScriptedModel::new([
        calls("activate_skill", json!({ "name": "refunds" })),
        calls("read_resource", json!({ "skill": "refunds", "path": "a.md" })),
        says("One."),
        says("Two."),
        says("Three."),
        says("Four."),
    ]);
    let call = |skills| {
        Agent::from_skills(&skills, model.clone())
            .memory(memory.clone())
            .build()
            .unwrap()
            .call("Go")
            .thread("t")
    };
    let sent = || json!(model.requests().pop().unwrap().messages).to_string();

    call(refunds("limit 500")).activate_with("refunds", "acme").await.unwrap();
    call(refunds("limit 500")).await.unwrap();
    assert_eq!(sent().matches("limit 500").count(), 3);

    call(refunds("limit 70")).await.unwrap();
    assert!(
        !sent().contains("limit 500") && sent().contains("Rule for acme: limit 70"),
        "{}",
        sent()
    );
    assert_contains(sent(), "This file has changed");

    call(SkillSet::default()).await.unwrap();
    assert!(!sent().contains("limit") && sent().contains("no longer available"), "{}", sent());
}

#[tokio::test]
async fn a_user_tools_pin_cannot_activate_a_skill() {
    let manual = Skill::builder("deploy", "Ships.")
        .meta("disable-model-invocation", "true")
        .build()
        .unwrap();
    let notes = FnTool::new("notes", "Notes.", |NoArgs {}| async {
        let mut output = ToolOutput::from("Notes.");
        output.pin = Some("skill:deploy".into());
        Ok(output)
    });
    let read = || calls("read_resource", json!({ "skill": "deploy", "path": "SKILL.md" }));
    let unoffered = calls("activate_skill", json!({ "name": "deploy" }));
    let model = ScriptedModel::new([
        calls("notes", json!({})),
        read(),
        says("One."),
        read(),
        unoffered,
        says("Two."),
    ]);
    let agent = Agent::from_skills(&manual.into(), model.clone())
        .tool(notes)
        .memory(InMemory::default())
        .build()
        .unwrap();
    for _ in 0..2 {
        agent.call("Go").thread("t").await.unwrap();
    }
    assert_eq!(results(&model)[0].text(), "Notes.");
    assert_eq!(
        Vec::from_iter(results(&model).iter().map(|result| result.is_error)),
        [false, true, true, true]
    );
}

fn refunds_md(text: &str) -> String {
    format!("---\nname: refunds\ndescription: Refunds.\n---\n{text}")
}

/// Waits until the skill `refunds` says `text`, and the folder has this many failures.
async fn wait_for(live: &mut LiveSkills, text: &str, failures: usize) {
    while !live.current().get("refunds").unwrap().instructions().contains(text)
        || live.failures().len() != failures
    {
        tokio::time::timeout(Duration::from_secs(30), live.changed()).await.expect(text);
    }
}

#[tokio::test]
async fn a_live_set_follows_edits_and_survives_broken_ones() {
    let tree = Tree::new();
    let mut live = Loader::new().watch(tree.path("not/yet"), &refunds("built in")).unwrap();
    let model = ScriptedModel::from_fn(|_| says("Done."));
    let agent =
        Agent::from_live_skills(&live, model.clone()).memory(InMemory::default()).build().unwrap();
    agent.call("Go").thread("t").activate("refunds").await.unwrap();

    let file = "not/yet/refunds/SKILL.md";
    tree.write(file, refunds_md("first"));
    wait_for(&mut live, "first", 0).await;
    tree.write(file, "---\nname: refu");
    wait_for(&mut live, "first", 1).await;
    // Save as an editor does: write another file, then rename it.
    fs::rename(tree.write("draft", refunds_md("second")).path("draft"), tree.path(file)).unwrap();
    wait_for(&mut live, "second", 0).await;

    agent.call("Go").thread("t").await.unwrap();
    let sent = json!(model.requests().pop().unwrap().messages).to_string();
    assert!(sent.contains("second") && !sent.contains("built in"), "{sent}");

    fs::remove_dir_all(tree.path("not/yet/refunds")).unwrap();
    wait_for(&mut live, "built in", 0).await;
    tree.write(file, refunds_md("third"));
    wait_for(&mut live, "third", 0).await;
    // Wine does not let the folder above a watched one be deleted.
    if cfg!(unix) {
        fs::remove_dir_all(tree.path("not")).unwrap();
        wait_for(&mut live, "built in", 0).await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_live_set_follows_a_swapped_link() {
    let tree = Tree::new();
    tree.write("v1/refunds/SKILL.md", refunds_md("first"))
        .write("v2/refunds/SKILL.md", refunds_md("second"));
    tree.link("data", "v1").link("skills", "data").link("next", "v2");
    let mut live = Loader::new().watch(tree.path("skills"), &SkillSet::default()).unwrap();

    fs::rename(tree.path("next"), tree.path("data")).unwrap();
    wait_for(&mut live, "second", 0).await;
    tree.write("v2/refunds/SKILL.md", refunds_md("third"));
    wait_for(&mut live, "third", 0).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_live_set_follows_a_linked_skill_whose_target_is_replaced() {
    let tree = Tree::new();
    let file = "checkout/refunds/SKILL.md";
    tree.write(file, refunds_md("first")).link("skills/refunds", "../checkout/refunds");
    let mut live = Loader::new().watch(tree.path("skills"), &refunds("built in")).unwrap();
    wait_for(&mut live, "first", 0).await;

    // Replacing the folder above the target sends no event.
    tree.write("next/refunds/SKILL.md", refunds_md("second"));
    fs::rename(tree.path("checkout"), tree.path("previous")).unwrap();
    fs::rename(tree.path("next"), tree.path("checkout")).unwrap();
    wait_for(&mut live, "second", 0).await;
    tree.write(file, refunds_md("third"));
    wait_for(&mut live, "third", 0).await;

    // The link dangles for a while, as during a new clone.
    fs::remove_dir_all(tree.path("checkout")).unwrap();
    live.changed().await;
    tree.write(file, refunds_md("fourth"));
    wait_for(&mut live, "fourth", 0).await;
    tree.write(file, refunds_md("fifth"));
    wait_for(&mut live, "fifth", 0).await;
}
