//! Filling `$ARGUMENTS` in a skill's instructions.

const PLACEHOLDER: &str = "$ARGUMENTS";

#[inline]
pub(crate) fn fill(instructions: &str, arguments: &str) -> String {
    // The arguments come from a user, and must not imitate the tags around the instructions.
    let arguments = arguments.replace("<skill", "&lt;skill").replace("</skill", "&lt;/skill");
    let mut pieces = instructions.split(PLACEHOLDER);
    let (mut filled, mut is_used) = (pieces.next().unwrap_or_default().to_owned(), false);
    for after in pieces {
        let index = after.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let index = index.and_then(|(index, rest)| Some((index.parse::<usize>().ok()?, rest)));
        let is_longer_name = after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        filled.extend(match index {
            _ if is_longer_name => [PLACEHOLDER, after],
            Some((index, rest)) => {
                [arguments.split_whitespace().nth(index).unwrap_or_default(), rest]
            }
            None => [&*arguments, after],
        });
        is_used |= !is_longer_name;
    }
    if !is_used && !arguments.trim().is_empty() {
        filled.extend(["\n\nARGUMENTS: ", &arguments]);
    }
    filled
}
