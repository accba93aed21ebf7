//! Finding and reading every skill under a folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::filter::{Reason, Verdict};
use super::folder::{Folder, Identity, Kind};
use super::gathered::is_misnamed_main;
use super::walk::{Place, is_cache};
use crate::Limits;
use crate::Reader;
use crate::Reading;
use crate::data::{Code, Level, SKILL_MD};
use crate::parallel_map;
use crate::report::fault::{Fault, join};

/// A folder that is yet to be looked at.
struct Pending {
    path: PathBuf,
    /// From the root.
    relative: String,
    is_link: bool,
}

/// What a folder turned out to be.
enum Found {
    Skill(Reading),
    /// A folder to search. It is a broken skill if it has a misnamed SKILL.md and no skills below.
    Category {
        children: Vec<Pending>,
        misnamed: Option<Reading>,
    },
    Nothing,
}

impl Reader {
    /// Reads every skill under `root`, in the order of their paths. `root` may itself be one.
    ///
    /// Whatever may have been a skill but could not be read has a [`Reading`] without one.
    pub fn search(&self, root: &Path, label: &str) -> Vec<Reading> {
        let Limits { max_depth, max_search_folders, .. } = self.limits;
        let mut readings = Vec::new();
        let mut suspects = Vec::new();
        let mut seen = HashSet::new();
        let (mut depth, mut folders) = (0, 0);

        let mut level =
            vec![Pending { path: root.to_owned(), relative: String::new(), is_link: false }];
        while !level.is_empty() {
            folders += level.len() as u64;
            let excess = if depth > max_depth {
                Some(Fault::limit("the search goes too deep", "max_depth", max_depth))
            } else {
                let what = "there are too many folders to search";
                (folders > max_search_folders)
                    .then(|| Fault::limit(what, "max_search_folders", max_search_folders))
            };
            if let Some(fault) = excess {
                readings.push(self.refuse(fault, root, label));
                break;
            }
            // Of two ways to one folder, the shorter wins, and then the one that is no link.
            level.sort_unstable_by(|a, b| (a.is_link, &a.relative).cmp(&(b.is_link, &b.relative)));
            let visited = parallel_map(&level, 4, |pending| self.visit(pending, root, label));
            level.clear();
            for (identity, found) in visited {
                match found {
                    _ if identity.is_some_and(|identity| !seen.insert(identity)) => {}
                    Found::Skill(reading) => readings.push(reading),
                    Found::Category { children, misnamed } => {
                        level.extend(children);
                        suspects.extend(misnamed);
                    }
                    Found::Nothing => {}
                }
            }
            depth += 1;
        }

        suspects.retain(|suspect: &Reading| {
            !readings.iter().any(|found| found.directory.starts_with(&suspect.directory))
        });
        readings.extend(suspects);
        readings.sort_unstable_by(|a, b| a.directory.as_os_str().cmp(b.directory.as_os_str()));
        refuse_duplicates(&mut readings);
        readings
    }

    /// Like [`search`](Self::search), for a caller to whom finding nothing is a fault.
    pub fn search_some(&self, root: &Path, label: &str) -> Vec<Reading> {
        let mut readings = self.search(root, label);
        if readings.is_empty() {
            let help = "give each skill a folder of its own, with a SKILL.md in it";
            let fault = Fault::new(
                Code::MissingSkillMd,
                "there is no SKILL.md in or under this folder",
                help,
            );
            readings.push(self.refuse(fault, root, label));
        }
        readings
    }

    fn visit(&self, pending: &Pending, root: &Path, root_label: &str) -> (Option<Identity>, Found) {
        let Pending { path, relative, is_link } = pending;
        let label = join(root_label, relative);
        if *is_link
            && (path.metadata().is_ok_and(|target| !target.is_dir()) || leads_above(path, root))
        {
            return (None, Found::Nothing);
        }
        let folder = match Folder::open(path) {
            Ok(folder) => folder,
            Err(cause) => {
                return (None, Found::Skill(self.refuse(Fault::unopened(cause), path, &label)));
            }
        };
        let has = |test: fn(&str) -> bool| {
            folder.entries.iter().filter_map(|entry| entry.name.to_str()).any(test)
        };
        let read = || self.read_open(&folder, Place { path, within_set: relative }, &label);

        let found = if !relative.is_empty() && is_cache(&folder) {
            Found::Nothing
        } else if has(|name| name.eq_ignore_ascii_case(SKILL_MD)) {
            Found::Skill(read())
        } else {
            Found::Category {
                children: self.children(&folder, pending),
                misnamed: has(is_misnamed_main).then(read),
            }
        };
        (folder.identity().ok(), found)
    }

    fn children(&self, folder: &Folder, pending: &Pending) -> Vec<Pending> {
        let candidates =
            folder.entries.iter().filter(|entry| matches!(entry.kind, Kind::Folder | Kind::Link));
        let children = candidates.map(|entry| Pending {
            path: pending.path.join(&entry.name),
            relative: join(&pending.relative, &entry.name.to_string_lossy()),
            is_link: entry.kind == Kind::Link,
        });
        let is_skipped = |child: &Pending| {
            matches!(
                self.judge(&child.relative, None),
                Verdict::Skip(Reason::Excluded | Reason::Litter)
            )
        };
        children.filter(|child| !is_skipped(child)).collect()
    }
}

/// Whether `link` points at `root` or a folder around it, which would widen the search.
fn leads_above(link: &Path, root: &Path) -> bool {
    matches!((link.canonicalize(), root.canonicalize()), (Ok(target), Ok(root)) if root.starts_with(&target))
}

/// Keeps the first skill of each name, and makes errors of the others.
fn refuse_duplicates(readings: &mut [Reading]) {
    let mut first_of = HashMap::new();
    for reading in readings {
        let Some(skill) = &reading.skill else { continue };
        let Some(first) = first_of.get(skill.name()) else {
            first_of.insert(skill.name().to_owned(), skill.source.clone());
            continue;
        };
        let message = format!("there is already a skill named `{}`, in `{first}`", skill.name());
        let fault = Fault::new(
            Code::DuplicateName,
            message,
            "rename one of them, or name one in `exclude`",
        );
        reading.diagnostics.insert(0, fault.settle(Level::Error, &skill.source));
        reading.skill = None;
    }
}
