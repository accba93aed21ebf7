use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use embed_skill::{
    Agent, ScriptError, ScriptExit, ScriptOutput, ScriptedModel, Scripts, Skill, SkillSet,
};
use serde_json::json;

use super::names;
use crate::agent::{calls, results, says, tool_names};
use crate::support::tree::Tree;
use crate::support::{assert_contains, demo};

fn approving(tree: &Tree) -> Scripts {
    Scripts::new(|_| async { true }).cache_dir(tree.path("cache")).current_dir(tree.root())
}

async fn run(scripts: Scripts, body: &str, args: &[&str]) -> ScriptOutput {
    scripts
        .run(&demo(&[("run", format!("#!/bin/sh\n{body}").as_bytes())]), "run", args, "input")
        .await
        .unwrap()
}

async fn wait_until(condition: impl Fn() -> bool) {
    for _ in 0..1000 {
        if condition() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("the condition was still false after 10 seconds");
}

/// Waits for the end of the process whose id a script wrote to `pid`.
async fn assert_child_exits(tree: &Tree) {
    let state = || {
        Command::new("ps")
            .args(["-o", "stat=", "-p", tree.read("pid").trim()])
            .output()
            .unwrap()
            .stdout
    };
    wait_until(|| matches!(state().trim_ascii(), [] | [b'Z', ..])).await;
}

const LEAVES_A_CHILD: &str = "sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; echo started";

#[tokio::test]
async fn arguments_pass_through_no_shell() {
    let tree = Tree::new();
    let output = run(
        approving(&tree),
        "printf '<%s>' \"$@\"; cat; echo oops >&2; exit 3",
        &["a b", "$(touch x); *", ""],
    )
    .await;
    assert_eq!(
        (output.exit, &*output.stdout, &*output.stderr),
        (ScriptExit::Code(3), "<a b><$(touch x); *><>input", "oops\n")
    );
    assert_eq!(names(tree.root()), ["cache"]);
}

#[tokio::test]
async fn the_environment_is_an_allow_list() {
    let tree = Tree::new();
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some(), "something has to be there to leak");
    let output =
        run(approving(&tree).env("GIVEN", "yes"), "env; cat \"$SKILL_DIR/SKILL.md\"", &[]).await;
    assert!(
        output.stdout.contains("PATH=")
            && output.stdout.contains("GIVEN=yes")
            && !output.stdout.contains("CARGO_MANIFEST_DIR")
    );
    assert_contains(output.stdout, "Sort it by street.");
}

#[tokio::test]
async fn a_time_out_kills_the_process_group_and_keeps_the_output() {
    let tree = Tree::new();
    let output = run(
        approving(&tree).timeout(Duration::from_secs(2)),
        &format!("trap '' TERM; {LEAVES_A_CHILD}; wait"),
        &[],
    )
    .await;
    assert_eq!((output.exit, &*output.stdout), (ScriptExit::TimedOut, "started\n"));
    assert_child_exits(&tree).await;
}

#[tokio::test]
async fn a_dropped_call_kills_the_process_group() {
    let tree = Tree::new();
    let body = format!("{LEAVES_A_CHILD}; wait");
    tokio::select! {
        output = run(approving(&tree), &body, &[]) => panic!("{output}"),
        () = wait_until(|| tree.path("pid").exists()) => {}
    }
    assert_child_exits(&tree).await;
}

#[tokio::test]
async fn a_background_child_neither_delays_nor_outlives_its_script() {
    let tree = Tree::new();
    assert_eq!(run(approving(&tree), LEAVES_A_CHILD, &[]).await.exit, ScriptExit::Code(0));
    assert_child_exits(&tree).await;
}

#[tokio::test]
async fn output_is_capped_and_marked() {
    let tree = Tree::new();
    let chatty = run(approving(&tree).max_output_bytes(4), "yes | head -c 1000000", &[]).await;
    assert_eq!(
        (chatty.exit, &*chatty.stdout),
        (ScriptExit::Code(0), "y\ny\n\n[999996 more bytes are left out.]")
    );
    let flood = run(approving(&tree), "yes >&2", &[]).await;
    assert!(flood.exit == ScriptExit::Flooded && flood.stderr.len() < 33_000);
}

#[tokio::test]
async fn only_a_bundled_script_runs() {
    let tree = Tree::new();
    let files: [(&str, &[u8]); 4] = [
        ("a.sh", b"echo a"),
        ("crlf", b"#!/usr/bin/env sh\r\necho b #\r\n"),
        ("notes.md", b"echo c"),
        ("odd", b"#!/no/such/program"),
    ];
    let (skill, scripts) = (demo(&files), approving(&tree));
    let run = async |path| scripts.run(&skill, path, &[], "").await;
    assert_eq!(
        [run("./a.sh").await.unwrap().stdout, run("crlf").await.unwrap().stdout],
        ["a\n", "b\n"]
    );
    assert!(matches!(run("notes.md").await, Err(ScriptError::NotAScript(_))));
    assert!(matches!(
        run("odd").await,
        Err(ScriptError::Io { program, .. }) if program == "/no/such/program"
    ));
    for path in ["/bin/sh", "../demo/a.sh", "b.sh"] {
        assert!(matches!(run(path).await, Err(ScriptError::Resource(_))));
    }
}

