//! Deciding which entries of one skill are ignored by Git.

use std::path::{Path, PathBuf};

use super::folders::{has_any, ignores_everything};
use super::ignore::{GITIGNORE, Ignores};
use super::repository::{ROOT_MARKS, is_download_in_home, rules_for_entries, rules_in};
use super::tree::Folder;
use super::walk::Place;
use crate::Reader;
use crate::data::Code;
use crate::report::fault::{Fault, join};

/// The rules in force during the walk of a skill.
pub(super) struct Ignored<'a> {
    reader: &'a Reader,
    place: Place<'a>,
    /// The rules of each folder from the skill's root down to the current one.
    stack: Vec<Ignores>,
    /// The install receipt, or nothing. It lists files that the skill's author chose to ship.
    pub(super) receipt: &'a str,
    /// The skill's canonical path, if symlinks are followed.
    real_root: Option<PathBuf>,
    /// The folder that a symlink last led into, with the rules for its entries.
    linked: Option<(PathBuf, Option<Ignores>)>,
}

impl<'a> Ignored<'a> {
    /// `main` is the name of SKILL.md in `root`, the open folder at `place`.
    pub(super) fn new(
        reader: &'a Reader,
        place: Place<'a>,
        root: &dyn Folder,
        main: &str,
        receipt: &'a str,
    ) -> Self {
        let applies = |rules: &Ignores| !rules.matches(main, false) && !is_download_in_home(rules);
        let rules = rules_in(root, place.path, place.ignores).filter(applies).unwrap_or_default();
        let real_root = reader.follow_links.then(|| place.tree.real_path(place.path)).flatten();
        Self { reader, place, stack: vec![rules], receipt, real_root, linked: None }
    }

    /// Enters `folder`, which is at `path` in the skill, and reads its `.gitignore`.
    pub(super) fn enter(
        &mut self,
        folder: &dyn Folder,
        path: &str,
        has_environment: bool,
    ) -> Result<(), Fault> {
        // No rule from above reaches into a submodule.
        let inherited = self.stack.last().filter(|_| !has_any(folder, &ROOT_MARKS));
        let mut rules = inherited.cloned().unwrap_or_default();
        let mut read = || match self.reader.gitignore_in(folder)? {
            None => Ok(()),
            Some(bytes) if has_environment && ignores_everything(&bytes) => Ok(()),
            Some(bytes) if bytes.contains(&0) => {
                let message =
                    "this .gitignore is not UTF-8: it looks like UTF-16, which Git cannot read";
                Err(Fault::new(Code::NotUtf8, message, "save it as UTF-8"))
            }
            Some(bytes) => rules.push(path, &bytes),
        };
        read().map_err(|fault| fault.in_file(join(path, GITIGNORE)))?;
        self.stack.push(rules);
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        self.stack.pop();
    }

    /// Whether the entry at `path`, in the current folder, is ignored here or where a link leads.
    pub(super) fn matches(&mut self, path: &str, is_folder: bool) -> bool {
        let is_ignored = self.stack.last().is_some_and(|rules| rules.matches(path, is_folder))
            || self.matches_target(path, is_folder) == Some(true);
        let in_receipt = || ["\"", path, if is_folder { "/" } else { "\"" }].concat();
        is_ignored && !self.place.tree.is_packed() && !self.receipt.contains(&in_receipt())
    }

    fn matches_target(&mut self, path: &str, is_folder: bool) -> Option<bool> {
        let Place { tree, path: root, .. } = self.place;
        let real_root = self.real_root.as_ref()?;
        let real = tree.real_path(&root.join(path)).filter(|real| !real.starts_with(real_root))?;
        let parent: &Path = real.parent()?;
        if self.linked.as_ref().is_none_or(|(folder, _)| folder != parent) {
            let rules = rules_for_entries(tree, parent, self.reader.limits.max_skill_md_bytes);
            self.linked = Some((parent.to_owned(), rules.ok().flatten()));
        }
        let rules = self.linked.as_ref()?.1.as_ref()?;
        Some(rules.matches(&real.file_name()?.to_string_lossy(), is_folder))
    }
}
