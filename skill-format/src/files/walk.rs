//! The walk that gathers the files of one skill, from any tree.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use super::filter::{Verdict, skip_by_name};
use super::folders::{
    has_any, holds_cases, is_environment_part, is_generated, shares_with_environment,
};
use super::ignore::Ignores;
use super::ignored::Ignored;
use super::left_out::{LeftOut, Reason};
use super::main_file::{check_case, main_file};
use super::tree::{Entry, Folder, Identity, Kind, Tree, text_up_to};
use crate::Reader;
use crate::data::path::file_name;
use crate::data::{Code, MAX_RECEIPT_BYTES, RECEIPT, Resource, SKILL_MD};
use crate::limits::LimitCounter;
use crate::media;
use crate::report::fault::{Fault, join};
use crate::secrets::{holds_secret, is_secret_name};

/// Files are read as they are found until they total this size. Then the whole skill is measured,
/// so that one that exceeds a limit is rejected before it fills the memory.
const UNMEASURED_BYTES: u64 = 16 << 20;

/// Where a skill is.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) tree: &'a dyn Tree,
    pub(crate) path: &'a Path,
    /// The skill's path relative to the root of the search. Empty if it was not found by a search.
    pub(crate) path_in_set: &'a str,
    /// Whether a search found the skill, rather than a caller naming it.
    pub(crate) is_from_search: bool,
    /// The folder's name in diagnostics.
    pub(crate) label: &'a str,
    /// The rules of the `.gitignore` files above the folder, if any apply.
    pub(crate) ignores: Option<&'a Ignores>,
}

/// The outcome of a walk.
#[derive(Default)]
pub(crate) struct Gathered {
    /// How SKILL.md is spelt in the tree. Among the resources it is always `SKILL.md`.
    pub(crate) main: String,
    /// Sorted by path.
    pub(crate) resources: Vec<Resource>,
    /// Sorted by path.
    pub(crate) left_out: Vec<LeftOut>,
    /// The text of the install receipt, if the folder has one.
    pub(crate) receipt: Option<String>,
    pub(crate) faults: Vec<Fault>,
    /// Whether every file was looked at.
    pub(crate) is_complete: bool,
}

impl Gathered {
    pub(crate) fn refused(fault: Fault) -> Self {
        Self { faults: vec![fault], ..Self::default() }
    }
}

/// Reads the files of the skill in `root`, which is the open folder at `place`.
pub(crate) fn gather(reader: &Reader, place: Place<'_>, root: &dyn Folder) -> Gathered {
    let main = match main_file(root, reader.follow_links) {
        Ok(main) => main,
        Err(fault) => return Gathered::refused(fault),
    };
    let read_receipt = || text_up_to(root, RECEIPT.as_ref(), MAX_RECEIPT_BYTES);
    let receipt = has_any(root, &[RECEIPT]).then(read_receipt).flatten();
    let listed = receipt.as_deref().unwrap_or_default();
    let mut walk = Walk::new(reader, place, root, main, listed, Phase::Reading);
    let outcome = walk.run();
    let mut gathered = walk.gathered;
    gathered.main = main.to_owned();
    gathered.receipt = receipt;
    gathered.is_complete = outcome.is_ok();
    gathered.faults.extend(check_case(main).into_iter().chain(outcome.err()));
    crate::sort_by(&mut gathered.resources, &|a, b| a.path().cmp(b.path()));
    crate::sort_by(&mut gathered.left_out, &|a, b| a.path.cmp(&b.path));
    if gathered.is_complete {
        gathered.faults.extend(gathered.left_out.iter().filter_map(LeftOut::warning));
    }
    gathered
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Files are read as they are found, up to [`UNMEASURED_BYTES`].
    Reading,
    /// File sizes are counted, and no file is added.
    Measuring,
    /// The whole skill is known to be within the limits.
    Measured,
}

struct Walk<'a> {
    reader: &'a Reader,
    place: Place<'a>,
    root: &'a dyn Folder,
    main: &'a str,
    phase: Phase,
    /// The current folder and its ancestors, to detect symlink cycles. Empty unless `follow_links`.
    ancestors: Vec<Identity>,
    ignored: Ignored<'a>,
    counter: LimitCounter<'a>,
    gathered: Gathered,
}

