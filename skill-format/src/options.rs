//! The options that the macros, the loader and the command share.

use crate::data::{Class, Code, Diagnostic, Level};
use crate::files::globs::Globs;
use crate::report::fault::Fault;
use crate::suggest::nearest;

/// The options as the user gave them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Let every fault of class [`Class::Strict`] pass.
    pub lenient: bool,
    /// Codes to let pass.
    pub allow: Vec<String>,
    /// Codes that are errors, whatever else is set.
    pub deny: Vec<String>,
    /// Globs to leave out.
    pub exclude: Vec<String>,
    /// Globs to take back from the default skips.
    pub include: Vec<String>,
    /// Follow links inside a skill.
    pub follow_links: bool,
    /// How much a skill may hold.
    pub limits: Limits,
}

/// How much a skill may hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The size of SKILL.md.
    pub max_skill_md_bytes: u64,
    /// The size of the frontmatter.
    pub max_frontmatter_bytes: u64,
    /// The nesting of the frontmatter.
    pub max_frontmatter_depth: u64,
    /// The number of files, and also of folders.
    pub max_files: u64,
    /// The size of all files together.
    pub max_bytes: u64,
    /// The nesting of folders, in a skill and in a search.
    pub max_depth: u64,
    /// The number of folders that one search looks at.
    pub max_search_folders: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_skill_md_bytes: 4 << 20,
            max_frontmatter_bytes: 64 << 10,
            max_frontmatter_depth: 32,
            max_files: 10_000,
            max_bytes: 256 << 20,
            max_depth: 32,
            max_search_folders: 50_000,
        }
    }
}

impl Limits {
    /// Each limit with the name of its option.
    pub fn by_name(&mut self) -> [(&'static str, &mut u64); 7] {
        let Self {
            max_skill_md_bytes,
            max_frontmatter_bytes,
            max_frontmatter_depth,
            max_files,
            max_bytes,
            max_depth,
            max_search_folders,
        } = self;
        [
            ("max_skill_md_bytes", max_skill_md_bytes),
            ("max_frontmatter_bytes", max_frontmatter_bytes),
            ("max_frontmatter_depth", max_frontmatter_depth),
            ("max_files", max_files),
            ("max_bytes", max_bytes),
            ("max_depth", max_depth),
            ("max_search_folders", max_search_folders),
        ]
    }
}

/// What a skill is read for, which decides the work that can be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The skill, without advice.
    Load,
    /// The skill, with advice.
    Embed,
    /// The verdict and advice alone. Most resources are left empty, because they are not read.
    Check,
}

/// Reads skills under options that have been checked.
#[derive(Debug)]
pub struct Reader {
    lenient: bool,
    allow: Vec<Code>,
    deny: Vec<Code>,
    pub(crate) exclude: Globs,
    pub(crate) include: Globs,
    pub(crate) follow_links: bool,
    pub(crate) limits: Limits,
    pub(crate) purpose: Purpose,
}

impl Reader {
    /// Checks the codes and globs in `options`. An error is reported against `label`.
    pub fn new(options: &Options, purpose: Purpose, label: &str) -> Result<Self, Box<Diagnostic>> {
        Self::compile(options, purpose).map_err(|fault| fault.settle(Level::Error, label).into())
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
            exclude: Globs::new(&options.exclude)?,
            include: Globs::new(&options.include)?,
            follow_links: options.follow_links,
            limits: options.limits,
            purpose,
        })
    }

    pub(crate) fn level(&self, code: Code) -> Level {
        match code.class() {
            Class::Fatal => Level::Error,
            _ if self.deny.contains(&code) => Level::Error,
            _ if self.allow.contains(&code) => Level::Allowed,
            Class::Strict if !self.lenient => Level::StrictError,
            Class::Strict | Class::Skip | Class::Advice => Level::Warning,
        }
    }

    /// Denied advice decides the verdict, so even a load must look for it.
    pub(crate) fn gives_advice(&self) -> bool {
        self.purpose != Purpose::Load || self.deny.iter().any(|code| code.class() == Class::Advice)
    }
}

fn codes(names: &[String]) -> Result<Vec<Code>, Fault> {
    let known = || Code::ALL.iter().copied();
    let parse = |name: &String| {
        known().find(|code| code.as_str() == name).ok_or_else(|| {
            let help = match nearest(name, known().map(Code::as_str)).first() {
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
