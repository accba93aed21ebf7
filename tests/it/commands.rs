//! `check_commands`. False positives matter as much as false negatives.

use clap::{Command, arg, value_parser};
use embed_skill::Skill;

use crate::support::assert_contains;
use crate::support::property::check;

fn tool() -> Command {
    let sync = Command::new("sync")
        .alias("pull")
        .arg(arg!(-f - -force).alias("hard"))
        .arg(arg!(--format <FORMAT>).value_parser(["json", "yaml"]))
        .arg(arg!(-j --jobs <N>).value_parser(value_parser!(u8)))
        .arg(
            arg!(--key <FILE>)
                .value_parser(|_: &str| -> Result<String, String> { panic!("a parser ran") }),
        )
        .arg(arg!(<remote>));
    let database = Command::new("db").subcommand_required(true).subcommand(Command::new("migrate"));
    let exec =
        Command::new("exec").arg(arg!([words]...).trailing_var_arg(true).allow_hyphen_values(true));
    Command::new("tool")
        .version("1")
        .arg(arg!(-v - -verbose).global(true))
        .subcommands([sync, database, exec])
}

/// Each problem in `markdown`, as `line:column help`.
fn problems(markdown: &str) -> Vec<String> {
    let skill = Skill::builder("demo", "d")
        .instructions("`tool`")
        .resource("docs/more.md", markdown)
        .build()
        .unwrap();
    let Err(error) = skill.check_commands(&tool()) else { return Vec::new() };
    let show = |problem: &embed_skill::Diagnostic| {
        format!("{}:{} {}", problem.line().unwrap(), problem.column().unwrap(), problem.help())
    };
    error.diagnostics().iter().map(show).collect()
}

/// Each line is valid as written, and invalid with `--frce` in place of `--force`.
const LINES: &[&str] = &[
    "tool sync --force",
    "tool -v pull origin --hard --force --force",
    "$ tool sync -fv --force",
    "me@host:~/src$ ./target/release/tool sync --force",
    "RUST_LOG=debug A='b c' sudo -E tool.exe sync --force",
    "cd x && tool sync --force | grep --bogus # tool bogus",
    "cat x | tool sync --force > out.txt 2>&1 < in.txt",
    "if tool sync \"my remote\" --force; then echo 'tool bogus'; fi",
    "id=\"$(tool sync --force)\"",
    "tool sync <remote name> --format <format> -j N --key $KEY --force",
    "tool [OPTIONS] sync --format={json|yaml} [remote] [more…] [--force]",
    "tool sync origin ... --format \"$FORMAT\" --jobs=<n> --force",
    "tool sync --force --format json|yaml",
    "tool sync --force --format",
];

#[test]
fn each_way_to_write_a_command_is_understood() {
    for line in LINES {
        for markdown in [
            format!("Run `{line}`."),
            format!("```sh\r\n{line}\r\n```"),
            format!("> 1. ```\n>    {line}\n>    ```"),
        ] {
            assert_eq!(problems(&markdown), [""; 0], "{markdown}");
            let found = problems(&markdown.replacen("--force", "--frce", 1));
            assert!(
                found.len() == 1 && found[0].ends_with("did you mean `--force`?"),
                "{markdown}\n{found:?}"
            );
        }
    }
}

#[test]
fn valid_commands_other_programs_and_prose_are_not_reported() {
    let texts = [
        "`tool`, `tool db`, `tool --help`, `tool --version`, `tool help sync`, `tool <command> --any`, `tool …`",
        "`tool exec ls --all`, `other tool bogus`, `tool-extra bogus`, `tool = \"1\"`, and tool bogus in prose",
        "```python\ntool bogus\n```\n```text\ntool bogus\n```",
        "```console\n$ tool --version\ntool bogus\n```\n```sh\ntool 1.2.0\n```",
        "```sh\ncat <<'END'\ntool bogus\nEND\necho \"a\ntool bogus\"\n```",
        "```\ntool is a program\ntool db migrate    Applies what's new\ntool db   Works on the database\n```",
        "`tool sync --force/--format/-j`",
        "| `tool sync --format json\\|yaml` |",
    ];
    for text in texts {
        assert_eq!(problems(text), [""; 0], "{text}");
    }
}

