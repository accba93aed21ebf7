//! A skill's frontmatter as the caller's own type.

use embed_skill_format::data::SKILL_MD;
use serde::de::DeserializeOwned;

use crate::{Resource, Skill};

impl Skill {
    /// Deserialises the whole frontmatter, nested fields included, into a `T`. [`meta`](Self::meta)
    /// has the fields as text.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Fields {
    ///     owners: Vec<String>,
    /// }
    ///
    /// let text = "---\nname: deploy\ndescription: Ships it.\nowners: [web, data]\n---\n";
    /// let loader = embed_skill::Loader::new().fields(["owners"]);
    /// let skill = loader.load_files([("SKILL.md", text)])?;
    ///
    /// assert_eq!(skill.frontmatter::<Fields>()?.owners, ["web", "data"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the fields do not fit `T`.
    pub fn frontmatter<T: DeserializeOwned>(&self) -> Result<T, FrontmatterError> {
        // Use the reader's JSON form: it is valid YAML even if lenient mode repaired the file.
        let text = self.resource(SKILL_MD).ok().and_then(Resource::text);
        let yaml = text.and_then(embed_skill_format::frontmatter_json).unwrap_or_default();
        serde_yaml::from_str(&yaml).map_err(|error| {
            // Drop the error's position, which refers to the JSON and not to SKILL.md.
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
