//! "Did you mean…?"

/// Edit distance is quadratic, and nobody mistypes their way to a name this long.
const MAX_TYPED_BYTES: usize = 256;

/// The three candidates nearest to `typed`, best first. Far ones are not offered.
///
/// A path is also near one with the same file name in another folder.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    if typed.len() > MAX_TYPED_BYTES {
        return Vec::new();
    }
    let typed = typed.to_lowercase();
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter_map(|candidate| Some((distance(&typed, &candidate.to_lowercase())?, candidate)))
        .collect();
    near.sort_unstable();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

fn distance(typed: &str, candidate: &str) -> Option<usize> {
    let (typed_folder, typed_name) = typed.rsplit_once('/').unwrap_or(("", typed));
    let (folder, name) = candidate.rsplit_once('/').unwrap_or(("", candidate));
    let edits = if stem(typed_name) == stem(name) {
        usize::from(typed_name != name)
    } else {
        let allowed = typed_name.len().div_ceil(3);
        if typed_name.len().abs_diff(name.len()) > allowed {
            return None;
        }
        Some(strsim::osa_distance(typed_name, name)).filter(|&edits| edits <= allowed)?
    };
    Some(2 * edits + usize::from(typed_folder != folder))
}

fn stem(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn offers_typos_other_folders_and_other_extensions_but_nothing_far() {
        let files = ["SKILL.md", "references/api.md", "scripts/run.py"];
        assert_eq!(nearest("references/apj.md", files), ["references/api.md"]);
        assert_eq!(nearest("api.md", files), ["references/api.md"]);
        assert_eq!(nearest("scripts/run", files), ["scripts/run.py"]);
        assert_eq!(nearest("skill.md", files), ["SKILL.md"]);
        assert!(nearest("budget.xlsx", files).is_empty());
    }
}
