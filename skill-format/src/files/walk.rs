//! Gathering a skill's files from disk.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use super::filter::{CACHE_TAG, Reason, Verdict};
use super::folder::{self, Entry, Folder, Identity, Kind, Stat};
use super::gathered::{Gathered, Tally, main_file};
use super::secrets::{holds_secret, is_secret_name, may_hold_secret};
use crate::Purpose;
use crate::Reader;
use crate::data::{Code, SKILL_MD};
use crate::report::fault::{Fault, join};

/// A skill up to this size is read as it is found. A larger one is first measured in full, so that
/// one past a limit is refused before it fills the memory.
const UNMEASURED_BYTES: u64 = 16 << 20;

/// Where a skill is.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) path: &'a Path,
    /// From the root of the search that found it, if one did.
    pub(crate) within_set: &'a str,
}

/// Reads the skill in `root`, the open folder at `place`.
pub(crate) fn gather(reader: &Reader, place: Place<'_>, root: &Folder) -> Gathered {
    let names = root.entries.iter().filter_map(|entry| entry.name.to_str());
    let main = match main_file(names) {
        Ok(main) => main,
        Err(fault) => return Gathered::refused(fault),
    };
    let mut walk = Walk::new(reader, place, root, main, false);
    let outcome = walk.run();
    walk.gathered.faults.extend(outcome.err());
    walk.gathered
}

struct Walk<'a> {
    reader: &'a Reader,
    place: Place<'a>,
    root: &'a Folder,
    /// How SKILL.md is spelt on disk.
    main: &'a str,
    /// Only sizes are taken.
    is_measuring: bool,
    is_measured: bool,
    /// The folders that lead here, kept when links are followed.
    ancestors: Vec<Identity>,
    tally: Tally<'a>,
    gathered: Gathered,
}

impl<'a> Walk<'a> {
    fn new(
        reader: &'a Reader,
        place: Place<'a>,
        root: &'a Folder,
        main: &'a str,
        is_measuring: bool,
    ) -> Self {
        Self {
            reader,
            place,
            root,
            main,
            is_measuring,
            is_measured: is_measuring,
            ancestors: Vec::new(),
            tally: Tally::new(&reader.limits),
            gathered: Gathered::new(main),
        }
    }

    /// An `Err` ends the walk. Faults of single files are collected instead.
    fn run(&mut self) -> Result<(), Fault> {
        let name = OsStr::new(self.main);
        let follow = self.reader.follow_links;
        let entry = self.root.entries.iter().find(|entry| entry.name == name);
        let kind = match entry.map(|entry| entry.kind) {
            Some(Kind::Link) if follow => self.root.stat(name, true).ok().map(|stat| stat.kind),
            kind => kind,
        };
        let fault = match kind {
            Some(Kind::File) => None,
            Some(Kind::Link) => {
                let help = "put a copy in its place, or set `follow_links`";
                Some(Fault::new(Code::LinkedSkillMd, "SKILL.md is a link", help))
            }
            _ => Some(Fault::new(
                Code::MissingSkillMd,
                "SKILL.md is not a regular file",
                "make it one",
            )),
        };
        if let Some(fault) = fault {
            return Err(fault.in_file(self.main));
        }
        self.file(self.root, name, SKILL_MD.to_owned(), follow)?;
        self.folder(self.root, "", None)?;
        self.gathered.is_complete = true;
        Ok(())
    }

