//! `install`, `uninstall` and `status`, over every destination.

use embed_skill_format::data::path;
use embed_skill_format::links_out_of;

use super::destinations::Destination;
use super::report::Task;
use super::survey::{Finding, State};
use super::{Bundle, Error, FolderReport, Options, Report};
use crate::disk::{StagingDir, real_path};
use crate::install::{Claim, fingerprint_of};
use crate::receipt::Receipt;
use crate::{InstallEntry, InstallStatus, Installer, Origin, Skill, WriteError, printable_line};

/// A skill with its replacements made, and its receipt without a publisher.
pub(super) struct Prepared {
    pub(super) skill: Skill,
    receipt: Receipt,
}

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

    /// Removes what was installed, and nothing else.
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
        let skills = self.select(task, &options.skills)?;
        let mut report = Report::new(task, options);
        for destination in &destinations {
            let mut installer = Installer::new(&destination.path);
            installer.is_dry_run = options.is_dry_run || task == Task::Status;
            installer.is_forced = options.is_forced && task != Task::Status;
            let is_users = options.dir.is_none() && !options.is_project;
            let records_time = is_users || !(options.is_project || installer.may_be_committed());
            let here = skills
                .iter()
                .filter(|found| !is_there_already(&found.skill, destination, &destinations));
            let mut run = Run {
                bundle: self,
                installer: &installer,
                staging: None,
                records_time,
                entries: Vec::new(),
            };
            let outcome = run.all(task, here.collect(), destination.is_secondary, &options.skills);
            report.errors.extend(outcome.err());
            if !(run.entries.is_empty() && destination.is_secondary) {
                let (path, agents) = (destination.path.clone(), destination.agents.clone());
                report.add(FolderReport { path, agents, entries: run.entries });
            }
        }
        if task == Task::Install {
            report.warnings = dead_links(&skills, &destinations);
        }
        Ok(report)
    }

    /// The skills with these `names`, or all that are installed, sorted by name.
    fn select(&self, task: Task, names: &[String]) -> Result<Vec<Prepared>, Error> {
        self.check_installs()?;
        for name in names {
            if !self.is_installable(self.get(name)?.name()) && task != Task::Uninstall {
                return Err(Error::NotInstallable(name.clone()));
            }
        }
        let mut skills = Vec::new();
        for skill in self.installable() {
            if names.is_empty() || names.iter().any(|name| name == skill.name()) {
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

/// The work in one folder of skills.
pub(super) struct Run<'a> {
    pub(super) bundle: &'a Bundle,
    pub(super) installer: &'a Installer,
    pub(super) staging: Option<StagingDir>,
    /// Whether receipts get the program's build time. Those that may be committed do not.
    pub(super) records_time: bool,
    pub(super) entries: Vec<InstallEntry>,
}

impl Run<'_> {
    /// `names` are the skills that the user asked for, if any.
    fn all(
        &mut self,
        task: Task,
        mut skills: Vec<&Prepared>,
        is_secondary: bool,
        names: &[String],
    ) -> Result<(), WriteError> {
        let Self { bundle, installer, .. } = *self;
        let adds_skills = task != Task::Uninstall && !is_secondary;
        // The folder of another installer is usually none of our business, and may be read-only.
        if is_secondary && bundle.survey(&installer.directory).is_empty() {
            return Ok(());
        }
        self.staging = match adds_skills {
            true => installer
                .create_and_lock(&Vec::from_iter(skills.iter().map(|found| &found.skill)))?,
            false => installer.lock()?,
        };
        let mut findings = bundle.survey(&installer.directory);
        let is_every_skill = names.is_empty()
            || bundle.installable().all(|skill| names.iter().any(|name| name == skill.name()));
        findings.retain(|found| {
            names.is_empty()
                || names.contains(&found.name)
                || (is_every_skill && found.is_superseded())
        });
        skills.retain(|Prepared { skill, .. }| {
            match findings.binary_search_by(|found| found.name.as_str().cmp(skill.name())) {
                Ok(at) => adds_skills || !findings[at].is_superseded(),
                Err(_) => !is_secondary,
            }
        });
        for prepared in skills {
            match task {
                Task::Install | Task::Status => self.put(prepared)?,
                Task::Uninstall => self.remove(&prepared.skill)?,
            }
        }
        if is_secondary {
            self.entries.retain(|entry| entry.status != InstallStatus::Foreign);
        }
        // A skill of the same name has replaced its superseded folder already.
        findings.retain(|found| !adds_skills || bundle.shipped(&found.name).is_none());
        self.clear_away(&findings)
    }

    pub(super) fn put(&mut self, Prepared { skill, receipt }: &Prepared) -> Result<(), WriteError> {
        let mut publisher = self.bundle.program.publisher(skill, &self.installer.directory);
        if self.records_time {
            publisher = publisher.with_build_time();
        }
        let (receipt, claim) =
            (Receipt { publisher, ..receipt.clone() }, self.bundle.claim_on(skill.name()));
        self.entries.push(self.installer.put(skill, &receipt, claim, self.staging.as_ref())?);
        Ok(())
    }

    fn remove(&mut self, skill: &Skill) -> Result<(), WriteError> {
        let publisher = self.bundle.program.publisher(skill, &self.installer.directory);
        let claim = self.bundle.claim_on(skill.name());
        self.entries.push(self.installer.remove(
            skill.name(),
            &publisher,
            claim,
            self.staging.as_ref(),
        )?);
        Ok(())
    }

    /// Removes the retired copies, and backs up the superseded folders. A superseded folder stays
    /// if someone else's folder kept its replacement out.
    pub(super) fn clear_away(&mut self, findings: &[Finding]) -> Result<(), WriteError> {
        let is_replaced = self.entries.iter().all(|entry| entry.status != InstallStatus::Foreign);
        let staging = self.staging.as_ref();
        for Finding { name, state } in findings {
            self.entries.push(match state {
                State::Retired(publisher) => {
                    self.installer.remove(name, publisher, Claim::FormerOwner, staging)?
                }
                State::Superseded(publisher) if is_replaced => {
                    self.installer.supersede(name, publisher, staging)?
                }
                State::SupersededElsewhere(path) if is_replaced => {
                    self.installer.back_up(name, path)?
                }
                _ => continue,
            });
        }
        Ok(())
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
    let is_source = matches!(skill.origin(), Origin::Folder(source) if real_path(source) == real)
        && !skill.is_installed_copy();
    is_source || (real != place && all.iter().any(|other| other.real.join(skill.name()) == real))
}
