//! Gathering a skill's files from memory, under the rules for a folder.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::filter::{CACHE_TAG, Reason, Verdict, default_skip, file_name};
use super::gathered::{Gathered, Tally, main_file};
use super::secrets::holds_secret;
use crate::Reader;
use crate::Reading;
use crate::data::{Code, Resource, SKILL_MD, path};
use crate::frontmatter::name::FolderName;
use crate::report::fault::Fault;

/// A file that is already in memory.
#[derive(Clone, Debug)]
pub struct File<'a> {
    /// The path from the skill's folder, with `/`.
    pub path: String,
    /// The contents.
    pub bytes: Cow<'a, [u8]>,
    /// Whether its executable bit is set.
    pub is_executable: bool,
}

/// Where files in memory came from.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    /// The value of `skill_source`, and the start of each diagnostic's path.
    pub label: &'a str,
    /// The name of the folder that held them, if any.
    pub folder: Option<&'a str>,
}

impl Reader {
    /// Reads a skill whose files are in memory.
    pub fn read_files(&self, files: Vec<File<'_>>, origin: Origin<'_>) -> Reading {
        let folder = origin.folder.map_or(FolderName::Unknown, FolderName::Given);
        let directory = Path::new(origin.folder.unwrap_or_default());
        self.check(
            gather(self, files).unwrap_or_else(Gathered::refused),
            folder,
            directory,
            origin.label,
        )
    }
}

/// The files and folders among `resources` that are there only because `include` took them back.
pub fn taken_back(resources: &[Resource]) -> BTreeSet<&str> {
    let mut taken = BTreeSet::new();
    for resource in resources {
        let path = resource.path();
        let mut prefixes =
            path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]).peekable();
        while let Some(prefix) = prefixes.next() {
            let is_cache = prefixes.peek().is_some_and(|next| file_name(next) == CACHE_TAG);
            if is_cache || default_skip(file_name(prefix)).is_some() {
                taken.insert(prefix);
            }
        }
        if resource.text().is_some_and(|text| holds_secret(path, text)) {
            taken.insert(path);
        }
    }
    taken
}

fn gather(reader: &Reader, files: Vec<File<'_>>) -> Result<Gathered, Fault> {
    let mut tree = BTreeMap::new();
    for file in files {
        let given = file.path.clone();
        let is_nameable = |path: &String| !path.contains('\0');
        // A leading `~` is the filter's to judge, as it is on disk.
        let path = match given.strip_prefix('~') {
            Some(rest) => {
                path::normalize(&format!("-{rest}")).map(|path| format!("~{}", &path[1..]))
            }
            None => path::normalize(&given),
        };
        let path = path
            .filter(is_nameable)
            .ok_or_else(|| invalid(&given, "is not a path inside the skill"))?;
        if tree.insert(path, file).is_some() {
            return Err(invalid(&given, "is given twice"));
        }
    }
    let paths: BTreeSet<String> = tree.keys().cloned().collect();
    let main = main_file(paths.iter().map(String::as_str).filter(|path| !path.contains('/')))?;

    let mut gathered = Gathered::new(main);
    let mut tally = Tally::new(&reader.limits);
    let mut folders = BTreeMap::new();
    'files: for (path, file) in tree {
        let mut outer = None;
        for folder in path.match_indices('/').map(|(end, _)| &path[..end]) {
            if !folders.contains_key(folder) {
                if paths.contains(folder) {
                    return Err(invalid(folder, "is both a file and a folder"));
                }
                let is_cache = paths.contains(&format!("{folder}/{CACHE_TAG}"));
                let verdict = match reader.judge(folder, outer) {
                    Verdict::Keep if is_cache => reader.reconsider(folder, Reason::Litter),
                    verdict => verdict,
                };
                match verdict {
                    Verdict::Skip(reason) => {
                        gathered.leave_out(folder.to_owned(), reason, &mut tally)?
                    }
                    Verdict::Keep | Verdict::Search(_) => tally.folder(folder)?,
                }
                folders.insert(folder.to_owned(), verdict);
            }
            outer = match folders[folder] {
                Verdict::Keep => None,
                Verdict::Search(reason) => Some(reason),
                Verdict::Skip(_) => continue 'files,
            };
        }
        let (verdict, path) = if path == main {
            (Verdict::Keep, SKILL_MD.to_owned())
        } else {
            (reader.judge(&path, outer), path)
        };
        if let Verdict::Skip(reason) | Verdict::Search(reason) = verdict {
            gathered.leave_out(path, reason, &mut tally)?;
        } else {
            tally.file(&path, file.bytes.len() as u64)?;
            gathered.add(reader, path, file.bytes.into_owned(), file.is_executable);
        }
    }
    gathered.is_complete = true;
    Ok(gathered)
}

fn invalid(path: &str, why: &str) -> Fault {
    let help = "give each file its own relative path, such as `references/api.md`";
    Fault::new(Code::InvalidPath, format!("`{path}` {why}"), help)
}