    fn folder(&mut self, folder: &Folder, path: &str, outer: Option<Reason>) -> Result<(), Fault> {
        if self.reader.follow_links {
            let identity =
                folder.identity().map_err(|cause| Fault::unreadable(cause).in_file(path))?;
            if self.ancestors.contains(&identity) {
                let message = "a link leads back into a folder that holds it, without end";
                let help = "remove the link, or name it in `exclude`";
                return Err(Fault::new(Code::LimitExceeded, message, help).in_file(path));
            }
            self.ancestors.push(identity);
        }
        for entry in &folder.entries {
            if !path.is_empty() || entry.name != self.main {
                self.entry(folder, entry, join(path, &entry.name.to_string_lossy()), outer)?;
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    fn entry(
        &mut self,
        parent: &Folder,
        entry: &Entry,
        path: String,
        outer: Option<Reason>,
    ) -> Result<(), Fault> {
        let follow = entry.kind == Kind::Link;
        let verdict = if self.reader.exclude.matches_under(self.place.within_set, &path) {
            Verdict::Skip(Reason::Excluded)
        } else {
            self.reader.judge(&path, outer)
        };
        let kind = match verdict {
            Verdict::Skip(reason) => Err(reason),
            _ if entry.name.to_str().is_none() => Err(Reason::Unnameable),
            _ if follow => self.follow(parent, entry, &path),
            _ => Ok(entry.kind),
        };
        let reason = match (kind, verdict) {
            (Ok(Kind::File), Verdict::Keep) => return self.file(parent, &entry.name, path, follow),
            (Ok(Kind::Folder), _) => {
                self.tally.folder(&path)?;
                let child = parent.child(&entry.name, follow);
                let Some(child) = self.or_report(child, &path) else { return Ok(()) };
                let verdict = match verdict {
                    Verdict::Keep if is_cache(&child) => {
                        self.reader.reconsider(&path, Reason::Litter)
                    }
                    verdict => verdict,
                };
                match verdict {
                    Verdict::Keep => return self.folder(&child, &path, None),
                    Verdict::Search(reason) => return self.folder(&child, &path, Some(reason)),
                    Verdict::Skip(reason) => reason,
                }
            }
            (Err(reason), _) | (_, Verdict::Search(reason)) => reason,
            (Ok(_), _) => Reason::Special,
        };
        self.gathered.leave_out(path, reason, &mut self.tally)
    }

    /// What a link leads to, if it may be followed.
    fn follow(&self, parent: &Folder, link: &Entry, path: &str) -> Result<Kind, Reason> {
        if !self.reader.follow_links {
            return Err(Reason::Link);
        }
        let stat = parent.stat(&link.name, true).map_err(|_| Reason::DanglingLink)?;
        let target = self.place.path.join(path).canonicalize().map_err(|_| Reason::DanglingLink)?;
        if self.is_secret_target(&target, stat) && !self.reader.include.names(path) {
            return Err(Reason::Secret);
        }
        Ok(stat.kind)
    }

    /// A harmless name must not bring in a secret, or anything from a folder of secrets.
    fn is_secret_target(&self, target: &Path, stat: Stat) -> bool {
        let root = self.place.path.canonicalize().unwrap_or_default();
        let shared = root.iter().zip(target).take_while(|(ours, theirs)| ours == theirs).count();
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let may_be_key = stat.kind == Kind::File && may_hold_secret(&name, stat.size);
        target.iter().skip(shared).filter_map(OsStr::to_str).any(is_secret_name)
            || (may_be_key
                && std::fs::read_to_string(target).is_ok_and(|text| holds_secret(&name, &text)))
    }

    fn file(
        &mut self,
        parent: &Folder,
        name: &OsStr,
        path: String,
        follow: bool,
    ) -> Result<(), Fault> {
        let is_needed = |size| {
            self.reader.purpose != Purpose::Check
                || path == SKILL_MD
                || may_hold_secret(&path, size)
        };
        if self.is_measuring || !is_needed(0) {
            let Some(stat) = self.or_report(parent.stat(name, follow), &path) else {
                return Ok(());
            };
            // A check has to find the files that a load could not open.
            if self.is_measuring || stat.is_readable_by_all() {
                self.tally.file(&path, stat.size)?;
                self.gathered.add(self.reader, path, Vec::new(), false);
                return Ok(());
            }
        }
        let opened = parent.open_file(name, follow);
        let size = opened.as_ref().map_or(0, |(_, stat)| stat.size);
        let wanted = if is_needed(size) { size } else { 0 };
        let Some((file, stat)) = self.or_report(opened, &path) else { return Ok(()) };
        self.tally.file(&path, size)?;
        if !self.is_measured && self.tally.bytes > UNMEASURED_BYTES {
            self.is_measured = true;
            Walk::new(self.reader, self.place, self.root, self.main, true).run()?;
        }
        let bytes = folder::read(file, usize::try_from(wanted).unwrap_or(usize::MAX));
        if let Some(bytes) = self.or_report(bytes, &path) {
            self.gathered.add(self.reader, path, bytes, stat.is_executable());
        }
        Ok(())
    }

    fn or_report<T>(&mut self, result: io::Result<T>, path: &str) -> Option<T> {
        result
            .map_err(|cause| self.gathered.faults.push(Fault::unreadable(cause).in_file(path)))
            .ok()
    }
}

pub(crate) fn is_cache(folder: &Folder) -> bool {
    folder.entries.iter().any(|entry| entry.name == CACHE_TAG)
}
