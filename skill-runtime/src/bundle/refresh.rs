//! Updating a program's installed skills to match the ones that it ships.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::agents::{Scope, join};
use super::survey::Finding;
use super::work::Work;
use super::{Bundle, Error};
use crate::disk::{At, Privacy, StagingDir, create_folders, real_path};
use crate::install::write_lines;
use crate::skill::locations::{CONVENTIONAL, home_dir};
use crate::{InstallEntry, InstallStatus, Installer, Skill, SkillSet, WriteError};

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
        for (folder, superseded) in
            home_dir().map(|home| self.user_folders(&home)).unwrap_or_default()
        {
            let has_leftovers = !self.leftovers(&superseded).is_empty();
            if !has_leftovers && self.survey(&folder).iter().all(Finding::is_current) {
                continue;
            }
            // Many users link one agent's folder to another's.
            let real = real_path(&folder);
            if has_leftovers || !refreshed.contains(&real) {
                self.refresh_in(&Installer::new(folder), &superseded, &mut report);
                refreshed.push(real);
            }
        }
        report
    }

    /// The agents' folders that may exist in `home`, each with the superseded paths that it
    /// replaces. Most users have few of the agents, so one listing saves dozens of failed lookups.
    fn user_folders(&self, home: &Path) -> Vec<(PathBuf, Vec<PathBuf>)> {
        let listing = fs::read_dir(home).map(|entries| {
            Vec::from_iter(entries.flatten().take(MAX_LISTED_NAMES).map(|entry| entry.file_name()))
        });
        let names = listing.ok().filter(|names: &Vec<OsString>| names.len() < MAX_LISTED_NAMES);
        let home_has = |name: &str| {
            names
                .as_ref()
                .is_none_or(|names| names.iter().any(|found| found.eq_ignore_ascii_case(name)))
        };
        let (scope, mut folders) = (Scope::User(home), Vec::<(PathBuf, Vec<PathBuf>)>::new());
        let mut secondary = Vec::new();
        let mut add = |folder: PathBuf, agent| {
            let position =
                folders.iter().position(|(known, _)| known.as_os_str() == folder.as_os_str());
            let position = position.unwrap_or_else(|| {
                folders.push((folder.clone(), self.superseded_in(&folder)));
                folders.len() - 1
            });
            folders[position].1.extend(self.superseded_for(agent, scope));
        };
        add(join(home, CONVENTIONAL), None);
        for agent in self.agents() {
            let (may_have_folder, may_have_secondary) = agent.may_have_user_folders(&home_has);
            if may_have_folder {
                add(agent.folder(scope), Some(agent));
            }
            secondary.extend(may_have_secondary.then(|| agent.secondary_folder(scope)).flatten());
        }
        folders.extend(secondary.into_iter().map(|folder| (folder, Vec::new())));
        folders
    }

    pub(crate) fn refresh_in(
        &self,
        installer: &Installer,
        superseded: &[PathBuf],
        report: &mut RefreshReport,
    ) {
        let (directory, mut work) = (&installer.directory, Work::new(self, installer, true));
        let invalid = |error: Error| {
            WriteError::new(directory, io::Error::new(ErrorKind::InvalidData, error))
        };
        // The folder may be missing if it is to replace a leftover elsewhere.
        let lock = self.validate().map_err(invalid).and_then(|()| {
            create_folders(&real_path(directory), Privacy::Usual).at(directory)?;
            StagingDir::try_open(directory, Privacy::Usual)
        });
        match lock {
            Ok(staging) => work.staging = Some(staging),
            // Another process holds the lock, most likely for the same refresh.
            Err(error) if error.kind() == ErrorKind::WouldBlock => return,
            Err(error) => return report.errors.push(error),
        }
        // Look under the lock, since another process may have just done the work.
        let (findings, mut leftovers) = (self.survey(directory), self.leftovers(superseded));
        let errors_before = report.errors.len();
        for skill in self.installable().filter_map(|skill| self.shipped(skill.name())) {
            let is_due = match Finding::find(&findings, skill.name()) {
                Some(found) => !found.is_current(),
                None => {
                    leftovers.iter().any(|found| !found.has_namesake || found.name == skill.name())
                }
            };
            if is_due && self.is_programs_own(skill) {
                let outcome =
                    self.prepare(skill).map_err(invalid).and_then(|found| work.put(&found));
                report.errors.extend(outcome.err());
            }
        }
        if report.errors.len() > errors_before {
            leftovers.clear();
        }
        report.errors.extend(work.clear_away(&findings, &leftovers).err());
        work.entries.retain(|entry| {
            !matches!(
                entry.status,
                InstallStatus::Current | InstallStatus::Foreign | InstallStatus::Newer
            )
        });
        report.entries.append(&mut work.entries);
    }
}
