//! Installing skills into the folders that coding agents read, without losing the user's files.

mod apply;
mod backup;
mod change;
mod plan;
mod probe;
pub(crate) mod program;
mod receipt_file;
mod report;
#[cfg(all(test, feature = "load"))]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use embed_skill_format::data::RECEIPT;

pub(crate) use plan::{Claim, is_superseded};
pub(crate) use probe::probe_folder;
pub(crate) use receipt_file::fingerprint_of;
pub(crate) use report::write_lines;
pub use report::{InstallEntry, InstallReport, InstallStatus};

use crate::disk::{
    At, Privacy, StagingDir, create_folders, real_path, repository_root, skill_folder,
};
use crate::receipt::Receipt;
use crate::receipt::publisher::Publisher;
use crate::{Origin, Resource, Skill, SkillSet, WriteError};
use apply::{Stop, Worker};
use backup::Backup;
use plan::{Action, Plan};
use program::{Program, package_of};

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
/// them. A [`Bundle`](crate::Bundle) does so for all of the user's coding agents.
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
    pub(crate) directory: PathBuf,
    program: Program,
    pub(crate) is_dry_run: bool,
    pub(crate) is_forced: bool,
    /// Simulates a killed process by stopping after this many steps.
    #[cfg(test)]
    max_steps: usize,
}

impl Installer {
    /// An installer for `directory`, which is created when it is needed.
    pub fn new(directory: impl AsRef<Path>) -> Self {
        Self {
            directory: directory.as_ref().to_owned(),
            program: Program::default(),
            is_dry_run: false,
            is_forced: false,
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
    /// The default is the Cargo package that embedded the skill or, for a skill built in code, the
    /// name of the executable. A skill loaded from a folder is identified by that folder instead.
    pub fn owner(mut self, owner: impl Into<String>) -> Self {
        self.program.owner = Some(owner.into());
        self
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
        let skills = Vec::from_iter(skills);
        let mut by_name = skills.clone();
        embed_skill_format::sort_by(&mut by_name, &|a, b| a.name().cmp(b.name()));
        let (staging, program) = (self.create_and_lock(&skills)?, self.program_for(&skills));
        let records_time = !self.may_be_committed();
        let install = |skill: &&Skill| {
            let first = by_name.partition_point(|other| other.name() < skill.name());
            let mut namesakes =
                by_name[first..].iter().take_while(|other| other.name() == skill.name());
            if namesakes.any(|other| !std::ptr::eq(*other, *skill) && other != skill) {
                let ambiguous = |_: &Path| Ok(Plan::unchanged(InstallStatus::Ambiguous));
                return self.plan_and_apply(skill.name(), &[], None, &ambiguous);
            }
            let mut publisher = program.publisher(skill, &self.directory);
            if records_time {
                publisher = publisher.with_build_time();
            }
            let receipt = Receipt { publisher, ..Receipt::of(skill) };
            self.put(skill, &receipt, Claim::Nothing, staging.as_ref())
        };
        skills.iter().map(install).collect::<Result<_, _>>().map(InstallReport)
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
        let skills = Vec::from_iter(skills);
        let (staging, program) = (self.lock()?, self.program_for(&skills));
        let uninstall = |skill: &&Skill| {
            let publisher = program.publisher(skill, &self.directory);
            self.remove(skill.name(), &publisher, Claim::Nothing, staging.as_ref())
        };
        skills.iter().map(uninstall).collect::<Result<_, _>>().map(InstallReport)
    }

    fn for_set(mut self, skills: &SkillSet) -> Self {
        self.program.package = package_of(&mut skills.iter().chain(skills.shadowed()));
        self
    }

    fn program_for(&self, skills: &[&Skill]) -> Program {
        let package = package_of(&mut skills.iter().copied()).or(self.program.package);
        Program { package, ..self.program.clone() }
    }

    /// Whether the directory is in a repository. A build time in a receipt there would differ for
    /// everyone who commits it.
    pub(crate) fn may_be_committed(&self) -> bool {
        std::path::absolute(&self.directory).is_ok_and(|path| repository_root(&path).is_some())
    }

    /// Creates the directory that `skills` are to be installed in, and locks it.
    pub(crate) fn create_and_lock(
        &self,
        skills: &[&Skill],
    ) -> Result<Option<StagingDir>, WriteError> {
        let real = real_path(&self.directory);
        if skills
            .iter()
            .any(|skill| source_folder(skill).is_some_and(|source| real.starts_with(source)))
        {
            let message = "the destination is inside the skill that is being installed";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message)).at(&self.directory);
        }
        if !self.is_dry_run {
            create_folders(&real, Privacy::Usual).at(&self.directory)?;
        }
        self.lock()
    }

