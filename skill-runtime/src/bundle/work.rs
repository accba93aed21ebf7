//! The work of a command, or of `refresh`, in one folder of skills.

use super::Bundle;
use super::destinations::Destination;
use super::leftovers::Leftover;
use super::report::Task;
use super::survey::{Finding, State};
use crate::disk::StagingDir;
use crate::install::Claim;
use crate::receipt::Receipt;
use crate::receipt::publisher::CODE;
use crate::{InstallEntry, InstallStatus, Installer, Skill, WriteError};

/// A skill with its replacements made, and its receipt without a publisher.
pub(super) struct Prepared {
    pub(super) skill: Skill,
    pub(super) receipt: Receipt,
}

pub(super) struct Work<'a> {
    bundle: &'a Bundle,
    installer: &'a Installer,
    /// Whether receipts get the program's build time. Those that may be committed do not.
    records_time: bool,
    pub(super) staging: Option<StagingDir>,
    pub(super) entries: Vec<InstallEntry>,
}

impl<'a> Work<'a> {
    pub(super) fn new(bundle: &'a Bundle, installer: &'a Installer, records_time: bool) -> Self {
        Self { bundle, installer, records_time, staging: None, entries: Vec::new() }
    }

    /// Runs a command on `skills`. `names` are those that the user asked for, if any.
    pub(super) fn run(
        &mut self,
        task: Task,
        destination: &Destination,
        mut skills: Vec<&Prepared>,
        names: Option<&[String]>,
    ) -> Result<(), WriteError> {
        let Self { bundle, installer, .. } = *self;
        let directory = &installer.directory;
        // The folder of another installer usually has nothing of ours, and may be read-only.
        if destination.is_secondary && bundle.survey(directory).is_empty() {
            return Ok(());
        }
        self.staging = match task {
            Task::Uninstall => installer.lock()?,
            _ => installer
                .create_and_lock(&Vec::from_iter(skills.iter().map(|found| &found.skill)))?,
        };
        let (mut findings, mut leftovers) =
            (bundle.survey(directory), bundle.leftovers(&destination.superseded));
        let is_whole_bundle = bundle.installable().all(|skill| is_selected(skill.name(), names));
        findings.retain(|found| is_selected(&found.name, names));
        leftovers.retain(|found| {
            is_whole_bundle || (found.has_namesake && is_selected(&found.name, names))
        });
        if destination.is_secondary {
            skills.retain(|found| Finding::find(&findings, found.skill.name()).is_some());
        }
        for prepared in skills {
            let is_leftover = |found: &Leftover| {
                found.directory == *directory && found.name == prepared.skill.name()
            };
            match task {
                Task::Uninstall if leftovers.iter().any(is_leftover) => {}
                Task::Uninstall => self.remove(&prepared.skill)?,
                Task::Install | Task::Status => self.put(prepared)?,
            }
        }
        if destination.is_secondary {
            self.entries.retain(|entry| entry.status != InstallStatus::Foreign);
        }
        self.clear_away(&findings, &leftovers)
    }

    pub(super) fn put(&mut self, Prepared { skill, receipt }: &Prepared) -> Result<(), WriteError> {
        let mut publisher = self.bundle.program.publisher(skill, &self.installer.directory);
        if publisher.source.as_deref() == Some(CODE) {
            let mut names = self.bundle.skills.iter().map(Skill::name);
            publisher.sibling = names.find(|name| *name != skill.name()).map(str::to_owned);
        }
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

    /// Removes the retired copies, and backs up the `leftovers`. Those stay if someone else's folder
    /// has kept a skill out.
    pub(super) fn clear_away(
        &mut self,
        findings: &[Finding],
        leftovers: &[Leftover],
    ) -> Result<(), WriteError> {
        let is_replaced = self.entries.iter().all(|entry| entry.status != InstallStatus::Foreign);
        for Finding { name, state } in findings {
            if let State::Retired(publisher) = state {
                self.entries.push(self.installer.remove(
                    name,
                    publisher,
                    Claim::FormerOwner,
                    self.staging.as_ref(),
                )?);
            }
        }
        for Leftover { directory, name, has_namesake, successor } in leftovers {
            // A skill has replaced the folder of its own name already.
            let path = directory.join(name);
            if is_replaced && !self.entries.iter().any(|entry| entry.path == path) {
                let mut beside = self.installer.clone();
                beside.directory.clone_from(directory);
                let entry = beside.supersede(name, successor, *has_namesake)?;
                self.entries.extend((entry.status == InstallStatus::Superseded).then_some(entry));
            }
        }
        Ok(())
    }
}

pub(super) fn is_selected(name: &str, names: Option<&[String]>) -> bool {
    names.is_none_or(|names| names.iter().any(|selected| selected == name))
}
