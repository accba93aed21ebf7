//! Defining our arguments so that the host program's global flags cannot interfere with them.
//!
//! clap shares a value between a global flag and any argument of the same ID, and refuses two flags
//! of the same name. So our IDs are private, and a global flag gives up a name that we use.

use clap::{Arg, ArgAction, ArgMatches, Command};

/// One of our long flags.
#[derive(Clone, Copy)]
pub(super) struct Flag {
    pub(super) id: &'static str,
    long: &'static str,
    /// The hidden name that a global flag called `long` gets in our sub-commands.
    spare: &'static str,
}

macro_rules! flags {
    ($($constant:ident $long:literal,)*) => {
        $(pub(super) const $constant: Flag =
            Flag { id: concat!("embed-skill-", $long), long: $long, spare: concat!("host-", $long) };)*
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

impl Flag {
    #[inline(never)]
    pub(super) fn option(self, value_name: &'static str, help: &'static str) -> Arg {
        positional(self.id, value_name, help).long(self.long)
    }

    #[inline(never)]
    pub(super) fn switch(self, help: &'static str) -> Arg {
        Arg::new(self.id).long(self.long).help(help).action(ArgAction::SetTrue)
    }

    pub(super) fn is_set(self, matches: &ArgMatches) -> bool {
        is_true(matches, self.id)
    }

    /// Whether this switch is set, or the host's global switch of the same name. A user who writes
    /// `tool --dry-run skill install` expects a dry run.
    pub(super) fn is_set_here_or_by_host(self, matches: &ArgMatches) -> bool {
        [self.id, self.long, &self.long.replace('-', "_")].iter().any(|id| is_true(matches, id))
    }
}

#[inline(never)]
fn is_true(matches: &ArgMatches, id: &str) -> bool {
    matches!(matches.try_get_one(id), Ok(Some(true)))
}

#[inline(never)]
pub(super) fn positional(id: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(id).value_name(value_name).help(help)
}

#[inline(never)]
pub(super) fn values(matches: &ArgMatches, id: &str) -> Vec<String> {
    matches
        .get_raw(id)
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

fn rename_global_flags(command: Command) -> Command {
    let mut ours = ALL.to_vec();
    ours.retain(|flag| command.get_arguments().any(|argument| argument.get_id() == flag.id));
    command.mut_args(|mut argument| {
        for flag in &ours {
            if !argument.is_global_set() {
                break;
            }
            if argument.get_all_aliases().is_some_and(|aliases| aliases.contains(&flag.long)) {
                argument = argument.alias(None);
            }
            if argument.get_long() == Some(flag.long) {
                argument = argument.long(flag.spare).hide(true);
            }
        }
        argument
    })
}
