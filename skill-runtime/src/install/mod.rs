//! Putting skills where other agents look, without harm to what is there.

mod apply;
mod plan;
mod receipt;
mod report;

use std::io;
use std::path::{Path, PathBuf};

pub use report::{InstallEntry, InstallReport, InstallStatus};

use crate::disk::At;
use crate::disk::{Privacy, StagingDir, create_folders, skill_folder};
use crate::{Origin, Skill, SkillSet, WriteError};
use plan::Plan;
use receipt::Receipt;

impl SkillSet {
    /// Installs or updates each skill as `directory/NAME`. An [`Installer`] has options.
    ///
    /// # Errors
    ///
    /// As for [`Installer::install`].
    pub fn install(&self, directory: impl AsRef<Path>) -> Result<InstallReport, WriteError> {
        Installer::new(directory).install(self)
    }

    /// Removes what [`install`](Self::install) put in `directory`.
    ///
    /// # Errors
    ///
    /// As for [`Installer::uninstall`].
    pub fn uninstall(&self, directory: impl AsRef<Path>) -> Result<InstallReport, WriteError> {
        Installer::new(directory).uninstall(self)
    }
}

impl Skill {
    /// Installs or updates the skill as `directory/NAME`. An [`Installer`] has options.
    ///
    /// # Errors
    ///
    /// As for [`Installer::install`].
    pub fn install(&self, directory: impl AsRef<Path>) -> Result<InstallReport, WriteError> {
        Installer::new(directory).install([self])
    }
}

/// Installs skills into a folder such as [`user_skills_dir`](crate::user_skills_dir), and removes them.
///
/// A receipt in each skill's folder records what was written. Unless it is forced, an installer
/// overwrites and deletes only those files, and only while the user has changed none of them.
///
/// ```
/// use embed_skill::{InstallStatus, Installer, Skill};
///
/// let skill = Skill::from_directory("doc-skills/greeter")?;
/// let report = Installer::new("somewhere/.agents/skills").dry_run().install([&skill])?;
///
/// assert_eq!(report.entries()[0].status, InstallStatus::Installed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Installer {
    directory: PathBuf,
    owner: Option<String>,
    is_dry_run: bool,
    is_forced: bool,
}

impl Installer {
    /// An installer for `directory`, which is created when it is needed.
    pub fn new(directory: impl AsRef<Path>) -> Self {
        Self {
            directory: directory.as_ref().to_owned(),
            owner: None,
            is_dry_run: false,
            is_forced: false,
        }
    }

    /// Reports what would happen, and changes nothing.
    pub fn dry_run(self) -> Self {
        Self { is_dry_run: true, ..self }
    }

    /// Overwrites the user's edits and someone else's skill, and uninstalls edited files.
    /// Files that are not in the way are still kept.
    pub fn force(self) -> Self {
        Self { is_forced: true, ..self }
    }

    /// Names the program in the receipt, so that another program's skill of the same name is left alone.
    ///
    /// The default is the Cargo package that embedded the skill. A loaded skill has none.
    pub fn owner(self, owner: impl Into<String>) -> Self {
        Self { owner: Some(owner.into()), ..self }
    }

    /// Installs or updates each skill.
    ///
    /// # Errors
    ///
    /// At the first I/O failure. It is safe to run again.
    pub fn install<'a>(
        &self,
        skills: impl IntoIterator<Item = &'a Skill>,
    ) -> Result<InstallReport, WriteError> {
        let skills: Vec<&Skill> = skills.into_iter().collect();
        let absolute = std::path::absolute(&self.directory).at(&self.directory)?;
        let existing =
            absolute.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
        if skills
            .iter()
            .filter_map(|skill| source_folder(skill))
            .any(|source| existing.starts_with(source))
        {
            let message = "it is inside the skill, which would then hold a copy of itself";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message)).at(&self.directory);
        }
        if !self.is_dry_run {
            create_folders(&self.directory, Privacy::Usual).at(&self.directory)?;
        }
        self.each(skills, |skill, folder| {
            if source_folder(skill)
                .is_some_and(|source| folder.canonicalize().is_ok_and(|real| real == source))
            {
                return Plan::in_place(folder);
            }
            Plan::install(folder, Receipt::of(skill, self.owner_of(skill)), self.is_forced)
        })
    }

    /// Removes the files that were installed for each skill, and the folders that this leaves empty.
    ///
    /// # Errors
    ///
    /// At the first I/O failure. It is safe to run again.
    pub fn uninstall<'a>(
        &self,
        skills: impl IntoIterator<Item = &'a Skill>,
    ) -> Result<InstallReport, WriteError> {
        self.each(skills, |skill, folder| {
            Plan::uninstall(folder, self.owner_of(skill), self.is_forced)
        })
    }

    fn each<'a>(
        &self,
        skills: impl IntoIterator<Item = &'a Skill>,
        plan: impl Fn(&Skill, &Path) -> Result<Plan, WriteError>,
    ) -> Result<InstallReport, WriteError> {
        let writes = !self.is_dry_run && self.directory.exists();
        let staging =
            writes.then(|| StagingDir::open(&self.directory, Privacy::Usual)).transpose()?;
        let entry = |skill: &Skill| {
            let path = skill_folder(&self.directory, skill.name())?;
            let plan = plan(skill, &path)?;
            if let Some(staging) = &staging {
                apply::apply(&plan, skill, &path, staging)?;
            }
            let edited = plan.edited.into_iter().collect();
            Ok(InstallEntry { name: skill.name().to_owned(), path, status: plan.status, edited })
        };
        skills.into_iter().map(entry).collect::<Result<_, _>>().map(InstallReport)
    }

    fn owner_of(&self, skill: &Skill) -> Option<String> {
        let package = match skill.origin() {
            Origin::Embedded(embedding) => embedding.package(),
            _ => None,
        };
        self.owner.clone().or(package.map(str::to_owned))
    }
}

/// The real folder that `skill` was loaded from, if it was loaded from one.
fn source_folder(skill: &Skill) -> Option<PathBuf> {
    match skill.origin() {
        Origin::Folder(folder) => folder.canonicalize().ok(),
        _ => None,
    }
}
