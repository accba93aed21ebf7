//! Updating a program's installed skills to match the ones that it ships.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::agents::join;
use super::run::Run;
use super::survey::{Finding, State};
use super::{Bundle, Error};
use crate::disk::{At, Privacy, StagingDir, create_folders, real_path};
use crate::install::write_lines;
use crate::skill::locations::{CONVENTIONAL, home_dir};
use crate::{InstallEntry, InstallStatus, Installer, Origin, Skill, SkillSet, WriteError};

/// With more names than this in the home folder, trying each agent's folder is faster than listing.
const MAX_LISTED_NAMES: usize = 200;

/// What [`Bundle::refresh`] did. `Display` gives a line for each entry and each error.
#[derive(Debug, Default)]
pub struct RefreshReport {
    entries: Vec<InstallEntry>,
    errors: Vec<WriteError>,
}

impl RefreshReport {
    /// The copies that were updated, replaced or removed, and the outdated ones that the user has edited.
    pub fn entries(&self) -> &[InstallEntry] {
        &self.entries
    }

    /// The writes that failed. The next refresh tries them again.
    pub fn errors(&self) -> &[WriteError] {
        &self.errors
    }

    /// Whether there are no entries and no errors.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.errors.is_empty()
    }
}

impl fmt::Display for RefreshReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |entry: &InstallEntry| entry.line(&format!(" in {}", entry.path.display()));
        write_lines(
            f,
            &mut self.entries.iter().map(line).chain(self.errors.iter().map(WriteError::line)),
        )
    }
}

impl Skill {
    /// [`Bundle::refresh`] for one skill, with the default owner and version.
    pub fn refresh(&self) -> RefreshReport {
        Bundle::new(self).refresh()
    }
}

impl SkillSet {
    /// [`Bundle::refresh`] for these skills, with the default owner and version.
    pub fn refresh(&self) -> RefreshReport {
        Bundle::new(self).refresh()
    }
}

impl Bundle {
    /// Updates the installed copies in the user's agent folders, removes the copies of skills that
    /// the program no longer ships, and replaces the folders that it supersedes. Call it at
    /// start-up.
    ///
    /// It never installs a missing skill, changes an edited copy, touches a project's folders, or
    /// replaces a newer program's copy. It never fails, waits for a lock or prints. If everything is
    /// current, it only reads the receipts.
    ///
    /// Do not call it before `skill status`, or `status` will never see an outdated copy.
    ///
    /// ```no_run
    /// # let skills = embed_skill::Bundle::new(embed_skill::SkillSet::default());
    /// let report = skills.refresh();
    /// if !report.is_empty() {
    ///     eprintln!("{report}");
    /// }
    /// ```
    pub fn refresh(&self) -> RefreshReport {
        let (mut report, mut refreshed) = (RefreshReport::default(), Vec::new());
        for folder in home_dir().map(|home| self.user_folders(&home)).unwrap_or_default() {
            if self.survey(&folder).iter().all(|found| matches!(found.state, State::Current)) {
                continue;
            }
            // Many users link one agent's folder to another's.
            let real = real_path(&folder);
            if !refreshed.contains(&real) {
                self.refresh_in(&Installer::new(folder), &mut report);
                refreshed.push(real);
            }
        }
        report
    }

    /// The agents' folders that may exist in `home`, with `.agents/skills` first. Most users have
    /// few of the agents, so one listing saves dozens of failed lookups.
    fn user_folders(&self, home: &Path) -> Vec<PathBuf> {
        let listing = fs::read_dir(home).map(|entries| {
            Vec::from_iter(entries.flatten().take(MAX_LISTED_NAMES).map(|entry| entry.file_name()))
        });
        let names = listing.ok().filter(|names: &Vec<OsString>| names.len() < MAX_LISTED_NAMES);
        let home_has = |name: &str| {
            names
                .as_ref()
                .is_none_or(|names| names.iter().any(|found| found.eq_ignore_ascii_case(name)))
        };
        let replaces_paths = self.superseded_paths().next().is_some();
        let mut folders = Vec::from_iter(replaces_paths.then(|| join(home, CONVENTIONAL)));
        for agent in self.agents() {
            agent.add_user_folders(home, &home_has, &mut folders);
        }
        folders
    }

    pub(crate) fn refresh_in(&self, installer: &Installer, report: &mut RefreshReport) {
        // The folder is missing if it is to replace a superseded file.
        let directory = &installer.directory;
        let created = create_folders(&real_path(directory), Privacy::Usual).at(directory);
        let staging = match created.and_then(|()| StagingDir::try_open(directory, Privacy::Usual)) {
            Ok(staging) => Some(staging),
            // Another process holds the lock, most likely for the same refresh.
            Err(error) if error.kind() == ErrorKind::WouldBlock => return,
            Err(error) => return report.errors.push(error),
        };
        let mut run =
            Run { bundle: self, installer, staging, records_time: true, entries: Vec::new() };
        let invalid = |error: Error| {
            WriteError::new(directory, io::Error::new(ErrorKind::InvalidData, error))
        };
        if let Err(error) = self.check_installs() {
            return report.errors.push(invalid(error));
        }
        // Look under the lock, since another process may have just done the work.
        let (copies, mut others): (Vec<Finding>, Vec<Finding>) = self
            .survey(directory)
            .into_iter()
            .partition(|found| self.shipped(&found.name).is_some());
        let (replaces_folder, errors_before) =
            (others.iter().any(Finding::is_superseded), report.errors.len());
        for skill in self.installable().filter_map(|skill| self.shipped(skill.name())) {
            let is_due =
                match copies.binary_search_by(|found| found.name.as_str().cmp(skill.name())) {
                    Ok(at) => !matches!(copies[at].state, State::Current),
                    Err(_) => replaces_folder && self.is_built_in(skill),
                };
            if is_due {
                let outcome =
                    self.prepare(skill).map_err(invalid).and_then(|found| run.put(&found));
                report.errors.extend(outcome.err());
            }
        }
        others.retain(|found| !found.is_superseded() || report.errors.len() == errors_before);
        report.errors.extend(run.clear_away(&others).err());
        let is_news = |entry: &InstallEntry| {
            !matches!(
                entry.status,
                InstallStatus::Current | InstallStatus::Foreign | InstallStatus::Newer
            )
        };
        report.entries.extend(run.entries.into_iter().filter(is_news));
    }

    /// False for a skill that was laid over the embedded ones, which may be a project's.
    fn is_built_in(&self, skill: &Skill) -> bool {
        self.program.package.is_none()
            || matches!(skill.origin(), Origin::Embedded(_) | Origin::Code)
    }
}
