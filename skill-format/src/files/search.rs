//! The search that finds and reads every skill under a folder, in any tree.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::duplicates::without_duplicates;
use super::filter::{Verdict, is_litter};
use super::folders::is_generated;
use super::ignore::Ignores;
use super::left_out::Reason;
use super::main_file::{is_main, is_misnamed_main};
use super::not_a_folder::leads_to_folder;
use super::repository::{rules_above, rules_for_child, rules_in};
use super::tree::{Folder, Identity, Kind, Tree, text_up_to};
use super::walk::Place;
use crate::checkout::{self, MAX_STUB_BYTES};
use crate::data::Code;
use crate::data::path::file_name;
use crate::report::fault::{Fault, join};
use crate::{Limits, Reader, Reading, parallel_map};

/// A folder that the search has yet to visit.
struct Pending {
    path: PathBuf,
    /// The path relative to the root of the search.
    relative: String,
    is_link: bool,
    /// The rules of the `.gitignore` files above it, if any apply.
    ignores: Option<Ignores>,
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
    /// A possible skill that could not be read gets a [`Reading`] whose `skill` is `None`.
    pub fn search(&self, tree: &dyn Tree, root: &Path, label: &str) -> Vec<Reading> {
        let root =
            Place { tree, path: root, path_in_set: "", is_from_search: true, label, ignores: None };
        let top = match tree.open(root.path) {
            Ok(folder) => folder,
            Err(cause) => return self.read_non_folder(root, cause, true),
        };
        let (mut readings, mut misnamed_skills) = (Vec::new(), Vec::new());
        let (mut seen, mut link_targets) = (HashSet::new(), HashSet::new());
        let (mut depth, mut folders) = (0, 0);

        let mut level = vec![Pending {
            path: root.path.to_owned(),
            relative: String::new(),
            is_link: false,
            ignores: None,
        }];
        while !level.is_empty() {
            folders += level.len() as u64;
            if let Some(fault) = over_limit(&self.limits, depth, folders) {
                readings.push(self.refuse(fault, root.path, label));
                break;
            }
            // If two paths reach one folder, the shallower wins, then the one that is not a
            // symlink.
            crate::sort_by(&mut level, &|a, b| {
                (a.is_link, &a.relative).cmp(&(b.is_link, &b.relative))
            });
            level.retain(|next| {
                !next.is_link || is_worth_following(root, &next.path, &mut link_targets)
            });
            let visited = match depth {
                0 => vec![self.visit_open(root, &level[0], &*top)],
                _ => parallel_map(&level, 4, &|pending| self.visit(root, pending)),
            };
            level.clear();
            for (identity, found) in visited {
                match found {
                    _ if identity.is_some_and(|identity| !seen.insert(identity)) => {}
                    Found::Skill(reading) => readings.push(reading),
                    Found::Category { children, misnamed } => {
                        level.extend(children);
                        misnamed_skills.extend(misnamed);
                    }
                    Found::Nothing => {}
                }
            }
            depth += 1;
        }

        if !misnamed_skills.is_empty() {
            // Sorted by path components, a folder's descendants come right after it.
            crate::sort_by(&mut readings, &|a, b| a.directory.cmp(&b.directory));
        }
        misnamed_skills.retain(|misnamed: &Reading| {
            let next = readings.partition_point(|found| found.directory < misnamed.directory);
            !readings
                .get(next)
                .is_some_and(|found| found.directory.starts_with(&misnamed.directory))
        });
        readings.append(&mut misnamed_skills);
        crate::sort_by(&mut readings, &|a, b| a.directory.as_os_str().cmp(b.directory.as_os_str()));
        let mut readings = without_duplicates(readings);
        self.check_links_between(&mut readings);
        readings
    }

    /// Like [`search`](Self::search), but finding no skill is an error.
    pub fn search_some(&self, tree: &dyn Tree, root: &Path, label: &str) -> Vec<Reading> {
        let mut readings = self.search(tree, root, label);
        if readings.is_empty() {
            let message = "there is no SKILL.md in or under this folder";
            let help = "give each skill a folder of its own, with a SKILL.md in it";
            readings.push(self.refuse(
                Fault::new(Code::MissingSkillMd, message, help),
                root,
                label,
            ));
        }
        readings
    }

