//! "Did you mean…?" suggestions for mistyped names and paths.

use crate::data::{Resource, floor_char_boundary};

/// Longer input gets no suggestions: edit distance is quadratic, and nobody types such a name.
const MAX_TYPED_BYTES: usize = 256;

/// The steps of work that one [`Suggester`] may take: some tens of milliseconds.
const BUDGET: usize = 10_000_000;

/// Up to three candidates nearest to `typed`, best first. Distant ones are not offered.
///
/// A path also counts as near if it has the same file name in another folder.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    Suggester::default().nearest(typed, candidates)
}

/// Runs [`nearest`] many times on one work budget. Once the budget is spent, it suggests nothing.
#[derive(Debug, Default)]
pub struct Suggester {
    spent: usize,
}

impl Suggester {
    /// See [`nearest`].
    pub fn nearest<'a>(
        &mut self,
        typed: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Vec<&'a str> {
        if typed.len() > MAX_TYPED_BYTES {
            return Vec::new();
        }
        let typed = typed.to_lowercase();
        let mut near = Vec::new();
        for candidate in candidates {
            if self.spent > BUDGET {
                break;
            }
            self.spent += 4 * (typed.len() + candidate.len());
            near.extend(
                self.distance(&typed, &candidate.to_lowercase())
                    .map(|distance| (distance, candidate)),
            );
        }
        crate::sort_by(&mut near, &Ord::cmp);
        near.into_iter().take(3).map(|(_, name)| name).collect()
    }

    /// A "did you mean…?" hint for a path that is not in `resources`.
    #[inline]
    pub fn help(&mut self, typed: &str, resources: &[Resource]) -> Option<String> {
        let near = *self.nearest(typed, resources.iter().map(Resource::path)).first()?;
        let cause = if differs_in_composition(typed, near) { COMPOSITION_NOTE } else { "" };
        Some(format!("did you mean `{near}`?{cause}"))
    }

    #[inline]
    fn distance(&mut self, typed: &str, candidate: &str) -> Option<usize> {
        if differs_in_composition(typed, candidate) {
            return Some(0);
        }
        let (typed_folder, typed_name) = typed.rsplit_once('/').unwrap_or(("", typed));
        let (folder, name) = candidate.rsplit_once('/').unwrap_or(("", candidate));
        let edits = if stem(typed_name) == stem(name) {
            usize::from(typed_name != name)
        } else {
            let allowed = typed_name.len().div_ceil(3);
            if typed_name.len().abs_diff(name.len()) > allowed {
                return None;
            }
            let (ours, theirs) = strip_common_prefix(typed_name, name);
            self.spent += ours.len() * theirs.len();
            Some(strsim::osa_distance(ours, theirs)).filter(|&edits| edits <= allowed)?
        };
        Some(2 * edits + usize::from(typed_folder != folder))
    }
}

/// The note to append when a suggestion [`differs_in_composition`] from what was typed.
pub const COMPOSITION_NOTE: &str =
    " One spelling is decomposed (Unicode NFD): its accents are characters of their own";

/// Whether one string looks like the decomposed form (Unicode NFD) of the other, as file names are
/// on old macOS disks. This is a heuristic: matching the exact marks would need Unicode's tables.
#[inline]
pub fn differs_in_composition(a: &str, b: &str) -> bool {
    let is_decomposed_form = |decomposed: &str, composed: &str| {
        let (mut letters, mut others) = (decomposed.chars().peekable(), composed.chars());
        while let Some(letter) = letters.next() {
            let has_marks = std::iter::from_fn(|| letters.next_if(is_combining_mark)).count() > 0;
            let is_match =
                |other: char| if has_marks { !other.is_ascii() } else { other == letter };
            if !others.next().is_some_and(is_match) {
                return false;
            }
        }
        others.next().is_none()
    };
    !a.is_ascii() && a != b && (is_decomposed_form(a, b) || is_decomposed_form(b, a))
}

/// Whether `c` is an accent, a voicing mark of kana, or a vowel or final of Hangul.
fn is_combining_mark(c: &char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}' | '\u{1160}'..='\u{11ff}')
}

/// Strips the common prefix, which adds no edits and is often long for files in one folder.
#[inline]
fn strip_common_prefix<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let shared =
        floor_char_boundary(a, a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    (&a[shared..], &b[shared..])
}

#[inline]
fn stem(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::{BUDGET, Suggester, nearest};

    #[test]
    fn offers_typos_other_folders_and_other_extensions_but_nothing_far() {
        let files = ["SKILL.md", "references/api.md", "scripts/run.py"];
        assert_eq!(nearest("references/apj.md", files), ["references/api.md"]);
        assert_eq!(nearest("api.md", files), ["references/api.md"]);
        assert_eq!(nearest("scripts/run", files), ["scripts/run.py"]);
        assert_eq!(nearest("skill.md", files), ["SKILL.md"]);
        assert!(nearest("budget.xlsx", files).is_empty());
    }

    #[test]
    fn the_work_for_many_long_names_is_bounded() {
        let files = Vec::from_iter((0..9000).map(|n| format!("{n:04}{}", "x".repeat(200))));
        let mut suggester = Suggester::default();
        let mut suggest = || suggester.nearest(&"x".repeat(204), files.iter().map(String::as_str));
        assert_eq!(suggest().len(), 3);
        assert!((0..100).all(|_| suggest().is_empty()));
        assert!(suggester.spent < BUDGET + BUDGET / 100);
    }
}
