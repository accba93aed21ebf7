use serde_json::{Value, json};

use crate::{TestDir, execute};

fn fixture() -> TestDir {
    let dir = TestDir::new();
    dir.skill("skills/good", "description: d").write("skills/good/.env", "");
    dir.skill("skills/typo", "description: d\nlicence: MIT");
    dir
}

#[test]
fn the_exit_code_is_1_for_an_invalid_skill_and_2_for_a_usage_error() {
    let dir = fixture();
    dir.run("check skills/good")
        .expect(0, &["warning[skipped-secret]", "1 skill passed: 0 errors, 1 warning\n"]);
    dir.run("check skills").expect(
        1,
        &[
            "4 | licence: MIT",
            "1 of 2 skills failed: 1 error, 1 warning (1 would pass with --lenient)",
        ],
    );
    dir.run("check skills/good skills/typo/SKILL.md").expect(1, &["1 of 2 skills failed"]);
    dir.run("check absent").expect(1, &["error[not-a-directory]"]);
    dir.write("empty/README.md", "").run("check empty").expect(1, &["error[missing-skill-md]"]);
    dir.run("check").expect(2, &["Usage"]);
    dir.run("check skills --allow unknown-feild").expect(2, &["did you mean `unknown-field`?"]);
    execute(dir.command("check .").current_dir(dir.0.path().join("skills/good")), "")
        .expect(0, &["1 skill passed"]);
}

#[test]
fn check_takes_the_same_options_as_the_macro() {
    let dir = fixture();
    dir.run("check skills --lenient").expect(0, &["warning[unknown-field]"]);
    dir.run("check skills --allow unknown-field,skipped-secret")
        .expect(0, &["1 warning", "`license`"]);
    dir.run("check skills --fields licence --allow skipped-secret").expect(0, &["0 warnings"]);
    dir.run("check skills/good --deny skipped-secret").expect(1, &["error[skipped-secret]"]);
    dir.run("check skills/good --include .env").expect(0, &["0 warnings"]);
    dir.run("check skills --exclude typo --exclude .env")
        .expect(0, &["1 skill passed: 0 errors, 0 warnings"]);
    dir.run("check skills/good --max-bytes 9").expect(1, &["`max_bytes` is 9"]);
}

#[test]
fn the_json_report_has_each_diagnostic_and_a_summary() {
    let outcome = fixture().run("check skills/typo --format json").expect(1, &[]);
    let diagnostic = json!({
        "level": "error", "code": "unknown-field", "message": "unknown field `licence`",
        "help": "did you mean `license`?",
        "file": "skills/typo/SKILL.md", "line": 4, "column": 1, "passes_when_lenient": true,
    });
    let expected = json!({
        "version": 1,
        "skills": [{ "directory": "skills/typo", "passed": false, "diagnostics": [diagnostic] }],
        "summary": { "skills": 1, "failed": 1, "errors": 1, "warnings": 0 },
    });
    assert_eq!(serde_json::from_str::<Value>(&outcome.stdout).unwrap(), expected);
}

#[test]
fn github_annotations_cannot_be_forged() {
    let dir = TestDir::new();
    let outcome = dir
        .skill("a,b/demo", "description: d\n\"100%\\n::error::forged\": x")
        .run("check a,b --format github");
    let expected = "::error file=a%2Cb/demo/SKILL.md,line=4,col=1,title=unknown-field::\
        unknown field `100%25%0A::error::forged`%0A\
        help: move it under `metadata:`, or name it in `fields`";
    assert_eq!(outcome.expect(1, &[]).stdout.lines().next(), Some(expected));
}

#[test]
fn colour_follows_the_environment_and_a_skills_escape_codes_are_not_printed() {
    let dir = TestDir::new();
    dir.skill("demo", "description: \"\\e]0;title\\a\"\n\"\\e[2J\\x9b2J\\u202e\": x");
    for arguments in [
        "check demo",
        "check demo --format json",
        "check demo --format github",
        "show demo --lenient",
    ] {
        let outcome = execute(dir.command(arguments).env("CLICOLOR_FORCE", "1"), "");
        assert!(outcome.stdout.contains("2J"), "{outcome:?}");
        assert!(
            !outcome.stdout.contains("\x1b[2J")
                && !outcome.stdout.contains("\x1b]")
                && !outcome.stdout.contains(['\u{9b}', '\u{202e}']),
            "{outcome:?}"
        );
    }
    assert!(
        execute(dir.command("check demo").env("CLICOLOR_FORCE", "1"), "")
            .stdout
            .contains("\x1b[1m")
    );
    assert!(
        !execute(dir.command("check demo").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), "")
            .stdout
            .contains('\x1b')
    );
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_code() {
    for (arguments, code) in [
        ("check skills", 1),
        ("check skills/good", 0),
        ("show skills/good", 0),
        ("completions zsh", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            execute(fixture().command(arguments).stdout(writer), "").expect(code, &[]).stderr,
            ""
        );
    }
}

#[test]
fn watch_checks_again_after_a_change() {
    use std::io::{BufRead, BufReader};

    let dir = TestDir::new();
    let mut child = dir.command("check --watch later").spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("1 of 1 skill failed")));
    dir.skill("later", "description: Plans.");
    assert!(lines.any(|line| line.contains("1 skill passed")));
    dir.write("later/a.md", "[b](b.md)");
    assert!(lines.any(|line| line.contains("broken-link")));
    child.kill().and_then(|()| child.wait()).unwrap();
}
