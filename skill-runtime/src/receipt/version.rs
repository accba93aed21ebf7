//! Ordering programs' versions.

use std::cmp::Ordering;

/// Compares two versions by the precedence of semantic versioning. A leading `v`, leading zeros,
/// any count of numbers from two up, and words after the version are accepted too.
///
/// Returns `None` if either is something else, such as a commit's hash.
pub(super) fn compare(a: &str, b: &str) -> Option<Ordering> {
    Some(sort_key(a)?.cmp(&sort_key(b)?))
}

/// The numbers, whether this is a release, and the identifiers of a pre-release. A numeric
/// identifier is `Ok`, which sorts before `Err`.
type SortKey<'a> = (Vec<u64>, bool, Vec<Result<u64, &'a str>>);

fn sort_key(version: &str) -> Option<SortKey<'_>> {
    let version = version.trim_start_matches('v').split(['+', ' ']).next()?;
    let (release, pre_release) = version.split_once('-').unwrap_or((version, ""));
    let mut numbers = Vec::new();
    for number in release.split('.') {
        numbers.push(number.parse().ok()?);
    }
    let is_dotted = numbers.len() > 1;
    while numbers.last() == Some(&0) {
        numbers.pop();
    }
    let identifiers = pre_release.split('.').map(|part| part.parse().or(Err(part)));
    is_dotted.then(|| (numbers, pre_release.is_empty(), identifiers.collect()))
}

#[test]
fn versions_are_ordered_and_hashes_are_not() {
    let ascending = "0.0.0 0.9.0 0.10.0-alpha 0.10.0-alpha.2 0.10.0-alpha.10 0.10.0-alpha.a \
                     0.10.0-beta 0.10 v0.10.1 1.2.3.4 2027.01.04 2027.1.10";
    for pair in Vec::from_iter(ascending.split(' ')).windows(2) {
        assert_eq!(compare(pair[0], pair[1]), Some(Ordering::Less), "{pair:?}");
    }
    assert_eq!(compare("1.2.0+a", "v1.2 (9f3c 2027-01-04)"), Some(Ordering::Equal));
    for other in ["", "dev", "9f3c1aa", "1234567", "nightly-2027-01-04", "1.x"] {
        assert_eq!(compare("1.0.0", other), None, "{other}");
    }
}
