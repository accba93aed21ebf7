//! What the targets share.

use std::sync::Arc;

use embed_skill_format::data::{SKILL_MD, SkillData};
use embed_skill_format::{File, Options, Origin, Purpose, Reader, frontmatter_json};

/// Reads `skill_md` leniently, with advice, and checks what must hold for any bytes.
pub fn read(skill_md: &[u8]) -> Option<Arc<SkillData>> {
    let options = Options { lenient: true, ..Options::default() };
    let reader = Reader::new(&options, Purpose::Embed, "demo").expect("the options are valid");
    let file = File { path: SKILL_MD.into(), bytes: skill_md.into(), is_executable: false };
    let reading = reader.read_files(vec![file], Origin { label: "demo", folder: Some("demo") });

    let lines = skill_md.split(|byte| *byte == b'\n').count();
    for diagnostic in &reading.diagnostics {
        assert!(diagnostic.line().is_some_and(|line| (1..=lines).contains(&line)), "{diagnostic}");
        assert!(
            !diagnostic.to_string().contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
        );
    }
    assert_eq!(reading.skill.is_none(), reading.diagnostics.iter().any(|found| found.is_error()));
    let skill = reading.skill?;
    let json = frontmatter_json(str::from_utf8(skill_md).expect("it was accepted"))
        .expect("it was accepted");
    serde_json::from_str::<serde_json::Value>(&json).expect("the frontmatter is JSON");
    assert_eq!(skill.instructions(), skill.instructions().trim());
    Some(skill)
}
