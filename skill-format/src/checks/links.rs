//! `broken-link` and `outside-link`: Markdown links that lead to no file of the skill.

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Tag};

use super::Subject;
use crate::data::{Code, Resource, path};
use crate::files::secrets::mask_tokens;
use crate::report::fault::Fault;
use crate::suggest::Suggester;

/// A longer list helps nobody.
const MAX_REPORTED_LINKS: usize = 100;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let Subject { source, body, resources, .. } = subject;
    let markdown = &source.text[body.clone()];
    if !may_have_faulty_link(markdown, resources) {
        return Vec::new();
    }
    let (mut faults, mut suggester) = (Vec::new(), Suggester::default());
    super::markdown::parse(markdown, &mut |event, span| {
        let Event::Start(
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
        ) = event
        else {
            return;
        };
        let fault = match resolve(&dest_url, resources) {
            _ if link_type == LinkType::Email || faults.len() == MAX_REPORTED_LINKS => return,
            Target::Fine => return,
            Target::Outside => {
                let help = "copy the file into the skill: nothing outside it is shipped";
                Fault::new(
                    Code::OutsideLink,
                    format!("`{}` is outside the skill", mask_tokens(&dest_url)),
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

/// Whether the Markdown is worth parsing, which is most of the cost of a check.
///
/// A link's target always follows `](` or `]:`. If all that follows those is plain and fine, it
/// does not matter which of them are links. In any doubt, the parser decides.
fn may_have_faulty_link(markdown: &str, resources: &[Resource]) -> bool {
    const LONGEST_PLAIN_TARGET: usize = 512;
    memchr::memchr_iter(b']', markdown.as_bytes()).any(|offset| {
        let rest = &markdown[offset + 1..];
        if let Some(rest) = rest.strip_prefix('(') {
            let window = &rest[..rest.floor_char_boundary(LONGEST_PLAIN_TARGET)];
            let is_plain =
                |target: &&str| !target.contains([' ', '\t', '\r', '\n', '<', '(', '\\', '&']);
            let target = window.split_once(')').map(|(target, _)| target).filter(is_plain);
            return target.is_none_or(|target| !matches!(resolve(target, resources), Target::Fine));
        }
        // A definition starts its line, unlike `items[0]:` in code.
        rest.starts_with(':') && {
            let before = &markdown
                [markdown.ceil_char_boundary(offset.saturating_sub(LONGEST_PLAIN_TARGET))..offset];
            let line = before.rsplit_once('\n').map(|(_, line)| line);
            let lead = line.and_then(|line| line.split_once('[')).map(|(lead, _)| lead);
            lead.is_none_or(|lead| !lead.contains(char::is_alphabetic))
        }
    })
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
    let decoded = percent_decode_str(url).decode_utf8_lossy();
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
