//! Caching a macro call's expansion in the build folder until its inputs change.
//!
//! Cargo does not optimise macros, so reading and checking megabytes of skills takes longer than
//! the rest of a rebuild. Most rebuilds follow an edit to Rust code, and would give the same
//! expansion. Like Git's index, the cache trusts a file whose size, times and inode are unchanged.

use std::fs::{self, Metadata};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use embed_skill_format::data::fingerprint;

use crate::hash;
use crate::rustc::{Build, write_input};

/// The coarsest timestamp resolution of a file system. Two writes within one tick get equal times.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// What a call expands to.
#[derive(Debug, PartialEq)]
pub(crate) struct Expansion {
    /// The source text of the items and of the value.
    pub(crate) code: String,
    pub(crate) warnings: Vec<String>,
}

/// The cache file for one macro call.
///
/// Its fields are NUL-terminated: a hash of the expansion and the inputs' state, the code, the
/// warnings, an empty field, and the paths of the inputs.
pub(crate) struct Memo<'a> {
    build: &'a Build,
    file: PathBuf,
}

impl<'a> Memo<'a> {
    /// `call` uniquely identifies this macro call in its crate.
    pub(crate) fn new(build: &'a Build, call: impl Hash) -> Self {
        let name = format!("embed-skill-{}.memo", hash::name_for((&build.unit, call)));
        Self { build, file: build.folder.join(name) }
    }

    /// The expansion that was saved, if it is intact and none of its inputs has changed.
    pub(crate) fn load(&self) -> Option<Expansion> {
        let text = fs::read_to_string(&self.file).ok()?;
        let mut fields = text.split_terminator('\0');
        let (saved_state, code) = (fields.next()?, fields.next()?.to_owned());
        let warnings = fields.by_ref().take_while(|field| !field.is_empty()).map(str::to_owned);
        let expansion = Expansion { code, warnings: warnings.collect() };
        (state_of(&expansion, &mut fields.map(Path::new)) == saved_state).then_some(expansion)
    }

    /// Saves `expansion`. It was generated from `sources`, which were read from `start` onwards,
    /// and its code includes the files `outputs`.
    ///
    /// A failure is not reported, because it only makes the next build slower.
    pub(crate) fn save(
        &self,
        expansion: &Expansion,
        sources: &[PathBuf],
        outputs: &[PathBuf],
        start: SystemTime,
    ) -> Option<()> {
        // The libraries are inputs too: upgrading or editing this crate rebuilds them.
        let inputs = [sources, outputs, &self.build.libraries].concat();
        let state = state_of(expansion, &mut inputs.iter().map(PathBuf::as_path));
        let is_recent = |path: &PathBuf| {
            path.metadata().is_ok_and(|found| changed_at(&found) + CLOCK_TICK > start)
        };
        if sources.iter().any(is_recent) {
            return None;
        }
        let mut fields = vec![state.as_str(), &expansion.code];
        fields.extend(expansion.warnings.iter().map(String::as_str));
        fields.push("");
        for path in &inputs {
            fields.push(path.to_str()?);
        }
        write_input(self.build, &self.file, &[fields.join("\0").as_bytes(), b"\0"]).ok()
    }
}

/// A hash that changes whenever `expansion` does, or the file or folder at one of `paths`.
fn state_of(expansion: &Expansion, paths: &mut dyn Iterator<Item = &Path>) -> String {
    let texts = std::iter::once(&expansion.code).chain(&expansion.warnings);
    let mut state = texts.fold(0, |state, text| fingerprint::add(state, text.as_bytes()));
    for path in paths {
        state = match path.metadata() {
            Ok(found) => add_state(state, path, &found),
            Err(_) => fingerprint::add(state, b"absent"),
        };
    }
    format!("{state:x}")
}

#[cfg(unix)]
fn add_state(state: u128, _: &Path, found: &Metadata) -> u128 {
    use std::os::unix::fs::MetadataExt;
    let numbers = [
        found.dev(),
        found.ino(),
        found.size(),
        found.mode().into(),
        found.mtime() as u64,
        found.ctime() as u64,
        found.ctime_nsec() as u64,
    ];
    fingerprint::add(state, numbers.map(u64::to_le_bytes).as_flattened())
}

/// Uses ctime, which unlike mtime cannot be set back.
#[cfg(unix)]
fn changed_at(found: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    SystemTime::UNIX_EPOCH + Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32)
}

/// Outside Unix, a copy can keep all of a file's timestamps, so the contents are hashed instead.
#[cfg(not(unix))]
fn add_state(state: u128, path: &Path, _: &Metadata) -> u128 {
    let Ok(entries) = fs::read_dir(path) else {
        return fingerprint::add(state, &fs::read(path).unwrap_or_default());
    };
    entries.flatten().fold(state, |state, entry| {
        fingerprint::add(
            state,
            format!("{:?}{:?}", entry.file_name(), entry.file_type()).as_bytes(),
        )
    })
}

#[cfg(not(unix))]
fn changed_at(found: &Metadata) -> SystemTime {
    found.modified().unwrap_or_else(|_| SystemTime::now())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expansion_is_kept_until_an_input_changes_and_never_for_a_fresh_one() {
        let root = tempfile::tempdir().unwrap();
        let [skill, file, absent, block, library] =
            ["skill", "skill/a.md", "absent", "block", "library"]
                .map(|name| root.path().join(name));
        fs::create_dir(&skill).unwrap();
        [&file, &block, &library].into_iter().for_each(|path| fs::write(path, "one").unwrap());
        let build = Build::for_tests(root.path(), vec![library.clone()]);
        let memo = Memo::new(&build, "call");
        let expansion =
            Expansion { code: "code".into(), warnings: vec!["a\nb".into(), "c".into()] };
        let sources = [skill.clone(), file.clone(), absent.clone()];
        let save = |start| memo.save(&expansion, &sources, std::slice::from_ref(&block), start);

        assert_eq!((save(SystemTime::now()), memo.load()), (None, None));
        for changed in [&file, &skill.join("new.md"), &absent, &block, &library] {
            save(SystemTime::now() + 2 * CLOCK_TICK).unwrap();
            assert_eq!(memo.load().as_ref(), Some(&expansion));
            assert_eq!(Memo::new(&build, "another call").load(), None);
            // Once the clock has ticked, a change is seen even with the same size and mtime.
            std::thread::sleep(Duration::from_millis(20));
            let time = changed.metadata().and_then(|found| found.modified());
            fs::write(changed, "two").unwrap();
            if let Ok(time) = time {
                fs::File::options().write(true).open(changed).unwrap().set_modified(time).unwrap();
            }
            assert_eq!(memo.load(), None, "{changed:?}");
        }

        save(SystemTime::now() + 2 * CLOCK_TICK).unwrap();
        let saved = fs::read_to_string(&memo.file).unwrap();
        for damaged in [&saved.replace("\0code", "\0cxde"), &saved[..saved.len() - 4]] {
            fs::write(&memo.file, damaged).unwrap();
            assert_eq!(memo.load(), None, "{damaged:?}");
        }
    }
}
