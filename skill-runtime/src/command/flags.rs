//! Defining our arguments so that the host program's global flags cannot interfere with them.
//!
//! clap shares a value between a global flag and any argument of the same ID, and refuses two flags
//! of the same name. So our IDs are private, and of two flags with one name, one gives it up.

use clap::builder::Str;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};

/// The IDs of the positional arguments: skills' names, and a path in a skill.
pub(super) const NAME: &str = "embed-skill-name";
pub(super) const PATH: &str = "embed-skill-path";

/// One of our long flags.
#[derive(Clone, Copy)]
pub(super) struct Flag {
    pub(super) id: &'static str,
    long: &'static str,
    /// The hidden name of the flag that gives up `long`.
    spare: &'static str,
    /// The ID of a hidden argument whose value is the ID of the host's global flag called `long`.
    host: &'static str,
}

macro_rules! flags {
    ($($constant:ident $long:literal,)*) => {
        $(pub(super) const $constant: Flag =
            Flag { id: concat!("embed-skill-", $long), long: $long, spare: concat!("spare-", $long), host: concat!("host-", $long) };)*
        const ALL: &[Flag] = &[$($constant),*];
    };
}

flags! {
    AGENT "agent",
    PROJECT "project",
    DIR "dir",
    DRY_RUN "dry-run",
    FORCE "force",
    JSON "json",
    FULL "full",
}

/// The switches that mean the same in every program, so that the host's switch counts as ours.
const SHARED: [&str; 3] = [DRY_RUN.id, FORCE.id, JSON.id];

impl Flag {
    #[inline(never)]
    pub(super) fn option(self, value_name: &'static str, help: &'static str) -> Arg {
        positional(self.id, value_name, help).long(self.long)
    }

    #[inline(never)]
    pub(super) fn switch(self, help: &'static str) -> Arg {
        Arg::new(self.id).long(self.long).help(help).action(ArgAction::SetTrue)
    }

    /// Whether this switch is set or, for a shared one, the host's global flag of the same name. A
    /// user who writes `tool --dry-run skill install` expects a dry run.
    pub(super) fn is_set(self, matches: &ArgMatches) -> bool {
        const OFF: [&str; 5] = ["false", "0", "no", "none", "never"];
        let is_on = |id: &str| {
            matches.value_source(id).is_some_and(|source| source != ValueSource::DefaultValue)
                && values(matches, id).last().is_none_or(|value| !OFF.contains(&&**value))
        };
        is_on(self.id) || values(matches, self.host).iter().any(|id| is_on(id))
    }
}

#[inline(never)]
pub(super) fn positional(id: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(id).value_name(value_name).help(help)
}

#[inline(never)]
pub(super) fn values(matches: &ArgMatches, id: &str) -> Vec<String> {
    matches
        .try_get_raw(id)
        .ok()
        .flatten()
        .into_iter()
        .flatten()
        .map(|value| value.to_string_lossy().into_owned())
        .collect()
}

/// Adds `arguments` to `command`.
#[inline(never)]
pub(super) fn add(mut command: Command, arguments: Vec<Arg>) -> Command {
    for argument in arguments {
        command = command.arg(argument);
    }
    // clap runs a deferred function after it has copied the global flags into the command. If the
    // host has deferred this call itself, they are there already.
    rename_global_flags(command).defer(rename_global_flags)
}

fn rename_global_flags(mut command: Command) -> Command {
    for flag in ALL {
        let has_alias =
            |argument: &Arg| argument.get_all_aliases().is_some_and(|all| all.contains(&flag.long));
        let is_rival = |argument: &&Arg| {
            argument.is_global_set()
                && (argument.get_long() == Some(flag.long) || has_alias(argument))
        };
        let has = |id: &str| command.get_arguments().any(|argument| argument.get_id() == id);
        let rival =
            command.get_arguments().find(is_rival).filter(|_| has(flag.id) && !has(flag.host));
        let Some(rival) = rival else { continue };
        let (id, is_shared) = (rival.get_id().clone(), SHARED.contains(&flag.id));
        // The host keeps a shared switch, so that it sees the switch too.
        let keeps_name = is_shared && !rival.get_action().takes_values();
        command = command.mut_args(|argument| match argument.get_id() {
            ours if keeps_name && ours == flag.id => argument.long(flag.spare).hide(true),
            theirs if keeps_name || *theirs != id => argument,
            _ if has_alias(&argument) => argument.alias(None),
            _ => argument.long(flag.spare).hide(true),
        });
        if is_shared {
            command = command
                .arg(Arg::new(flag.host).long(flag.host).hide(true).default_value(Str::from(id)));
        }
    }
    command
}