#[test]
fn a_wrong_command_is_reported_with_its_position_and_a_suggestion() {
    let cases = [
        ("`tool snyc`", "1:7 did you mean `sync`?"),
        ("`tool db drop`", "1:10 it has `migrate`, `help`"),
        ("`tool sync --format=jsno`", "1:12 did you mean `json`?"),
        ("`tool sync --format jsno jsno`", "1:21 did you mean `json`?"),
        ("`tool sync jsno --format jsno`", "1:26 did you mean `json`?"),
        ("`tool sync -j 900`", "1:15 see `tool sync --help`"),
        ("`tool db migrate now`", "1:18 see `tool db migrate --help`"),
        ("Then `tool db\nmigrte`.", "2:1 did you mean `migrate`?"),
        (
            "- ```console\n  $ tool sync \\\n  >   --verbse\n  done\n  ```",
            "3:7 did you mean `--verbose`?",
        ),
    ];
    for (markdown, expected) in cases {
        assert_eq!(problems(markdown), [expected], "{markdown}");
    }
    let skill = Skill::builder("demo", "d").instructions("`tool sync -fx`").build().unwrap();
    assert_contains(
        skill.check_commands(&tool()).unwrap_err(),
        "error[unknown-command]: `tool sync` has no flag `-x`\n --> built:demo/SKILL.md:6:12",
    );
}

#[test]
fn check_commands_never_panics() {
    let piece = r#"(tool |sync |--format|-j|--|\$\(|\[-|<<|\n|\\|é|…|[ =,`'"<>\[\]{}()|&#$A1-])"#;
    check(3000, proptest::string::string_regex(&format!("{piece}{{0,14}}")).unwrap(), |text| {
        assert!(
            problems(&format!("~~~sh\ntool sync {text}\n~~~\n\n`` tool {text} ``")).len() <= 30
        );
    });
}

#[test]
fn an_external_subcommand_must_be_a_listed_plugin() {
    let tool = tool().allow_external_subcommands(true);
    let check = |text: &str| {
        let skill = Skill::builder("demo", "d").instructions(text).build().unwrap();
        embed_skill::Bundle::new(skill).plugins(["lfs"]).check_commands(&tool)
    };
    check("`tool -v lfs pull --any`, `tool <plugin> x` and `tool sync`").unwrap();
    let error = check("`tool -v snyc snyc`").unwrap_err();
    assert_contains(&error, "SKILL.md:6:10");
    assert_contains(&error, "did you mean `sync`? If it is a plug-in");
}

#[test]
fn a_check_that_finds_no_command_line_fails() {
    let skill = Skill::builder("demo", "d").instructions("Run `tool-cli sync`.").build().unwrap();
    assert_contains(
        skill.check_commands(&tool()).unwrap_err(),
        "no command line in the skills runs `tool`",
    );
    skill.check_commands(&tool().bin_name("tool-cli")).unwrap();
}

#[test]
fn our_own_sub_command_is_checked_against_the_bundle() {
    use clap::Args;
    let tool = tool().subcommand(embed_skill::SkillCommand::augment_args(Command::new("skill")));
    let check = |line: &str| {
        let skill = Skill::builder("demo", "d").instructions(format!("`tool skill {line}`"));
        skill.resource("a.md", "").build().unwrap().check_commands(&tool)
    };
    for line in
        ["show demo a.md", "show a.md", "show <name> <path>", "install NAME --agent codex,all"]
    {
        check(line).unwrap();
    }
    for (line, meant) in
        [("show dem", "demo"), ("show demo b.md", "a.md"), ("status --agent=codx", "codex")]
    {
        assert_contains(check(line).unwrap_err(), &format!("did you mean {meant:?}"));
    }
}
