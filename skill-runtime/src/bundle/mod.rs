//! Giving a program's skills to its user's coding agents. Start at [`Bundle`].

pub(crate) mod agents;
mod destinations;
mod error;
mod leftovers;
mod notice;
mod options;
pub(crate) mod refresh;
mod report;
mod run;
mod survey;
mod work;

use std::path::{Path, PathBuf};

use embed_skill_format::data::{Handle, SkillData, path};

pub use agents::CodingAgent;
pub use error::Error;
pub use options::Options;
#[cfg(feature = "clap")]
pub(crate) use report::Task;
pub use report::{FolderReport, Report};

use crate::install::program::{Program, package_of};
use crate::{Diagnostic, Skill, SkillSet};

/// Everything that one program ships to coding agents: its skills, and who it is.
///
/// Building a bundle does no work, so write a function that returns it, and call that anywhere.
///
/// ```no_run
/// use embed_skill::bundle::Options;
/// use embed_skill::{Bundle, SkillSet, embed_skills};
///
/// static SKILLS: SkillSet = embed_skills!("doc-skills");
///
/// fn skills() -> Bundle {
///     Bundle::new(&SKILLS).owner("acme").version("1.4.0").replace("{{version}}", "1.4.0")
/// }
///
/// // For the program's own `install` command. With clap, `SkillCommand` does this.
/// let report = skills().install(&Options::new().agents(["claude-code"]))?;
/// println!("{report}");
///
/// // For every other command.
/// skills().refresh();
/// if let Some(notice) = skills().notice("acme skill install") {
///     eprintln!("{notice}");
/// }
/// # Ok::<(), embed_skill::bundle::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Bundle {
    pub(crate) skills: SkillSet,
    program: Program,
    replacements: Vec<(String, String)>,
    /// Set by [`replace`](Self::replace), so that other programs do not link a YAML parser.
    replace_text: Option<ReplaceText>,
    /// `None` means every skill.
    installs: Option<Vec<String>>,
    supersedes: Vec<String>,
    agents: Vec<CodingAgent>,
    project_root: Option<PathBuf>,
    #[cfg(feature = "clap")]
    pub(crate) plugins: Vec<String>,
}

type ReplaceText = fn(&SkillData, &[(String, String)]) -> Result<SkillData, Vec<Diagnostic>>;

impl Bundle {
    /// A bundle of a `&SkillSet` or a `&Skill`, whether embedded, loaded or built in code.
    pub fn new(skills: impl Into<SkillSet>) -> Self {
        let skills: SkillSet = skills.into();
        let package = package_of(&mut skills.iter().chain(skills.shadowed()));
        Self {
            skills,
            program: Program { package, ..Program::default() },
            replacements: Vec::new(),
            replace_text: None,
            installs: None,
            supersedes: Vec::new(),
            agents: Vec::new(),
            project_root: None,
            #[cfg(feature = "clap")]
            plugins: Vec::new(),
        }
    }

    /// Names the program. No other owner updates or removes the copies that it installs.
    ///
    /// The default is the Cargo package that embedded the skills or, for skills built in code, the
    /// name of the executable. Copies that the package installed under the default stay yours.
    pub fn owner(mut self, owner: impl Into<String>) -> Self {
        self.program.owner = Some(owner.into());
        self
    }

