//! Installing skills into the folders that coding agents read, without losing the user's files.

pub(crate) mod agents;
mod apply;
mod backup;
mod copies;
mod plan;
mod probe;
pub(crate) mod publisher;
mod receipt;
mod refresh;
mod report;
#[cfg(all(test, feature = "load"))]
mod tests;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use copies::without_copies_of;
pub use refresh::RefreshReport;
pub use report::{InstallEntry, InstallReport, InstallStatus};

use crate::disk::{At, Privacy, StagingDir, create_folders, skill_folder};
use crate::{Origin, Resource, Skill, SkillSet, WriteError};
use apply::{Stop, Worker};
use plan::{Action, Plan};
use publisher::{Publisher, call_of, package_of};
use receipt::Receipt;

impl SkillSet {
    /// Installs or updates each skill as `directory/NAME`. An [`Installer`] has options.
    ///
    /// # Errors
    ///
    /// As for [`Installer::install`].
    pub fn install(&self, directory: impl AsRef<Path>) -> Result<InstallReport, WriteError> {
        Installer::new(directory).for_set(self).install(self)
    }

    /// Removes what [`install`](Self::install) put in `directory`.
    ///
    /// # Errors
    ///
    /// As for [`Installer::uninstall`].
    pub fn uninstall(&self, directory: impl AsRef<Path>) -> Result<InstallReport, WriteError> {
        Installer::new(directory).for_set(self).uninstall(self)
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

/// Installs skills into a folder such as [`user_skills_dir`](crate::user_skills_dir), and removes
/// them.
///
/// A receipt (`.embed-skill.json`) in each skill's folder lists the files that were installed.
/// Without [`force`](Self::force), an installer overwrites and deletes only the listed files, and
/// only if the user has changed none of them.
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
    /// The owner of skills that no package embedded. `owner` takes precedence.
    default_owner: Option<&'static str>,
    is_dry_run: bool,
    is_forced: bool,
    /// Simulates a killed process by stopping after this many steps.
    #[cfg(test)]
    max_steps: usize,
}

impl Installer {
    /// An installer for `directory`, which is created when it is needed.
    pub fn new(directory: impl AsRef<Path>) -> Self {
        Self {
            directory: directory.as_ref().to_owned(),
            owner: None,
            is_dry_run: false,
            is_forced: false,
            default_owner: None,
            #[cfg(test)]
            max_steps: usize::MAX,
        }
    }

    /// Reports what would happen, and changes nothing.
    pub fn dry_run(self) -> Self {
        Self { is_dry_run: true, ..self }
    }

    /// Proceeds even if the installed skill was edited, is someone else's, or is a newer version.
    ///
    /// Conflicting files are moved to a backup folder, named in [`InstallEntry::displaced`].
    pub fn force(self) -> Self {
        Self { is_forced: true, ..self }
    }

    /// Sets the owner that the receipt records, so that programs do not overwrite each other's
    /// skills of the same name.
    ///
    /// The default is the Cargo package that embedded the skill. A skill loaded at run time has no
    /// package, and is identified by its source folder instead.
    pub fn owner(self, owner: impl Into<String>) -> Self {
        Self { owner: Some(owner.into()), ..self }
    }

