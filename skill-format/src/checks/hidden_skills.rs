//! `skipped-skills`: a search stops at a SKILL.md, even if a `skills` folder lies beside it.

use super::Subject;
use crate::data::Code;
use crate::report::fault::Fault;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let is_hidden = |path: &str| path.starts_with("skills/") && path.ends_with("/SKILL.md");
    let hidden = subject.resources.iter().filter(|file| is_hidden(file.path())).count();
    if hidden == 0 || !subject.place.is_from_search {
        return Vec::new();
    }
    let message = format!(
        "the SKILL.md at the top hides {hidden} in `skills/`, \
         which are read as its files and not as skills"
    );
    let help = "give the path of `skills` to get them, or name it in `exclude`";
    vec![Fault::new(Code::SkippedSkills, message, help).in_file("skills")]
}
