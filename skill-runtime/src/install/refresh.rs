//! Updating a program's installed skills to match the ones that it embeds.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;
use std::{fmt, fs};

use embed_skill_format::data::RECEIPT;

use super::agents::{real_path, user_folders};
use super::plan::Plan;
use super::publisher::{Publisher, call_of, calls};
use super::receipt::Receipt;
use super::{InstallEntry, InstallStatus, Installer};
use crate::disk::{Privacy, StagingDir};
use crate::{Embedding, Skill, SkillSet, WriteError, printable_line};

/// What [`SkillSet::refresh`] did. `Display` gives a line for each entry and each error.
#[derive(Debug, Default)]
pub struct RefreshReport {
    entries: Vec<InstallEntry>,
    errors: Vec<WriteError>,
}

impl RefreshReport {
    /// The copies that were updated or removed, and the outdated ones that the user has edited.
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
        let entries = self
            .entries
            .iter()
            .map(|entry| entry.line(&format_args!("{} in {}", entry.status, entry.path.display())));
        let errors =
            self.errors.iter().map(|error| printable_line(&format!("{error}: {}", error.kind())));
        f.write_str(&entries.chain(errors).collect::<Vec<_>>().join("\n"))
    }
}

impl Skill {
    /// [`SkillSet::refresh`] for one skill.
    pub fn refresh(&self) -> RefreshReport {
        SkillSet::from(self).refresh()
    }
}

impl SkillSet {
    /// Updates the installed copies of these embedded skills in the user's agent folders, and
    /// removes the copies of skills that the program no longer ships. Call it at start-up.
    ///
    /// It never installs a missing skill, changes an edited copy, touches a project's folders, or
    /// downgrades to an older version of the package. It never fails, waits for a lock or prints.
    /// If everything is current, it only reads the receipts.
    ///
    /// ```no_run
    /// # let skills = embed_skill::SkillSet::default();
    /// let report = skills.refresh();
    /// if !report.is_empty() {
    ///     eprintln!("{report}");
    /// }
    /// ```
    pub fn refresh(&self) -> RefreshReport {
        let folders =
            crate::skill::locations::home_dir().map(|home| user_folders(&home)).unwrap_or_default();
        let (mut report, mut refreshed) = (RefreshReport::default(), Vec::new());
        for installer in folders.iter().map(Installer::new) {
            // Many users link one agent's folder to another's.
            if installer.find_work(self).is_empty() {
                continue;
            }
            let folder = real_path(&installer.directory);
            if !refreshed.contains(&folder) {
                installer.refresh(self, &mut report);
                refreshed.push(folder);
            }
        }
        report
    }
}

impl Installer {
    pub(super) fn refresh(&self, skills: &SkillSet, report: &mut RefreshReport) {
        let staging = match StagingDir::try_open(&self.directory, Privacy::Usual) {
            Ok(staging) => staging,
            // Another process holds the lock, most likely for the same refresh.
            Err(error) if error.kind() == ErrorKind::WouldBlock => return,
            Err(error) => return report.errors.push(error),
        };
        // Look under the lock, since another process may have just done the work.
        for Work { name, publisher, skill } in self.find_work(skills) {
            let outcome = match skill {
                None => self.remove(&name, &publisher, Some(&staging)),
                Some(skill) => {
                    let receipt = Receipt::of(skill, publisher);
                    let decide = |folder: &Path| match folder.join(RECEIPT).exists() {
                        true => Plan::install(folder, receipt.clone(), false),
                        false => Ok(Plan::unchanged(InstallStatus::Current)),
                    };
                    self.plan_and_apply(&name, skill.resources(), Some(&staging), &decide)
                }
            };
            match outcome {
                Ok(entry) if entry.status == InstallStatus::Current => {}
                Ok(entry) => report.entries.push(entry),
                Err(error) => report.errors.push(error),
            }
        }
    }

    /// Removes the copies of the skills that the set once had, and no longer has.
    #[cfg(feature = "clap")]
    pub(crate) fn remove_retired(
        &self,
        skills: &SkillSet,
    ) -> Result<Vec<InstallEntry>, WriteError> {
        let staging = self.lock()?;
        let retired = self.find_work(skills).into_iter().filter(|work| work.skill.is_none());
        retired.map(|work| self.remove(&work.name, &work.publisher, staging.as_ref())).collect()
    }