/// An `Err` from these methods ends the walk. The fault of a single file is collected instead.
impl<'a> Walk<'a> {
    fn new(
        reader: &'a Reader,
        place: Place<'a>,
        root: &'a dyn Folder,
        main: &'a str,
        receipt: &'a str,
        phase: Phase,
    ) -> Self {
        let (counter, gathered) = (LimitCounter::new(&reader.limits), Gathered::default());
        let ignored = Ignored::new(reader, place, root, main, receipt);
        Self { reader, place, root, main, phase, ancestors: Vec::new(), ignored, counter, gathered }
    }

    fn run(&mut self) -> Result<(), Fault> {
        let main =
            self.read(self.root, OsStr::new(self.main), SKILL_MD, self.reader.follow_links)?;
        self.gathered.resources.extend(main);
        self.folder(self.root, "", None)
    }

    /// Walks `folder`. If it is left out, and entered only to look for what `include` names,
    /// `parent_reason` is why it is left out.
    fn folder(
        &mut self,
        folder: &dyn Folder,
        path: &str,
        parent_reason: Option<Reason>,
    ) -> Result<(), Fault> {
        if self.reader.follow_links {
            let identity =
                folder.identity().map_err(|cause| Fault::unreadable(cause).in_file(path))?;
            if self.ancestors.contains(&identity) {
                let message = "a link leads back into a folder that holds it, which makes a loop";
                let help = "remove the link, or name it in `exclude`";
                return Err(Fault::new(Code::LimitExceeded, message, help).in_file(path));
            }
            self.ancestors.push(identity);
        }
        let has_environment = shares_with_environment(folder, path);
        self.ignored.enter(folder, path, has_environment)?;
        for entry in folder.entries() {
            if path.is_empty() && entry.name == self.main {
                continue;
            }
            let path = join(path, &entry.name.to_string_lossy());
            let is_part = has_environment && is_environment_part(folder, file_name(&path));
            let inherited = is_part.then_some(Reason::Environment);
            if let Some(reason) = self.entry(folder, entry, &path, parent_reason.or(inherited))? {
                // An entry that gets a warning counts as a file, which bounds the warnings.
                if !matches!(reason, Reason::Excluded | Reason::Litter | Reason::Evals) {
                    self.counter.file(&path, 0)?;
                }
                self.gathered.left_out.push(LeftOut { path, reason });
            }
        }
        self.ignored.leave();
        self.ancestors.pop();
        Ok(())
    }

    /// Adds a file, or walks a folder. The result is why the entry is left out, if it is.
    fn entry(
        &mut self,
        parent: &dyn Folder,
        entry: &Entry,
        path: &str,
        parent_reason: Option<Reason>,
    ) -> Result<Option<Reason>, Fault> {
        let filter = &self.reader.filter;
        if filter.exclude.matches_under(self.place.path_in_set, path) {
            return Ok(Some(Reason::Excluded));
        }
        if let Some(reason) = filter.always_skips(path) {
            return Ok(Some(reason));
        }
        let follow = entry.kind == Kind::Link && self.reader.follow_links;
        let target = if follow { self.link_target(parent, entry, path) } else { None };
        let kind = target.as_ref().map_or(entry.kind, |target| target.kind);
        let mut skip = match skip_by_name(file_name(path)) {
            _ if parent_reason == Some(Reason::Secret)
                || target.as_ref().is_some_and(|target| target.is_secret) =>
            {
                Some(Reason::Secret)
            }
            Some(Reason::Litter) if filter.apply_include(path, Reason::Litter) == Verdict::Skip => {
                return Ok(Some(Reason::Litter));
            }
            by_name => by_name.or(parent_reason).or_else(|| {
                self.ignored.matches(path, kind == Kind::Folder).then_some(Reason::Ignored)
            }),
        };
        // A cache or a Python environment is skipped silently, even if ignored or named `.env`.
        let child = (kind == Kind::Folder).then(|| parent.child(&entry.name, follow));
        if let (Some(Ok(child)), None) = (&child, parent_reason) {
            if holds_cases(&**child, path) && !self.place.tree.is_packed() {
                skip = Some(Reason::Evals);
            } else if is_generated(&**child) && !shares_with_environment(&**child, path) {
                skip = Some(Reason::Litter);
            }
        }
        let parent_reason = match skip.map(|reason| filter.apply_include(path, reason)) {
            None | Some(Verdict::Include) => None,
            Some(Verdict::LookInside) if kind == Kind::Folder => skip,
            Some(Verdict::LookInside | Verdict::Skip) => return Ok(skip),
        };
        match (kind, child) {
            _ if entry.name.to_str().is_none() || path.starts_with('~') => {
                Ok(Some(Reason::Unnameable))
            }
            (_, Some(child)) => {
                self.counter.folder(path)?;
                if let Some(child) = self.or_report(child, path) {
                    self.folder(&*child, path, parent_reason)?;
                }
                Ok(None)
            }
            (Kind::File, _) => {
                let Some(file) = self.read(parent, &entry.name, path, follow)? else {
                    return Ok(None);
                };
                Ok(self.add_unless_secret(file, target.as_ref().map(|target| &*target.name)))
            }
            (Kind::Link, _) => Ok(Some(if follow { Reason::DanglingLink } else { Reason::Link })),
            _ => Ok(Some(Reason::Special)),
        }
    }

