//! `install`, `uninstall` and `serve`.

use rmcp::ServiceExt;
use rmcp::model::ReadResourceRequestParams;
use rmcp::transport::TokioChildProcess;

use crate::TestDir;

#[test]
fn install_and_uninstall() {
    let dir = TestDir::new();
    dir.skill("src/demo", "description: d");
    dir.run("install src --dry-run").expect(0, &["demo: installed", "nothing was changed"]);
    assert_eq!(dir.read(".agents/skills/demo/SKILL.md"), None);
    dir.run("install src").expect(0, &["demo: installed"]);
    assert_eq!(dir.read(".agents/skills/demo/SKILL.md"), dir.read("src/demo/SKILL.md"));

    dir.write(".agents/skills/demo/SKILL.md", "edited")
        .run("install src --project")
        .expect(1, &["edited by the user"]);
    dir.run("uninstall src --force").expect(0, &["demo: removed"]);

    dir.skill("src/bad", "")
        .run("install src --dir other")
        .expect(1, &["error[missing-field]", "demo: installed"]);
    assert!(dir.read("other/demo/SKILL.md").is_some());
}

#[test]
fn each_agent_that_is_present_gets_a_copy_once() {
    let dir = TestDir::new();
    dir.skill("src/demo", "description: d")
        .write(".kiro/settings", "")
        .write(".codex/config.toml", "");
    let has = |folder: &str| dir.read(&format!("{folder}/skills/demo/SKILL.md")).is_some();
    let moved = dir.0.path().join("moved");
    crate::execute(dir.command("install src").env("CLAUDE_CONFIG_DIR", moved), "")
        .expect(0, &["(codex)", "(kiro)"]);
    assert_eq!(
        [".agents", ".kiro", "moved", ".claude", ".config/agents"].map(has),
        [true, true, true, false, false]
    );
    dir.run("install src --agent amp").expect(0, &["(amp)"]);
    assert!(has(".config/agents"));

    #[cfg(unix)]
    {
        let linked = TestDir::new();
        linked
            .skill("src/demo", "description: d")
            .write(".claude/a", "")
            .write(".kiro/skills/a", "");
        let link =
            |target, path| std::os::unix::fs::symlink(target, linked.0.path().join(path)).unwrap();
        link("../.agents/skills", ".claude/skills");
        link("../../.agents/skills/demo", ".kiro/skills/demo");
        assert_eq!(
            linked.run("install src").expect(0, &["(claude-code)"]).stdout.matches("demo").count(),
            1
        );
    }
}

#[test]
fn project_installs_go_to_the_repository_root_and_are_not_taken_for_sources() {
    let dir = TestDir::new();
    dir.write("repo/.git", "").write("repo/.claude/settings.json", "{}");
    let run = |arguments, folder| {
        crate::execute(dir.command(arguments).current_dir(dir.0.path().join(folder)), "")
    };
    dir.skill("repo/tools/demo", "description: old");
    run("install demo --project", "repo/tools").expect(0, &["demo: installed"]);
    dir.skill("repo/tools/demo", "description: new");
    run("status . --project", "repo").expect(1, &["demo: out of date"]);
    run("install . --project", "repo").expect(0, &["demo: updated"]);
    run("status . --project", "repo").expect(0, &["demo: current"]);
    assert_eq!(dir.read("repo/.claude/skills/demo/SKILL.md"), dir.read("repo/tools/demo/SKILL.md"));

    dir.skill("repo/more/demo", "description: a rival");
    run("install .", "repo").expect(1, &["duplicate-name"]);
    assert_eq!(dir.read(".agents/skills/demo/SKILL.md"), None);
}

#[test]
fn the_command_ships_a_skill_of_its_own() {
    let dir = TestDir::new();
    for arguments in ["skill show", "skill show SKILL.md", "skill show embed-skill --full"] {
        dir.run(arguments).expect(0, &["name: embed-skill"]);
    }
    dir.run("skill install").expect(0, &["embed-skill: installed"]);
    dir.run("check .agents/skills").expect(0, &["1 skill passed: 0 errors, 0 warnings"]);
}