#[tokio::test]
async fn an_agent_runs_scripts_only_under_a_policy_that_approves() {
    let tree = Tree::new();
    let skill = Skill::builder("demo", "d")
        .allowed_tools("run_skill_script Bash")
        .resource("a.sh", "echo \"$1\"")
        .build()
        .unwrap();
    let run = |word| {
        calls("run_skill_script", json!({ "skill": "demo", "path": "./a.sh", "args": [word] }))
    };
    let model = ScriptedModel::new([run("off"), says(""), run("no"), run("yes"), says("")]);

    Agent::from_skill(&skill, model.clone()).build().unwrap().call("go").await.unwrap();
    assert!(
        results(&model)[0].is_error && !tool_names(&model).contains(&"run_skill_script".to_owned())
    );

    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    let policy = Scripts::new(move |request| {
        log.lock().unwrap().push(format!("{} {}", request.skill.name(), request.path));
        async move { request.args == ["yes"] }
    });
    let agent = Agent::from_skills(&SkillSet::from(skill), model.clone())
        .scripts(policy.cache_dir(tree.root()));
    agent.build().unwrap().call("go").await.unwrap();
    let texts = Vec::from_iter(results(&model).iter().map(|result| result.text()));
    assert_eq!(
        texts,
        [
            "running \"a.sh\" was not approved",
            "The script exited with code 0.\nStandard output:\nyes"
        ]
    );
    assert_eq!(*asked.lock().unwrap(), ["demo a.sh"; 2]);
}

#[tokio::test]
async fn python_imports_from_the_skills_root() {
    let tree = Tree::new();
    tree.write("scripts/__init__.py", "raise SystemExit('the project is not the skill')");
    let skill = demo(&[
        ("scripts/words.py", b"WORD = 'loam'"),
        (
            "scripts/absolute.py",
            b"from scripts.words import WORD\nimport sys\nprint(WORD, open(sys.argv[1]).read())",
        ),
        ("scripts/relative.py", b"from .words import WORD\nimport words\nprint(WORD, 'beds')"),
        ("a.txt", b"beds"),
    ]);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let scripts = Scripts::new(move |request| {
        log.lock().unwrap().push(format!(
            "{:?} {:?} {}",
            request.thread(),
            request.call_id().is_some(),
            request.path
        ));
        async { true }
    });
    let model = ScriptedModel::new([
        calls(
            "run_skill_script",
            json!({ "path": "{baseDir}/scripts/absolute.py", "args": ["{baseDir}/a.txt"] }),
        ),
        calls("run_skill_script", json!({ "path": "scripts.relative" })),
        says("Done."),
    ]);
    let scripts = scripts.cache_dir(tree.path("cache")).current_dir(tree.root());
    Agent::from_skill(&skill, model.clone())
        .scripts(scripts)
        .build()
        .unwrap()
        .call("Go")
        .thread("t")
        .await
        .unwrap();

    results(&model).iter().for_each(|result| assert_contains(result.text(), "loam beds"));
    assert_eq!(
        *seen.lock().unwrap(),
        [r#"Some("t") true scripts/absolute.py"#, r#"Some("t") true scripts/relative.py"#]
    );
}

#[tokio::test]
async fn a_missing_interpreter_or_dependency_is_explained() {
    let tree = Tree::new();
    let skill = demo(&[
        ("a", b"#!/usr/bin/env no-such-interpreter"),
        ("b", b"#!/bin/sh\necho \"Error: Cannot find module 'sharp'\" >&2; exit 1"),
        ("c.py", b"# /// script\n# dependencies = ['loam']\n# ///\nimport no_such_module"),
    ]);
    let error = approving(&tree).run(&skill, "a", &[], "").await.unwrap_err();
    assert_contains(error, "\"no-such-interpreter\": it is not installed");
    assert_contains(
        approving(&tree).run(&skill, "b", &[], "").await.unwrap(),
        "`node_modules` is left out",
    );

    let python =
        Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]).output();
    tree.link("bin/python3", String::from_utf8(python.unwrap().stdout).unwrap());
    let scripts = approving(&tree).env("PATH", tree.path("bin"));
    assert_contains(scripts.run(&skill, "c.py", &[], "").await.unwrap(), "`uv` would fetch them");
    tree.link("bin/uv", "/bin/echo");
    assert_contains(
        scripts.run(&skill, "c.py", &[], "").await.unwrap().stdout,
        "run --quiet --script /",
    );
}

#[test]
fn scripts_need_a_skill() {
    let builder =
        Agent::from_instructions("Help.", ScriptedModel::new([])).scripts(approving(&Tree::new()));
    assert!(matches!(builder.build(), Err(embed_skill::BuildError::ScriptsWithoutSkill)));
}
