//! The options of the macros, as flags.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};
use embed_skill::{Code, Diagnostic, Limit, Loader};

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub(crate) struct Rules {
    /// Accept the problems that most agents tolerate
    #[arg(long)]
    lenient: bool,
    /// Accept these problems, and silence these warnings
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Treat these problems as errors
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<String>,
    /// Leave these files out
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Keep files that are left out by default
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Accept this agent's own fields too
    #[arg(long, value_name = "AGENT", value_parser = ["claude-code"])]
    dialect: Option<String>,
    /// Accept these fields too
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    fields: Vec<String>,
    /// Follow links inside a skill
    #[arg(long)]
    follow_links: bool,
    #[command(flatten)]
    limits: Limits,
}

impl Rules {
    /// Whether `warning` is about a token, or about a file that was left out and `--allow` does not
    /// silence.
    pub(crate) fn should_warn(&self, warning: &Diagnostic) -> bool {
        let is_allowed = self.allow.iter().any(|allowed| allowed == warning.code());
        warning.kind() == Code::PossibleSecret || (warning.kind().leaves_file_out() && !is_allowed)
    }

    pub(crate) fn loader(&self) -> Loader {
        let mut loader = Loader::new()
            .allow(&self.allow)
            .deny(&self.deny)
            .exclude(&self.exclude)
            .include(&self.include)
            .fields(&self.fields);
        loader = self.dialect.iter().fold(loader, Loader::dialect);
        loader =
            self.limits.0.iter().fold(loader, |loader, (limit, value)| loader.limit(limit, *value));
        if self.lenient {
            loader = loader.lenient();
        }
        if self.follow_links { loader.follow_links() } else { loader }
    }
}

/// A flag for each of the library's limits.
struct Limits(Vec<(&'static Limit, u64)>);

impl Args for Limits {
    fn augment_args(command: Command) -> Command {
        command.args(Limit::ALL.iter().map(|limit| {
            let flag = Arg::new(limit.name).long(limit.name.replace('_', "-")).value_name("N");
            let help = format!("Limit {} [default: {}]", limit.meaning, limit.default);
            flag.value_parser(value_parser!(u64)).help(help).hide_short_help(true)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Limits {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(
            Limit::ALL
                .iter()
                .filter_map(|limit| Some((limit, *matches.get_one(limit.name)?)))
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|more| self.0.extend(more.0))
    }
}
