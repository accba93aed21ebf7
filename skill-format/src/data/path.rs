//! Finding a resource by a path that someone typed.
//!
//! The lookup is made of `const fn`s, so that `resource!` and run-time lookups share the same code.

use std::cmp::Ordering;
use std::path::Path;

use super::Resource;

/// Placeholders for the skill's folder, which authors write and agents expand.
pub const FOLDER_PLACEHOLDERS: [&str; 5] =
    ["{baseDir}", "${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "${SKILL_DIR}", "$SKILL_DIR"];

/// Why a lookup found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// The path could name a resource, but does not.
    Absent,
    /// The path is empty or absolute, starts with `~`, or has a `..` segment.
    Invalid,
}

/// The position of `path` in `resources`, which are sorted by path.
pub const fn find(resources: &[Resource], path: &str) -> Result<usize, Miss> {
    let (mut low, mut high) = (0, resources.len());
    if !is_valid(path) {
        return Err(Miss::Invalid);
    }
    while low < high {
        let middle = low.midpoint(high);
        match compare(resources[middle].path().as_bytes(), path.as_bytes()) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            Ordering::Equal => return Ok(middle),
        }
    }
    Err(Miss::Absent)
}

/// A relative path of this platform, written as resource paths are: with `/` between its names.
#[inline]
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The rest of `path`, if it starts with a folder placeholder such as `{baseDir}/`.
#[inline]
pub fn after_placeholder(path: &str) -> Option<&str> {
    FOLDER_PLACEHOLDERS
        .iter()
        .find_map(|placeholder| path.strip_prefix(placeholder)?.strip_prefix('/'))
}

/// Resolves `relative` against `folder`, giving a path relative to the skill's folder. Any `..`
/// segments that leave the skill are kept at the front.
///
/// Agents keep skills in a folder called `skills`, so `../../skills/a` becomes `../a`.
#[inline]
pub fn resolve(folder: &str, relative: &str) -> String {
    let mut names = Vec::new();
    for name in folder.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => drop(names.pop()),
            "skills" if names == ["..", ".."] => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
}

/// The folder that holds `path`. It is empty at the top of the skill.
#[inline]
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last segment of `path`.
#[inline]
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Whether the normalised `path` is one of `resources`, or a folder that contains one.
#[inline]
pub fn holds(resources: &[Resource], path: &str) -> bool {
    let folder = [path, "/"].concat();
    let next = resources.partition_point(|resource| resource.path() < folder.as_str());
    path.is_empty()
        || resources.get(next).is_some_and(|resource| resource.path().starts_with(&folder))
        || find(resources, path).is_ok()
}

/// Whether `path` could name a resource.
pub const fn is_valid(path: &str) -> bool {
    let mut rest = skip_empty_and_dot_segments(path.as_bytes());
    if matches!(path.as_bytes(), [b'/', ..]) || matches!(rest, [] | [b'~', ..]) {
        return false;
    }
    let mut starts_segment = true;
    while let [first, tail @ ..] = rest {
        if starts_segment && matches!(rest, [b'.', b'.'] | [b'.', b'.', b'/', ..]) {
            return false;
        }
        starts_segment = *first == b'/';
        rest = tail;
    }
    true
}

/// Compares `stored` with the normalised form of `typed`, without allocating.
const fn compare(mut stored: &[u8], typed: &[u8]) -> Ordering {
    let mut typed = skip_empty_and_dot_segments(typed);
    loop {
        let (next, rest) = match typed {
            [b'/', rest @ ..] => match skip_empty_and_dot_segments(rest) {
                [] => break,
                rest => (b'/', rest),
            },
            [next, rest @ ..] => (*next, rest),
            [] => break,
        };
        match stored {
            [first, tail @ ..] if *first == next => (stored, typed) = (tail, rest),
            [first, ..] if *first > next => return Ordering::Greater,
            _ => return Ordering::Less,
        }
    }
    if stored.is_empty() { Ordering::Equal } else { Ordering::Greater }
}

/// Drops the empty and `.` segments at the start.
const fn skip_empty_and_dot_segments(mut path: &[u8]) -> &[u8] {
    loop {
        match path {
            [b'/', rest @ ..] | [b'.', b'/', rest @ ..] => path = rest,
            [b'.'] => return &[],
            _ => return path,
        }
    }
}

/// Whether `name` is a valid Windows file name. There `aux.md` is a device, and `a.` means `a`.
#[inline]
pub fn is_windows_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | [b'C', b'O', b'M', b'1'..=b'9']
            | [b'L', b'P', b'T', b'1'..=b'9']
    );
    let is_forbidden =
        |byte| matches!(byte, ..b' ' | b'<' | b'>' | b':' | b'"' | b'\\' | b'|' | b'?' | b'*');
    !is_device && !name.bytes().any(is_forbidden) && !matches!(name.as_bytes(), [.., b'.' | b' '])
}
