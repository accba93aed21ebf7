//! `install`, `uninstall` and `status`, over every destination.

use embed_skill_format::data::path;
use embed_skill_format::links_out_of;

use super::destinations::Destination;
use super::report::Task;
use super::work::{Prepared, Work, is_selected};
use super::{Bundle, Error, FolderReport, Options, Report};
use crate::disk::real_path;
use crate::install::{fingerprint_of, is_source_of};
use crate::receipt::Receipt;
use crate::{Installer, Skill, printable_line};

impl Bundle {
    /// Installs or updates the skills, and removes the copies of those that the program no longer
    /// ships.
    ///
    /// # Errors
    ///
    /// If the command cannot start. A folder that cannot be written is in [`Report::errors`], and
    /// does not stop the others.
    pub fn install(&self, options: &Options) -> Result<Report, Error> {
        self.run(Task::Install, options)
    }

    /// Removes what was installed, and backs up what the bundle supersedes.
    ///
    /// # Errors
    ///
    /// As for [`install`](Self::install).
    pub fn uninstall(&self, options: &Options) -> Result<Report, Error> {
        self.run(Task::Uninstall, options)
    }

    /// Reports the state of each copy, and changes nothing.
    ///
    /// # Errors
    ///
    /// As for [`install`](Self::install).
    pub fn status(&self, options: &Options) -> Result<Report, Error> {
        self.run(Task::Status, options)
    }

    pub(crate) fn run(&self, task: Task, options: &Options) -> Result<Report, Error> {
        let destinations = self.destinations(options)?;
        let names = options.skills.as_deref();
        let skills = self.select(task, names, &destinations)?;
        let mut report = Report::new(task, options);
        for destination in &destinations {
            let mut installer = Installer::new(&destination.path);
            installer.is_dry_run = options.is_dry_run || task == Task::Status;
            installer.is_forced = options.is_forced && task != Task::Status;
            let records_time =
                !options.is_project && (options.dir.is_none() || !installer.may_be_committed());
            let mut work = Work::new(self, &installer, records_time);
            let here = skills
                .iter()
                .filter(|found| !is_there_already(&found.skill, destination, &destinations));
            report.errors.extend(work.run(task, destination, here.collect(), names).err());
            if !(work.entries.is_empty() && destination.is_secondary) {
                let (path, agents) = (destination.path.clone(), destination.agents.clone());
                report.add(FolderReport { path, agents, entries: work.entries });
            }
        }
        if task == Task::Install {
            report.warnings = dead_links(&skills, &destinations);
        }
        Ok(report)
    }

    /// The skills with these `names`, or all that are installed, sorted by name.
    fn select(
        &self,
        task: Task,
        names: Option<&[String]>,
        destinations: &[Destination],
    ) -> Result<Vec<Prepared>, Error> {
        self.validate()?;
        for name in names.unwrap_or_default() {
            // A skill that is no longer shipped can still be uninstalled.
            let has_copy = |folder: &Destination| {
                self.survey(&folder.path).iter().any(|found| found.name == *name)
            };
            if task == Task::Uninstall && destinations.iter().any(has_copy) {
                continue;
            }
            if !self.is_installable(self.get(name)?.name()) {
                return Err(Error::NotInstallable(name.clone()));
            }
        }
        let mut skills = Vec::new();
        for skill in self.installable() {
            if is_selected(skill.name(), names) {
                skills.push(match task {
                    Task::Uninstall => {
                        Prepared { skill: skill.clone(), receipt: Receipt::default() }
                    }
                    Task::Install | Task::Status => self.prepare(skill)?,
                });
            }
        }
        Ok(skills)
    }

    pub(super) fn prepare(&self, original: &Skill) -> Result<Prepared, Error> {
        let skill = self.with_replacements(original)?;
        let fingerprint = Some(fingerprint_of(original, &self.replacements));
        Ok(Prepared { receipt: Receipt { fingerprint, ..Receipt::of(&skill) }, skill })
    }
}

/// A warning for each Markdown link out of a skill that will be broken after installation.
fn dead_links(skills: &[Prepared], destinations: &[Destination]) -> Vec<String> {
    let will_be_there = |target: &str| {
        let beside = target.strip_prefix("../").unwrap_or(target);
        let (name, file) = beside.split_once('/').unwrap_or((beside, ""));
        match skills.binary_search_by(|found| found.skill.name().cmp(name)) {
            Ok(sibling) => path::holds(skills[sibling].skill.resources(), file),
            Err(_) => destinations
                .iter()
                .all(|found| found.is_secondary || found.path.join(beside).exists()),
        }
    };
    let mut warnings = Vec::new();
    for Prepared { skill, .. } in skills {
        for target in links_out_of(skill.resources()) {
            if !will_be_there(&target) {
                let warning =
                    format!("{} links to `{target}`, which will not be there", skill.name());
                warnings.push(printable_line(&warning));
            }
        }
    }
    warnings
}

/// Whether `destination` needs no copy of the skill: either the skill's source folder is there, or
/// the user has symlinked it to the copy in another destination.
fn is_there_already(skill: &Skill, destination: &Destination, all: &[Destination]) -> bool {
    let place = destination.real.join(skill.name());
    let real = real_path(&place);
    let is_source = !skill.is_installed_copy() && is_source_of(skill, &place);
    is_source || (real != place && all.iter().any(|other| other.real.join(skill.name()) == real))
}
