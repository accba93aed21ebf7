//! Ordering programs' versions.

use std::cmp::Ordering;

/// Compares two versions much as semantic versioning does. It also accepts a leading `v`, leading
/// zeros, any count of numbers, the suffix of `git describe`, and words after the version.
///
/// Returns `None` if either is something else, such as a commit's hash.
pub(super) fn compare(a: &str, b: &str) -> Option<Ordering> {
    Some(sort_key(a)?.cmp(&sort_key(b)?))
}

/// The numbers, whether this is a release, the identifiers of a pre-release, and the count of
/// commits since. An identifier is split before its last digits, so that `rc9` is before `rc10`.
type SortKey<'a> = (Vec<u64>, bool, Vec<(&'a str, Option<u64>)>, u64);

/// A commit's short hash has at least this many characters, and they may all be digits.
const MIN_HASH_LENGTH: usize = 7;

fn sort_key(version: &str) -> Option<SortKey<'_>> {
    let version = version.trim_start_matches('v').split(['+', ' ']).next()?;
    let (version, commits) = split_commits(version.trim_end_matches("-dirty"));
    let (release, pre_release) = version.split_once('-').unwrap_or((version, ""));
    let (mut numbers, mut identifiers) = (Vec::new(), Vec::new());
    for number in release.split('.') {
        numbers.push(number.parse().ok()?);
    }
    let may_be_hash = numbers.len() == 1 && release.len() >= MIN_HASH_LENGTH;
    while numbers.last() == Some(&0) {
        numbers.pop();
    }
    for identifier in pre_release.split('.') {
        let word = identifier.trim_end_matches(|c: char| c.is_ascii_digit());
        identifiers.push((word, identifier[word.len()..].parse().ok()));
    }
    (!may_be_hash).then_some((numbers, pre_release.is_empty(), identifiers, commits))
}

/// Splits `1.2.0-5-g9f3c1aa` into `1.2.0` and 5.
fn split_commits(version: &str) -> (&str, u64) {
    let described = version.rsplit_once("-g").and_then(|(rest, _)| rest.rsplit_once('-'));
    described.and_then(|(tag, commits)| Some((tag, commits.parse().ok()?))).unwrap_or((version, 0))
}

#[test]
fn versions_are_ordered_and_hashes_are_not() {
    let ascending = "0.0.0 0.9.0 0.10.0-alpha 0.10.0-alpha.2 0.10.0-alpha.10 0.10.0-alpha.a \
                     0.10.0-rc9 0.10.0-rc10 0.10.0-rc10-1-gfff 0.10 0.10-9-gbbb \
                     0.10-10-gaaa-dirty v0.10.1 1.2.3.4 41 42 2027.01.04 2027.1.10";
    for pair in Vec::from_iter(ascending.split(' ')).windows(2) {
        assert_eq!(compare(pair[0], pair[1]), Some(Ordering::Less), "{pair:?}");
    }
    assert_eq!(compare("1.2.0+a", "v1.2 (9f3c 2027-01-04)"), Some(Ordering::Equal));
    for other in ["", "dev", "9f3c1aa", "1234567", "nightly-2027-01-04", "1.x"] {
        assert_eq!(compare("1.0.0", other), None, "{other}");
    }
}