    fn visit(&self, root: Place<'_>, pending: &Pending) -> (Option<Identity>, Found) {
        let fault = match root.tree.open(&pending.path) {
            Ok(folder) => return self.visit_open(root, pending, &*folder),
            Err(cause) if cause.kind() != ErrorKind::NotADirectory => Fault::cannot_open(cause),
            Err(_) if pending.is_link => return (None, Found::Nothing),
            Err(cause) => Fault::cannot_open(cause).with_help(checkout::LINK_HELP),
        };
        (
            None,
            Found::Skill(self.refuse(fault, &pending.path, &join(root.label, &pending.relative))),
        )
    }

    fn visit_open(
        &self,
        root: Place<'_>,
        pending: &Pending,
        folder: &dyn Folder,
    ) -> (Option<Identity>, Found) {
        let label = join(root.label, &pending.relative);
        let found = self.classify(root, pending, folder, &label);
        let refused = |fault| Found::Skill(self.refuse(fault, &pending.path, &label));
        (folder.identity().ok(), found.unwrap_or_else(refused))
    }

    fn classify(
        &self,
        root: Place<'_>,
        pending: &Pending,
        folder: &dyn Folder,
        label: &str,
    ) -> Result<Found, Fault> {
        let Pending { path, relative, is_link, .. } = pending;
        // The target of a symlink has other folders above it, and may be in another repository.
        let ignores = match *is_link || relative.is_empty() {
            true => rules_above(root.tree, path, self.limits.max_skill_md_bytes)?,
            false => pending.ignores.clone(),
        };
        let has = |test: fn(&str) -> bool| {
            folder.entries().iter().filter_map(|entry| entry.name.to_str()).any(test)
        };
        let place = Place { path, path_in_set: relative, label, ignores: ignores.as_ref(), ..root };
        if has(is_main) {
            return Ok(Found::Skill(self.read_open(place, folder)));
        } else if !relative.is_empty() && is_generated(folder) {
            return Ok(Found::Nothing);
        }
        let mut rules = rules_in(folder, path, ignores.as_ref());
        if let Some(rules) = &mut rules {
            self.gitignore_in(folder)?.map(|bytes| rules.push("", &bytes)).transpose()?;
        }
        Ok(Found::Category {
            children: self.children(root.tree, folder, pending, rules.as_ref()),
            misnamed: has(is_misnamed_main).then(|| self.read_open(place, folder)),
        })
    }

    fn children(
        &self,
        tree: &dyn Tree,
        folder: &dyn Folder,
        pending: &Pending,
        rules: Option<&Ignores>,
    ) -> Vec<Pending> {
        // Visit symlinks that Git checked out as text, or their skills would silently be missing.
        let is_link_as_text = |name: &OsStr| {
            !name.as_encoded_bytes().contains(&b'.')
                && text_up_to(folder, name, MAX_STUB_BYTES as u64).is_some_and(|text| {
                    text.contains('/') && leads_to_folder(tree, &pending.path.join(name), &text)
                })
        };
        let candidates = folder.entries().iter().filter(|entry| {
            matches!(entry.kind, Kind::Folder | Kind::Link) || is_link_as_text(&entry.name)
        });
        let children = candidates.map(|entry| Pending {
            path: pending.path.join(&entry.name),
            relative: join(&pending.relative, &entry.name.to_string_lossy()),
            is_link: entry.kind == Kind::Link,
            ignores: rules.and_then(|rules| rules_for_child(rules, &entry.name.to_string_lossy())),
        });
        let is_skipped = |path: &str| {
            self.filter.always_skips(path).is_some()
                || (is_litter(file_name(path))
                    && matches!(self.filter.apply_include(path, Reason::Litter), Verdict::Skip))
        };
        children.filter(|child| !is_skipped(&child.relative)).collect()
    }
}

fn over_limit(limits: &Limits, depth: u64, folders: u64) -> Option<Fault> {
    let Limits { max_depth, max_search_folders, .. } = *limits;
    if depth > max_depth {
        return Some(Fault::limit("the search goes too deep", "max_depth", max_depth));
    }
    let what = "there are too many folders to search";
    (folders > max_search_folders)
        .then(|| Fault::limit(what, "max_search_folders", max_search_folders))
}

/// False if an earlier symlink had the same target, or if the target contains `root` and would
/// widen the search. A dangling symlink is followed, so that it is reported.
fn is_worth_following(root: Place<'_>, link: &Path, targets: &mut HashSet<Identity>) -> bool {
    let Some(target) = root.tree.real_path(link) else { return true };
    let holds_root = root.tree.real_path(root.path).is_some_and(|root| root.starts_with(&target));
    !holds_root && targets.insert(Identity::Path(target))
}