    /// The installed copies that differ from what this build of the program ships.
    fn find_work<'a>(&self, skills: &'a SkillSet) -> Vec<Work<'a>> {
        let Ok(entries) = fs::read_dir(&self.directory) else { return Vec::new() };
        let shipped = Shipped::new(skills);
        let mut work = Vec::new();
        for entry in entries.flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if let (true, Ok(name)) = (is_folder, entry.file_name().into_string()) {
                work.extend(shipped.work_for(name, &entry.path()));
            }
        }
        embed_skill_format::sort_by(&mut work, &|a, b| a.name.cmp(&b.name));
        work
    }
}

/// The embedded skills of a set, including those that an override shadows.
struct Shipped<'a> {
    skills: &'a SkillSet,
    /// The macro calls that embedded the skills, each with the publisher that its receipts record.
    calls: Vec<(&'static Embedding, Publisher)>,
    /// The name of every skill that `calls` embedded, whether or not it is in the set.
    names: OnceCell<HashSet<&'static str>>,
}

impl<'a> Shipped<'a> {
    fn new(skills: &'a SkillSet) -> Self {
        let calls = calls(skills.iter().chain(skills.shadowed())).into_iter();
        let calls = calls.map(|call| (call, Publisher::of_call(call, None))).collect();
        Self { skills, calls, names: OnceCell::new() }
    }

    /// The update or removal that the installed `folder`, called `name`, needs.
    fn work_for(&self, name: String, folder: &Path) -> Option<Work<'a>> {
        let ours = self.find(&name);
        if ours.is_some_and(|(skill, publisher)| Receipt::is_for(folder, skill, publisher)) {
            return None;
        }
        // A receipt without files is that of a skill that the user has uninstalled.
        let installed =
            Receipt::read(folder).filter(|receipt| !receipt.files.is_empty())?.publisher;
        let publisher = match ours {
            Some((_, publisher)) => may_update(&installed, publisher).then_some(publisher)?,
            None => self.retired_by(&name, &installed)?,
        };
        Some(Work { name, publisher: publisher.clone(), skill: ours.map(|(skill, _)| skill) })
    }

    fn find(&self, name: &str) -> Option<(&'a Skill, &Publisher)> {
        let hidden = self.skills.shadowed().iter().filter(|skill| skill.name() == name);
        self.skills.get(name).into_iter().chain(hidden).find_map(|skill| {
            let call = call_of(skill)?;
            let (_, publisher) = self.calls.iter().find(|(known, _)| std::ptr::eq(*known, call))?;
            Some((skill, publisher))
        })
    }

    /// The current publisher of the macro call that installed the skill `name`, if the program no
    /// longer ships that skill.
    fn retired_by(&self, name: &str, installed: &Publisher) -> Option<&Publisher> {
        let names = self.names.get_or_init(|| {
            self.calls.iter().flat_map(|(call, _)| call.names.split('/')).collect()
        });
        let mut publishers = self.calls.iter().map(|(_, publisher)| publisher);
        publishers
            .find(|publisher| {
                publisher.is_same_set_as(installed) && !installed.is_newer_than(publisher)
            })
            .filter(|_| !names.contains(name))
    }
}

/// One installed copy to update, or to remove if there is no `skill`.
struct Work<'a> {
    name: String,
    publisher: Publisher,
    skill: Option<&'a Skill>,
}

/// Whether a refresh may replace what `installed` published. A copy from another set of the same
/// package is replaced only by a later version. Otherwise two sets that share a skill name would
/// keep overwriting each other.
fn may_update(installed: &Publisher, ours: &Publisher) -> bool {
    let is_ours =
        installed.owner.is_some() && installed.owner == ours.owner && installed.may_be_embedded();
    is_ours
        && !installed.is_newer_than(ours)
        && (installed.source.is_none()
            || installed.is_same_set_as(ours)
            || ours.is_newer_than(installed))
}
