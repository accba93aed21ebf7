//! Writing the SKILL.md of a skill that is made in code.

use crate::data::quote;

/// The fields of a SKILL.md that is yet to be written.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// Top-level fields, in order. Their keys are written as they are.
    pub fields: Vec<(&'static str, String)>,
    /// The entries of `metadata`, in order.
    pub metadata: Vec<(String, String)>,
    /// The body.
    pub instructions: String,
}

impl Draft {
    /// Renders SKILL.md. Every value is quoted, so none can add a field or close the frontmatter.
    pub fn to_skill_md(&self) -> String {
        let mut text = String::from("---\n");
        for (key, value) in &self.fields {
            text += &format!("{key}: {}\n", quote(value));
        }
        if !self.metadata.is_empty() {
            text += "metadata:\n";
        }
        for (key, value) in &self.metadata {
            text += &format!("  {}: {}\n", quote(key), quote(value));
        }
        format!("{text}---\n\n{}\n", self.instructions.trim())
    }
}
