//! The host program's global flags, next to those of `SkillCommand`.

use std::process::ExitCode;

use clap::{Arg, ArgAction, Args, Command, FromArgMatches};
use embed_skill::{InstallArgs, SkillCommand};

use super::acme;
use crate::disk::names;
use crate::support::in_own_home;

fn host(global: &Arg) -> Command {
    Command::new("tool")
        .arg(global.clone().global(true))
        .subcommand(SkillCommand::augment_args(Command::new("skill")))
        .subcommand(InstallArgs::augment_args(Command::new("setup")))
        .subcommand(Command::new("later").defer(InstallArgs::augment_args))
}

fn run(global: &Arg, line: &str) -> ExitCode {
    let matches = host(global).get_matches_from(line.split(' '));
    // The host can still read its own flag, with its own type.
    match global.get_action() {
        ArgAction::SetTrue => drop(matches.get_flag(global.get_id().as_str())),
        ArgAction::Set => drop(matches.get_one::<String>(global.get_id().as_str())),
        _ => {}
    }
    match matches.subcommand().unwrap() {
        ("skill", matches) => {
            SkillCommand::from_arg_matches(matches).unwrap().run(acme("1.0", &["a"]))
        }
        (_, matches) => {
            InstallArgs::from_arg_matches(matches).unwrap().install(acme("1.0", &["a"]))
        }
    }
}

#[test]
fn a_global_flag_never_panics_or_moves_the_skills() {
    in_own_home("bundle::host_flags::a_global_flag_never_panics_or_moves_the_skills", |home| {
        std::env::set_current_dir(home.write("work/.git", "").path("work")).unwrap();
        for name in ["dir", "project", "agent", "path", "name", "json", "force", "dry-run", "full"]
        {
            let with_id = |id| Arg::new(id).short('x').default_value(".");
            for global in [
                with_id(name).long(name),
                with_id("other").long(name),
                with_id("other").long("other").alias(name),
            ] {
                host(&global).debug_assert();
                for line in [
                    "-x no skill install",
                    "skill status -x no",
                    "skill show --full",
                    "skill list",
                    "setup",
                    "later",
                    "skill uninstall a",
                ] {
                    assert_eq!(
                        run(&global, &format!("tool {line}")),
                        ExitCode::SUCCESS,
                        "{name}: {line}"
                    );
                    assert_eq!(home.path(".agents/skills/a").exists(), !line.contains("uninstall"));
                }
                assert_eq!(names(home.path("work")), [".git"]);
                for (flag, folder) in [("--dir to", "work/to"), ("--project", "work/.agents")] {
                    run(&global, &format!("tool skill install {flag}"));
                    std::fs::remove_dir_all(home.path(folder)).unwrap();
                }
            }
        }
    });
}

#[test]
fn a_global_dry_run_counts_by_its_name_and_not_by_its_id() {
    in_own_home(
        "bundle::host_flags::a_global_dry_run_counts_by_its_name_and_not_by_its_id",
        |home| {
            let installs = |global: &Arg, line| {
                assert_eq!(run(global, line), ExitCode::SUCCESS);
                std::fs::remove_dir_all(home.path(".agents")).is_ok()
            };
            let dry = Arg::new("simulate").long("dry-run").short('n');
            for action in [ArgAction::SetTrue, ArgAction::Count] {
                let global = dry.clone().action(action);
                assert!(installs(&global, "tool skill install"));
                for line in [
                    "tool --dry-run skill install",
                    "tool skill -n install",
                    "tool setup --dry-run",
                    "tool later -n",
                ] {
                    assert!(!installs(&global, line), "{line}");
                }
            }
            assert!(!installs(&dry, "tool --dry-run=client skill install"));
            assert!(installs(&dry, "tool --dry-run=false skill install"));
            let unrelated = Arg::new("dry_run").long("wet-run").action(ArgAction::SetFalse);
            assert!(installs(&unrelated, "tool skill install"));

            let global = dry.action(ArgAction::SetTrue);
            assert!(
                host(&global)
                    .get_matches_from(["tool", "skill", "install", "--dry-run"])
                    .get_flag("simulate")
            );
        },
    );
}

#[test]
fn the_flags_can_be_optional() {
    #[derive(clap::Parser)]
    struct Cli {
        #[command(flatten)]
        install: Option<InstallArgs>,
    }
    let is_given =
        |line: &str| <Cli as clap::Parser>::parse_from(line.split(' ')).install.is_some();
    assert_eq!(["tool", "tool --force"].map(is_given), [false, true]);
}