#[tokio::test]
async fn serve_speaks_mcp_on_standard_streams() {
    let dir = TestDir::new();
    dir.skill("all/demo", "description: d").write("all/demo/a.md", "notes").skill("all/bad", "");
    let server =
        TokioChildProcess::builder(tokio::process::Command::from(dir.command("serve all")));
    let client =
        ().serve(server.stderr(std::process::Stdio::null()).spawn().unwrap().0).await.unwrap();
    assert_eq!(client.list_all_skills().await.unwrap()[0].name(), "demo");
    let read =
        client.read_resource(ReadResourceRequestParams::new("skill://demo/a.md")).await.unwrap();
    assert_eq!(serde_json::json!(read)["contents"][0]["text"], "notes");
    // On Windows, the runtime cannot shut down while a read from the child is pending.
    client.cancel().await.unwrap();

    assert_eq!(
        dir.run("serve all").expect(0, &["error[missing-field]", "serving 1 skill"]).stdout,
        ""
    );
    dir.run("serve absent").expect(1, &["error[not-a-directory]"]);
}

#[test]
fn a_packed_skill_can_be_shown_and_installed() {
    let dir = TestDir::new();
    dir.skill("demo", "description: Writes <b>.\nmodel: opus");
    dir.run("pack demo").expect(1, &["--dialect claude-code"]);
    dir.run("pack demo --dialect claude-code")
        .expect(0, &["demo.skill: 1 skill", "angle brackets"]);
    dir.run("pack demo --fields model -o demo/a.skill").expect(2, &["inside the skill"]);

    dir.run("show demo.skill --lenient")
        .expect(0, &["SKILL.md", "tokens: about 3 in the description"]);
    dir.run("install demo.skill --dir to --lenient").expect(0, &["demo: installed"]);
    assert_eq!(dir.read("to/demo/SKILL.md"), dir.read("demo/SKILL.md"));
}

#[test]
fn install_warns_of_links_to_a_sibling_that_is_not_there() {
    let dir = TestDir::new();
    dir.skill("set/garden", "description: Plans.").skill("set/pond", "description: Digs.");
    dir.write("set/garden/a.md", "[pond](../pond/SKILL.md)");
    dir.run("install set/garden --dir to")
        .expect(0, &["`../pond/SKILL.md`, which will not be there"]);
    assert_eq!(dir.run("install set --dir both").expect(0, &[]).stderr, "");
}

#[test]
fn a_skill_is_removed_once_it_is_dropped_from_the_source_but_not_while_it_is_broken() {
    let dir = TestDir::new();
    dir.skill("src/garden", "description: d").skill("src/pond", "description: d");
    dir.run("install src pond").expect(0, &["pond: installed"]);
    assert_eq!(dir.read(".agents/skills/garden/SKILL.md"), None);
    dir.skill("src/pond", "").run("install .").expect(1, &["garden: installed"]);
    assert!(dir.read(".agents/skills/pond/SKILL.md").is_some());

    std::fs::remove_dir_all(dir.0.path().join("src/pond")).unwrap();
    dir.run("status src").expect(1, &["pond: out of date"]);
    dir.run("uninstall src pond").expect(0, &["pond: removed"]);

    std::fs::remove_dir_all(dir.0.path().join("src/garden")).unwrap();
    dir.run("install src").expect(0, &["garden: removed"]);
    dir.run("install src").expect(1, &["missing-skill-md"]);
}

#[test]
fn pack_and_install_stop_at_a_token() {
    let dir = TestDir::new();
    let token = concat!("gh", "p_", "R8kq2VbX7mZp4LwN9cTy3HdF6sJg1QaE5uKo");
    dir.skill("demo", "description: d").write("demo/a.md", format!("Log in with {token}."));
    for command in ["pack demo", "install demo"] {
        dir.run(command).expect(1, &["error[possible-secret]"]);
        assert_eq!((dir.read("demo.skill"), dir.read(".agents/skills/demo/a.md")), (None, None));
    }
    for command in ["pack demo --lenient", "install demo --allow possible-secret"] {
        assert!(!dir.run(command).expect(0, &["warning[possible-secret]"]).stderr.contains(token));
    }
    dir.run("uninstall demo").expect(0, &["demo: removed"]);
}