    /// Installs or updates each skill.
    ///
    /// # Errors
    ///
    /// Stops at the first I/O error. It is safe to call again.
    pub fn install<'a>(
        &self,
        skills: impl IntoIterator<Item = &'a Skill>,
    ) -> Result<InstallReport, WriteError> {
        let skills: Vec<&Skill> = skills.into_iter().collect();
        let sources: Vec<Option<PathBuf>> =
            skills.iter().map(|skill| source_folder(skill)).collect();
        let real_directory = agents::real_path(&self.directory);
        if sources.iter().flatten().any(|source| real_directory.starts_with(source)) {
            let message = "the destination is inside the skill that is being installed";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message)).at(&self.directory);
        }
        if !self.is_dry_run {
            create_folders(&real_directory, Privacy::Usual).at(&self.directory)?;
        }
        let mut by_name: HashMap<&str, Vec<&Skill>> = HashMap::new();
        skills.iter().for_each(|skill| by_name.entry(skill.name()).or_default().push(skill));

        let (staging, package) = (self.lock()?, package_of(skills.iter().copied()));
        let install = |(skill, source): (&&Skill, &Option<PathBuf>)| {
            let is_ambiguous = by_name[skill.name()]
                .iter()
                .any(|other| !std::ptr::eq(*other, *skill) && other != skill);
            let receipt = Receipt::of(skill, self.publisher(skill, package));
            self.plan_and_apply(skill.name(), skill.resources(), staging.as_ref(), &|folder| {
                match source {
                    _ if is_ambiguous => Ok(Plan::unchanged(InstallStatus::Ambiguous)),
                    Some(source) if folder.canonicalize().is_ok_and(|real| real == *source) => {
                        Plan::in_place(folder)
                    }
                    _ => Plan::install(folder, receipt.clone(), self.is_forced),
                }
            })
        };
        skills.iter().zip(&sources).map(install).collect::<Result<_, _>>().map(InstallReport)
    }

    /// Removes the files that were installed for each skill, and the folders that this leaves
    /// empty.
    ///
    /// # Errors
    ///
    /// Stops at the first I/O error. It is safe to call again.
    pub fn uninstall<'a>(
        &self,
        skills: impl IntoIterator<Item = &'a Skill>,
    ) -> Result<InstallReport, WriteError> {
        let skills: Vec<&Skill> = skills.into_iter().collect();
        let (staging, package) = (self.lock()?, package_of(skills.iter().copied()));
        let uninstall = |skill: &&Skill| {
            self.remove(skill.name(), &self.publisher(skill, package), staging.as_ref())
        };
        skills.iter().map(uninstall).collect::<Result<_, _>>().map(InstallReport)
    }

    /// Makes the set's package the default owner, so that an override has the same owner as the
    /// built-in skill that it shadows.
    pub(crate) fn for_set(self, skills: &SkillSet) -> Self {
        self.default_owner(package_of(skills.iter().chain(skills.shadowed())))
    }

    pub(crate) fn default_owner(self, owner: Option<&'static str>) -> Self {
        Self { default_owner: self.default_owner.or(owner), ..self }
    }

    /// `package` is the package that embedded the other skills being installed with `skill`.
    fn publisher(&self, skill: &Skill, package: Option<&str>) -> Publisher {
        let own_package = call_of(skill).and_then(|call| call.package);
        Publisher::of(
            skill,
            self.owner.as_deref().or(own_package).or(package).or(self.default_owner),
            &self.directory,
        )
    }

    /// Locks the directory. Returns `None` in a dry run, or if the directory does not exist.
    fn lock(&self) -> Result<Option<StagingDir>, WriteError> {
        let writes = !self.is_dry_run && self.directory.exists();
        writes.then(|| StagingDir::open(&self.directory, Privacy::Usual)).transpose()
    }

    fn remove(
        &self,
        name: &str,
        publisher: &Publisher,
        staging: Option<&StagingDir>,
    ) -> Result<InstallEntry, WriteError> {
        self.plan_and_apply(name, &[], staging, &|folder| {
            Plan::uninstall(folder, publisher, self.is_forced)
        })
    }

    /// Plans the changes to the folder of the skill `name`, and applies them unless `staging` is
    /// `None`. An empty `files` means that the skill is being removed.
    fn plan_and_apply(
        &self,
        name: &str,
        files: &[Resource],
        staging: Option<&StagingDir>,
        decide: &dyn Fn(&Path) -> Result<Plan, WriteError>,
    ) -> Result<InstallEntry, WriteError> {
        let path = skill_folder(&self.directory, name)?;
        let (mut plan, mut displaced) = (decide(&path)?, None);
        if let Some(staging) = staging.filter(|_| plan.action != Action::Nothing) {
            // The user may save an edit during staging, so plan again until the plan is stable.
            loop {
                apply::stage(&plan.action, files, staging)?;
                let staged = std::mem::replace(&mut plan, decide(&path)?);
                if staged == plan {
                    break;
                }
            }
            let steps = apply::steps(&plan.action, files.is_empty());
            #[cfg(test)]
            let steps = &steps[..steps.len().min(self.max_steps)];
            let mut worker = Worker::new(&path, staging);
            match steps.iter().try_for_each(|step| worker.run(step)) {
                Ok(()) => {}
                Err(Stop::Edited(file)) => {
                    (plan.status, plan.edited) = (InstallStatus::Edited, [file].into())
                }
                Err(Stop::Failed(error)) => return Err(error),
            }
            displaced = worker.backup.folder;
        }
        Ok(InstallEntry {
            name: name.to_owned(),
            path,
            status: plan.status,
            edited: plan.edited.into_iter().collect(),
            displaced,
        })
    }
}

/// The canonical path of the folder that `skill` was loaded from, if any.
fn source_folder(skill: &Skill) -> Option<PathBuf> {
    match skill.origin() {
        Origin::Folder(folder) => folder.canonicalize().ok(),
        _ => None,
    }
}
