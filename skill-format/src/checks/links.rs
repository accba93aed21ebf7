//! `broken-link` and `outside-link`: Markdown links that lead to no file of the skill.

use percent_encoding::percent_decode_str;

use super::Subject;
use crate::data::{Code, Resource, path};
use crate::files::secrets::mask_tokens;
use crate::markdown::{self, Piece};
use crate::report::fault::Fault;
use crate::suggest::Suggester;

/// A longer list helps nobody.
const MAX_REPORTED_LINKS: usize = 100;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let Subject { source, body, resources, .. } = subject;
    let text = &source.text[body.clone()];
    let (mut faults, mut suggester) = (Vec::new(), Suggester::default());
    markdown::scan(text, &mut |piece| {
        let Piece::Link { span, target } = piece else { return };
        let target = &text[target];
        let fault = match resolve(target, resources) {
            _ if faults.len() == MAX_REPORTED_LINKS => return,
            Target::Fine => return,
            Target::Outside => {
                let help = "copy the file into the skill: nothing outside it is shipped";
                Fault::new(
                    Code::OutsideLink,
                    format!("`{}` is outside the skill", mask_tokens(target)),
                    help,
                )
            }
            Target::Missing(path) => {
                let help =
                    match suggester.nearest(&path, resources.iter().map(Resource::path)).first() {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => "add the file, or remove the link".to_owned(),
                    };
                Fault::new(
                    Code::BrokenLink,
                    format!("the skill has no `{}`", mask_tokens(&path)),
                    help,
                )
            }
        };
        faults.push(fault.at(source.excerpt(body.start + span.start..body.start + span.end)));
    });
    faults
}

enum Target {
    Fine,
    Outside,
    Missing(String),
}

fn resolve(url: &str, resources: &[Resource]) -> Target {
    let url = url.split(['#', '?']).next().unwrap_or(url);
    let has_scheme = url.split_once(':').is_some_and(|(scheme, _)| !scheme.contains('/'));
    // `{baseDir}/a.md` and `$DIR/a.md` are filled in by some agents.
    if has_scheme || url.starts_with("//") || url.starts_with(['{', '$']) {
        return Target::Fine;
    }
    if url.starts_with(['/', '~']) {
        return Target::Outside;
    }
    let url = unescaped(url);
    let decoded = percent_decode_str(&url).decode_utf8_lossy();
    let mut segments = Vec::new();
    for segment in decoded.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.pop().is_none() => return Target::Outside,
            ".." => {}
            name => segments.push(name),
        }
    }
    let target = segments.join("/");
    let folder = format!("{target}/");
    let next = resources.partition_point(|resource| resource.path() < folder.as_str());
    let is_folder =
        resources.get(next).is_some_and(|resource| resource.path().starts_with(&folder));
    if target.is_empty() || is_folder || path::find(resources, &target).is_ok() {
        Target::Fine
    } else {
        Target::Missing(target)
    }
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
