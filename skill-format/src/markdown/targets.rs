//! Resolving the targets of a page's links against the files of its skill.

use percent_encoding::percent_decode_str;

use super::page::{Page, pages};
use super::{Piece, scan};
use crate::data::{Resource, SKILL_MD, path};

/// The targets of the links that leave a skill, relative to its folder. Each starts with `../`.
pub fn links_out_of(resources: &[Resource]) -> Vec<String> {
    let mut targets = Vec::new();
    for page in pages(resources, 0).iter().filter(|page| may_link_to_file(page)) {
        scan(page.markdown(), &mut |piece| {
            if let Piece::Link { target, .. } = piece {
                targets.extend(missing_target(page, &page.markdown()[target], resources));
            }
        });
    }
    targets.retain(|target| target.starts_with("../"));
    crate::sort_by(&mut targets, &Ord::cmp);
    targets.dedup();
    targets
}

/// False if `page` cannot link to a file. Most pages link only to headings and websites, and this
/// test is much cheaper than a scan.
pub(crate) fn may_link_to_file(page: &Page<'_>) -> bool {
    page.markdown().split(']').skip(1).any(|after| match after.as_bytes() {
        [b'(', b'#', ..] | [b':', b'\n' | b'\r', ..] => false,
        [b'(' | b':', ..] => !after.starts_with("(https://"),
        _ => false,
    })
}

/// The target of `url`, relative to the skill's folder, if it should be in the skill but is not.
pub(crate) fn missing_target(page: &Page<'_>, url: &str, resources: &[Resource]) -> Option<String> {
    let url = unescaped(url.split(['#', '?']).next().unwrap_or(url));
    let url = percent_decode_str(&url).decode_utf8_lossy();
    let (folder, url) = match path::after_placeholder(&url) {
        Some(rest) => ("", rest),
        None => (path::folder_of(page.path), &*url),
    };
    let has_scheme = url.split_once(':').is_some_and(|(scheme, _)| !scheme.contains('/'));
    if has_scheme || url.starts_with("//") || url.starts_with(['{', '$']) {
        return None;
    }
    let is_absolute = url.starts_with(['/', '~']);
    // Pages that were copied from a website link to its other pages.
    let is_website_link = is_absolute || !url.rsplit('/').next()?.trim_matches('.').contains('.');
    if is_website_link && page.path != SKILL_MD {
        return None;
    }
    if is_absolute {
        return Some(url.to_owned());
    }
    // Agents are told the skill's folder, so a path relative to that folder works in any page.
    let target = path::resolve(folder, url);
    (!path::holds(resources, &target) && !path::holds(resources, &path::resolve("", url)))
        .then_some(target)
}

/// A link's target without Markdown's escapes, as in `a\_b.md` and `q&amp;a.md`.
fn unescaped(target: &str) -> String {
    let mut characters = target.chars().peekable();
    let mut plain = String::new();
    while let Some(c) = characters.next() {
        plain
            .push(characters.next_if(|next| c == '\\' && next.is_ascii_punctuation()).unwrap_or(c));
    }
    plain.replace("&amp;", "&")
}
