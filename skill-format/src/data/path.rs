//! Finding a resource by a path that someone typed.
//!
//! These are `const fn`s, so that `resource!` and a lookup at run time are the same code.

use std::cmp::Ordering;

use super::Resource;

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

/// `path` without its empty and `.` segments, if it could name a resource.
pub fn normalize(path: &str) -> Option<String> {
    let segments = path.split('/').filter(|segment| !matches!(*segment, "" | "."));
    is_valid(path).then(|| segments.collect::<Vec<_>>().join("/"))
}

/// Whether `path` could name a resource.
pub const fn is_valid(path: &str) -> bool {
    let mut rest = skip_filler(path.as_bytes());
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

/// Orders `stored` against the normal form of `typed`, without building that form.
const fn compare(mut stored: &[u8], typed: &[u8]) -> Ordering {
    let mut typed = skip_filler(typed);
    loop {
        let (next, rest) = match typed {
            [b'/', rest @ ..] => match skip_filler(rest) {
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
const fn skip_filler(mut path: &[u8]) -> &[u8] {
    loop {
        match path {
            [b'/', rest @ ..] | [b'.', b'/', rest @ ..] => path = rest,
            [b'.'] => return &[],
            _ => return path,
        }
    }
}
