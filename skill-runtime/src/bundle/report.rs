//! What a command did in every folder, as data, as text and as JSON.

use std::fmt;
use std::path::PathBuf;

use embed_skill_format::data::quote;

use super::Options;
use crate::install::write_lines;
use crate::{InstallEntry, InstallStatus, WriteError, json, printable_json, printable_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Task {
    Install,
    Uninstall,
    Status,
}

/// The result of `install`, `uninstall` or `status`. `Display` lists each folder and its skills,
/// without the warnings and errors.
#[derive(Debug)]
pub struct Report {
    task: Task,
    is_dry_run: bool,
    is_forced: bool,
    folders: Vec<FolderReport>,
    pub(super) warnings: Vec<String>,
    pub(super) errors: Vec<WriteError>,
}

/// The result in one folder of skills.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FolderReport {
    /// The folder, such as `~/.claude/skills`.
    pub path: PathBuf,
    /// The agents that read the folder, among those that are present or were named.
    pub agents: Vec<String>,
    /// The bundle's skills in order, and then the folders that were retired or superseded.
    pub entries: Vec<InstallEntry>,
}

impl Report {
    pub(super) fn new(task: Task, options: &Options) -> Self {
        let Options { is_dry_run, is_forced, .. } = *options;
        let (folders, warnings, errors) = Default::default();
        Self { task, is_dry_run, is_forced, folders, warnings, errors }
    }

    pub(super) fn add(&mut self, mut folder: FolderReport) {
        // `status` is a dry run of `install`, and reports what is there instead of what would be.
        for entry in folder.entries.iter_mut().filter(|_| self.task == Task::Status) {
            entry.status = match entry.status {
                InstallStatus::Installed => InstallStatus::Absent,
                InstallStatus::Updated => InstallStatus::Outdated,
                InstallStatus::Removed | InstallStatus::Superseded => InstallStatus::Retired,
                other => other,
            };
        }
        self.folders.push(folder);
    }

    /// The result in each folder.
    pub fn folders(&self) -> &[FolderReport] {
        &self.folders
    }

    /// The entries of all the folders.
    pub fn entries(&self) -> impl Iterator<Item = &InstallEntry> {
        self.folders.iter().flat_map(|folder| &folder.entries)
    }

    /// Whether this was a dry run, so that the program can skip its own changes too.
    pub fn is_dry_run(&self) -> bool {
        self.is_dry_run
    }

    /// The links from an installed skill that lead to no file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The error that stopped the work in a folder, for each folder that had one.
    pub fn errors(&self) -> &[WriteError] {
        &self.errors
    }

    /// Whether there was no error, and no skill was left alone. For `status`, whether every copy is
    /// current or newer.
    pub fn is_complete(&self) -> bool {
        let is_fine = |entry: &InstallEntry| match self.task {
            Task::Status => matches!(entry.status, InstallStatus::Current | InstallStatus::Newer),
            Task::Install | Task::Uninstall => !entry.status.is_left_alone(),
        };
        self.errors.is_empty() && self.entries().all(is_fine)
    }

    /// The JSON document that `--json` prints.
    pub fn to_json(&self) -> String {
        let skill = |entry: &InstallEntry| {
            let displaced = entry.displaced.as_ref().map(|folder| folder.to_string_lossy());
            json::object(&[
                ("name", quote(&entry.name)),
                ("path", quote(&entry.path.to_string_lossy())),
                ("status", quote(entry.status.as_str())),
                ("edited", json::strings(&entry.edited)),
                ("displaced", json::string_or_null(displaced.as_deref())),
            ])
        };
        let folder = |folder: &FolderReport| {
            json::object(&[
                ("path", quote(&folder.path.to_string_lossy())),
                ("agents", json::strings(&folder.agents)),
                ("skills", json::array(&mut folder.entries.iter().map(skill))),
            ])
        };
        printable_json(&json::object(&[
            ("version", 1.to_string()),
            ("ok", self.is_complete().to_string()),
            ("dry_run", self.is_dry_run.to_string()),
            ("folders", json::array(&mut self.folders.iter().map(folder))),
            ("warnings", json::strings(&self.warnings)),
            ("errors", json::array(&mut self.errors.iter().map(|error| quote(&error.line())))),
        ]))
    }

    /// The lines that follow the listing, for a command that has the flag `--force`.
    #[cfg_attr(not(feature = "clap"), expect(dead_code))]
    pub(crate) fn hints(&self) -> String {
        let can_be_forced = |entry: &InstallEntry| {
            entry.status == InstallStatus::Edited
                || (self.task == Task::Install && entry.status.is_left_alone())
        };
        let mut hints = String::new();
        if self.task != Task::Status && !self.is_forced && self.entries().any(can_be_forced) {
            hints += "Use --force to proceed. Conflicting files are backed up first.\n";
        }
        if self.task != Task::Status && self.is_dry_run {
            hints += "This was a dry run: nothing was changed.\n";
        }
        hints
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for FolderReport { path, agents, entries } in &self.folders {
            let readers =
                if agents.is_empty() { String::new() } else { format!(" ({})", agents.join(", ")) };
            if !entries.is_empty() {
                lines.push(printable_line(&format!("{}{readers}", path.display())));
            }
            lines.extend(entries.iter().map(|entry| format!("  {}", entry.line(""))));
        }
        write_lines(f, &mut lines.into_iter())
    }
}
