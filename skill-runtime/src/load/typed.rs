//! A skill's frontmatter as the caller's own type.

use embed_skill_format::data::SKILL_MD;
use serde::de::DeserializeOwned;

use crate::{Resource, Skill};

impl Skill {
    /// The whole frontmatter as a `T`, nested fields included. [`meta`](Self::meta) has it as text.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Fields {
    ///     owners: Vec<String>,
    /// }
    ///
    /// let text = "---\nname: deploy\ndescription: Ships it.\nowners: [web, data]\n---\n";
    /// let skill = embed_skill::Loader::new().fields(["owners"]).load_files([("SKILL.md", text)])?;
    ///
    /// assert_eq!(skill.frontmatter::<Fields>()?.owners, ["web", "data"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the fields do not fit `T`.
    pub fn frontmatter<T: DeserializeOwned>(&self) -> Result<T, FrontmatterError> {
        // The reader's own form is valid YAML even where lenient mode repaired the file.
        let text = self.resource(SKILL_MD).ok().and_then(Resource::text);
        let yaml = text.and_then(embed_skill_format::frontmatter_json).unwrap_or_default();
        serde_yaml::from_str(&yaml).map_err(|error| {
            // The position is in that form, and would mislead.
            let reason = error.to_string();
            let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
            FrontmatterError { skill: self.name().to_owned(), reason: reason.to_owned() }
        })
    }
}

/// Why [`Skill::frontmatter`] could not give the type that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the frontmatter of {skill:?} does not fit the type: {reason}")]
pub struct FrontmatterError {
    skill: String,
    reason: String,
}