    /// Sets the program's version, so that an older program never replaces a newer one's copies.
    ///
    /// The default is the version of the Cargo package that embedded the skills. Versions such as
    /// `1.2.0-rc.1`, `v1.2`, `2027.01.04`, `42` and those of `git describe` are compared. If two
    /// versions are equal, or one is a word or a hash, the executable written later is the newer.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.program.version = Some(version.into());
        self
    }

    /// Replaces `from` with `to` in every text file that is installed or shown. Several
    /// replacements are applied in order.
    ///
    /// The frontmatter is then validated again. If it has a new fault or another name, nothing is
    /// installed, and the error is [`Error::InvalidReplacement`].
    pub fn replace(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.replacements.push((from.into(), to.into()));
        self.replace_text = Some(embed_skill_format::replace_text);
        self
    }

    /// Installs only the skills with these names. The others are only listed and shown, and copies
    /// of them that an earlier version installed are removed.
    pub fn installs(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.installs.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Names a folder that the program's own earlier installer wrote among an agent's skills, or a
    /// skill that has since been renamed. Call this once for each name.
    ///
    /// `install` and `refresh` move the folder to the backup folder, and install the bundle in its
    /// place. If `name` is also the name of one of the skills, only that skill takes its place. A
    /// folder with another program's receipt is never moved, but any without a receipt is.
    ///
    /// A `name` with a `/` is a file or a skill's folder elsewhere, as a path from the home folder
    /// or the project's root: `.cursor/rules/acme.mdc`, or `./.acmerules`. The bundle replaces it in
    /// the folder of the agent that the path belongs to, or else in `.agents/skills`.
    pub fn supersedes(mut self, name: impl Into<String>) -> Self {
        self.supersedes.push(name.into().trim_end_matches('/').to_owned());
        self
    }

    /// Adds a coding agent to the built-in table, or replaces the one of the same name.
    pub fn agent(mut self, agent: CodingAgent) -> Self {
        self.agents.retain(|added| added.name() != agent.name());
        self.agents.push(agent);
        self
    }

    /// Sets the root of the project, for a program with a flag such as `-C DIR`. The default is the
    /// root of the repository that holds the current folder, or else the current folder.
    pub fn project_root(mut self, root: impl AsRef<Path>) -> Self {
        self.project_root = Some(root.as_ref().to_owned());
        self
    }

    /// Says that the skills are all that `Loader::discover` found in `root`. The copies of skills
    /// that have since been deleted from `root` are then removed. Do not call this if a skill failed
    /// to load.
    pub fn discovered_in(mut self, root: impl AsRef<Path>) -> Self {
        self.program.root = std::path::absolute(root).ok();
        self
    }

    /// The coding agents that the bundle knows.
    pub fn agents(&self) -> impl Iterator<Item = &CodingAgent> {
        let is_replaced =
            |agent: &CodingAgent| self.agents.iter().any(|added| added.name() == agent.name());
        agents::AGENTS.iter().filter(move |agent| !is_replaced(agent)).chain(&self.agents)
    }

    /// Every skill, with the replacements made.
    ///
    /// # Errors
    ///
    /// If a replacement makes a skill invalid, or if `installs` names a skill that is not there.
    pub fn skills(&self) -> Result<SkillSet, Error> {
        self.validate()?;
        let mut skills = Vec::new();
        for skill in &self.skills {
            skills.push(self.with_replacements(skill)?);
        }
        Ok(SkillSet::from_iter(skills).with_catalog_budget(self.skills.catalog_budget))
    }

    fn with_replacements(&self, skill: &Skill) -> Result<Skill, Error> {
        let Some(replace_text) = self.replace_text else { return Ok(skill.clone()) };
        let data = replace_text(&skill.0, &self.replacements).map_err(Error::InvalidReplacement)?;
        Ok(Skill(Handle::Shared(data.into())))
    }

    /// The skill `name`, without the replacements.
    pub(crate) fn get(&self, name: &str) -> Result<&Skill, Error> {
        let unknown = || Error::unknown_skill(name, &mut self.skills.iter().map(Skill::name));
        self.skills.get(name).ok_or_else(unknown)
    }

    /// Fails unless `name` is a value that `--agent` takes.
    pub(crate) fn check_agent(&self, name: &str) -> Result<(), Error> {
        if name == "all" || self.agents().any(|agent| agent.name() == name) {
            return Ok(());
        }
        Err(Error::unknown_agent(name, &mut self.agents().map(CodingAgent::name)))
    }

    /// Fails if the program has given a path that cannot be used, or has misspelt a name in
    /// `installs`, which would otherwise remove that skill's copies.
    fn validate(&self) -> Result<(), Error> {
        let agents = self.agents.iter().flat_map(CodingAgent::paths);
        let mut paths = self.supersedes.iter().map(String::as_str).chain(agents);
        match paths.find(|found| !path::is_valid(found) || found.contains(['\\', ':'])) {
            Some(invalid) => Err(Error::InvalidPath(invalid.to_owned())),
            None => self.installs.iter().flatten().try_for_each(|name| self.get(name).map(drop)),
        }
    }

    fn is_installable(&self, name: &str) -> bool {
        self.installs.as_ref().is_none_or(|names| names.iter().any(|listed| listed == name))
    }

    fn installable(&self) -> impl Iterator<Item = &Skill> {
        self.skills.iter().filter(|skill| self.is_installable(skill.name()))
    }
}

impl<T: Into<SkillSet>> From<T> for Bundle {
    fn from(skills: T) -> Self {
        Self::new(skills)
    }
}

impl From<&Bundle> for Bundle {
    fn from(bundle: &Bundle) -> Self {
        bundle.clone()
    }
}
