//! The options that the macros, the loader and the command share.

use crate::data::{Class, Code, Diagnostic, Level};
use crate::files::filter::Filter;
use crate::files::globs::Globs;
use crate::frontmatter::Dialect;
use crate::limits::Limits;
use crate::report::fault::Fault;
use crate::suggest::nearest;

/// The options as the user gave them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Downgrade every fault of class [`Class::Strict`] to a warning.
    pub lenient: bool,
    /// Codes that never reject a skill.
    pub allow: Vec<String>,
    /// Codes that are errors, whatever else is set.
    pub deny: Vec<String>,
    /// Globs to leave out.
    pub exclude: Vec<String>,
    /// Globs to keep, although a default rule leaves them out.
    pub include: Vec<String>,
    /// The agent whose extra frontmatter fields are accepted, such as `claude-code`.
    pub dialect: Option<String>,
    /// More fields to accept, with any value.
    pub fields: Vec<String>,
    /// Follow symlinks inside a skill.
    pub follow_links: bool,
    /// Turn off the default rules that leave out secrets, ignored files, caches and the like. This
    /// is for a skill whose files were already filtered by an earlier read.
    pub keep_every_file: bool,
    /// Look for tokens in prose and code even when loading, and keep what is found in the warnings.
    pub check_tokens: bool,
    /// The limits on a skill's size and depth.
    pub limits: Limits,
}

/// Why a skill is being read, which decides what work can be skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Build the skill, and skip the advice checks unless one of their codes is denied.
    Load,
    /// Build the skill, and run the advice checks.
    Embed,
    /// Only validate, with advice. The skill's instructions and files are empty.
    Check,
}

/// Reads skills with options that have been validated.
#[derive(Debug)]
pub struct Reader {
    lenient: bool,
    allow: Vec<Code>,
    deny: Vec<Code>,
    pub(crate) filter: Filter,
    pub(crate) dialect: Dialect,
    pub(crate) follow_links: bool,
    pub(crate) checks_tokens: bool,
    pub(crate) limits: Limits,
    pub(crate) purpose: Purpose,
}

impl Reader {
    /// Validates the codes and globs in `options`. An error is reported against `label`.
    pub fn new(options: &Options, purpose: Purpose, label: &str) -> Result<Self, Box<Diagnostic>> {
        Self::compile(options, purpose)
            .map_err(|fault| fault.into_diagnostic(Level::Error, label).into())
    }

    fn compile(options: &Options, purpose: Purpose) -> Result<Self, Fault> {
        let allow = codes(&options.allow)?;
        if let Some(fatal) = allow.iter().find(|code| code.class() == Class::Fatal) {
            let message = format!("`{}` cannot be allowed", fatal.as_str());
            let help = "no skill can be read with this fault: take it out of `allow`";
            return Err(Fault::new(Code::InvalidOption, message, help));
        }
        Ok(Self {
            lenient: options.lenient,
            allow,
            deny: codes(&options.deny)?,
            filter: Filter {
                exclude: Globs::new(&options.exclude)?,
                include: Globs::new(&options.include)?,
                keeps_every_file: options.keep_every_file,
            },
            dialect: Dialect::new(options.dialect.as_deref(), &options.fields)?,
            follow_links: options.follow_links,
            checks_tokens: options.check_tokens,
            limits: options.limits.clamped(),
            purpose,
        })
    }

    /// Converts a fault of the folder called `label` to a diagnostic, under these options.
    pub fn diagnose(&self, fault: Fault, label: &str) -> Diagnostic {
        let level = self.level(&fault);
        fault.into_diagnostic(level, label)
    }

    pub(crate) fn level(&self, fault: &Fault) -> Level {
        let code = fault.code();
        match fault.class() {
            Class::Fatal => Level::Error,
            _ if self.deny.contains(&code) => Level::Error,
            _ if self.allow.contains(&code) => Level::Allowed,
            // A lenient macro call embeds other people's skills, so this heuristic must not fill
            // the log of every build.
            _ if code == Code::MissingFile && self.lenient && self.purpose == Purpose::Embed => {
                Level::Allowed
            }
            Class::Strict if !self.lenient => Level::StrictError,
            Class::Strict | Class::Skip | Class::Advice => Level::Warning,
        }
    }

    /// Whether to run the advice checks. Denied advice is an error, so even a load must run them.
    pub(crate) fn gives_advice(&self) -> bool {
        self.purpose != Purpose::Load || self.deny.iter().any(|code| code.class() == Class::Advice)
    }
}

fn codes(names: &[String]) -> Result<Vec<Code>, Fault> {
    let parse = |name: &String| {
        Code::from_name(name).ok_or_else(|| {
            let help = match nearest(name, Code::ALL.iter().map(|code| code.as_str())).first() {
                Some(near) => format!("did you mean `{near}`?"),
                None => {
                    "a code is the name in a diagnostic's brackets, like `unknown-field`".into()
                }
            };
            Fault::new(Code::InvalidOption, format!("unknown code `{name}`"), help)
        })
    };
    names.iter().map(parse).collect()
}
