//! Code shared by the fuzz targets.

use embed_skill::{Code, Loader, Skill};
use embed_skill_format::frontmatter_json;

/// Reads `skill_md` leniently, and checks what must hold for any bytes.
pub fn read(skill_md: &[u8]) -> Option<Skill> {
    let load = |loader: Loader| loader.lenient().load_files([("SKILL.md", skill_md)]);
    // Loading runs the advisory checks only if their codes are denied.
    let errors = load(Loader::new().deny(Code::ALL)).err();
    let lines = skill_md.split(|byte| *byte == b'\n').count();
    for diagnostic in errors.iter().flat_map(|error| error.diagnostics()) {
        assert!(diagnostic.line().is_some_and(|line| (1..=lines).contains(&line)), "{diagnostic}");
        assert!(
            !diagnostic.to_string().contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
        );
    }
    let skill = load(Loader::new()).ok()?;
    let json = frontmatter_json(str::from_utf8(skill_md).expect("it was accepted"))
        .expect("it was accepted");
    serde_json::from_str::<serde_json::Value>(&json).expect("the frontmatter is JSON");
    assert_eq!(skill.instructions(), skill.instructions().trim());
    Some(skill)
}