    /// `None` if the symlink is dangling.
    fn link_target(&self, parent: &dyn Folder, link: &Entry, path: &str) -> Option<LinkTarget> {
        let Place { tree, path: root, .. } = self.place;
        let kind = parent.stat(&link.name, true).ok()?.kind;
        let (root, target) = (tree.real_path(root)?, tree.real_path(&root.join(path))?);
        let shared = root.iter().zip(&target).take_while(|(ours, theirs)| ours == theirs).count();
        let is_secret = target.iter().skip(shared).filter_map(OsStr::to_str).any(is_secret_name);
        let name = target.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Some(LinkTarget { kind, name, is_secret })
    }

    /// `None` if the file is only measured, or cannot be read.
    fn read(
        &mut self,
        parent: &dyn Folder,
        name: &OsStr,
        path: &str,
        follow: bool,
    ) -> Result<Option<Resource>, Fault> {
        if self.phase == Phase::Measuring {
            let size = parent.stat(name, follow).map_or(0, |stat| stat.size);
            return self.counter.file(path, size).map(|()| None);
        }
        let Some(file) = self.or_report(parent.open_file(name, follow), path) else {
            return Ok(None);
        };
        self.counter.file(path, file.stat.size)?;
        if self.phase == Phase::Reading && self.counter.bytes > UNMEASURED_BYTES {
            self.phase = Phase::Measured;
            Walk::new(
                self.reader,
                self.place,
                self.root,
                self.main,
                self.ignored.receipt,
                Phase::Measuring,
            )
            .run()?;
        }
        let is_executable = file.stat.is_executable();
        let bytes = self.or_report(file.into_bytes(), path);
        Ok(bytes.map(|bytes| media::resource(path.to_owned(), bytes, is_executable)))
    }

    /// Adds `file` unless it holds a secret. For a symlink, `real_name` is the target's name, and
    /// the file is checked under both names.
    fn add_unless_secret(&mut self, file: Resource, real_name: Option<&str>) -> Option<Reason> {
        let is_secret = |name: &str| holds_secret(name, &file);
        if (is_secret(file_name(file.path())) || real_name.is_some_and(is_secret))
            && self.reader.filter.apply_include(file.path(), Reason::Secret) != Verdict::Include
        {
            return Some(Reason::Secret);
        }
        self.gathered.resources.push(file);
        None
    }

    fn or_report<T>(&mut self, result: io::Result<T>, path: &str) -> Option<T> {
        result
            .map_err(|cause| self.gathered.faults.push(Fault::unreadable(cause).in_file(path)))
            .ok()
    }
}

/// The target of a followed symlink.
struct LinkTarget {
    kind: Kind,
    name: String,
    /// Whether the target has a secret's name, or is in such a folder that the skill is not in.
    is_secret: bool,
}