    /// Locks the directory. Returns `None` in a dry run, or if the directory does not exist.
    pub(crate) fn lock(&self) -> Result<Option<StagingDir>, WriteError> {
        let writes = !self.is_dry_run && self.directory.exists();
        writes.then(|| StagingDir::open(&self.directory, Privacy::Usual)).transpose()
    }

    /// Installs or updates one skill.
    pub(crate) fn put(
        &self,
        skill: &Skill,
        receipt: &Receipt,
        claim: Claim,
        staging: Option<&StagingDir>,
    ) -> Result<InstallEntry, WriteError> {
        self.plan_and_apply(skill.name(), skill.resources(), staging, &|folder| match is_source_of(
            skill, folder,
        ) {
            true => Plan::in_place(folder),
            false => Plan::install(folder, receipt.clone(), claim, self.is_forced),
        })
    }

    pub(crate) fn remove(
        &self,
        name: &str,
        publisher: &Publisher,
        claim: Claim,
        staging: Option<&StagingDir>,
    ) -> Result<InstallEntry, WriteError> {
        self.plan_and_apply(name, &[], staging, &|folder| {
            Plan::uninstall(folder, publisher, claim, self.is_forced)
        })
    }

    /// Moves the file or folder `name` to the backup, if [`is_superseded`] says so.
    pub(crate) fn supersede(
        &self,
        name: &str,
        successor: &Publisher,
        has_namesake: bool,
    ) -> Result<InstallEntry, WriteError> {
        let path = skill_folder(&self.directory, name)?;
        let (mut status, mut backup) = (InstallStatus::Absent, Backup::new(&path));
        if is_superseded(&probe_folder(&path)?, successor, has_namesake) {
            status = InstallStatus::Superseded;
            if !self.is_dry_run {
                // Agents load rules and commands by their extension, even from hidden folders.
                backup.store(
                    &path,
                    &if path.is_dir() { name.to_owned() } else { format!("{name}.displaced") },
                )?;
            }
        }
        let displaced = backup.folder;
        Ok(InstallEntry { name: name.to_owned(), path, status, edited: Vec::new(), displaced })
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
            edited: plan.edited,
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

/// Whether `folder` is where `skill` was loaded or embedded from. Adopting it would let `uninstall`
/// delete the source.
pub(crate) fn is_source_of(skill: &Skill, folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    let Origin::Embedded(call) = skill.origin() else {
        return source_folder(skill) == Some(folder);
    };
    // The binary has only the path in the macro call, so look for the checkout that it starts from.
    let path = call.path.trim_start_matches("$CARGO_MANIFEST_DIR/").trim_start_matches("../");
    let locks_package = |above: &Path| {
        let entry = format!("name = \"{}\"", call.package.unwrap_or_default());
        std::fs::read_to_string(above.join("Cargo.lock")).is_ok_and(|lock| lock.contains(&entry))
    };
    !folder.join(RECEIPT).exists()
        && folder.ancestors().any(|base| {
            folder.starts_with(base.join(path))
                && base.join("Cargo.toml").exists()
                && base.ancestors().any(locks_package)
        })
}
