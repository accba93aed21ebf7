//! Skills made in code.

use embed_skill_format::Draft;
use embed_skill_format::data::SKILL_MD;

use crate::{LoadError, Loader, Skill, SkillFile};

impl Skill {
    /// Starts building a skill in code. Its SKILL.md is generated, and it is validated under the
    /// same rules as a folder.
    ///
    /// ```
    /// use embed_skill::Skill;
    ///
    /// let skill = Skill::builder("on-call", "Says who is on call. Use it to page someone.")
    ///     .instructions("Look the team up in rota.csv.")
    ///     .resource("rota.csv", "team,pager\nstorage,4411\n")
    ///     .build()?;
    ///
    /// assert!(skill.has_resource("SKILL.md"));
    /// # Ok::<(), embed_skill::LoadError>(())
    /// ```
    pub fn builder(name: impl Into<String>, description: impl Into<String>) -> SkillBuilder {
        let name = name.into();
        let fields = vec![("name", name.clone()), ("description", description.into())];
        SkillBuilder { name, draft: Draft { fields, ..Draft::default() }, files: Vec::new() }
    }
}

/// A skill being made in code. See [`Skill::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SkillBuilder {
    name: String,
    draft: Draft,
    files: Vec<SkillFile>,
}

impl SkillBuilder {
    /// Sets the Markdown that follows the frontmatter.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.draft.instructions = instructions.into();
        self
    }

    /// Sets the `license` field.
    pub fn license(self, license: impl Into<String>) -> Self {
        self.field("license", license.into())
    }

    /// Sets the `compatibility` field.
    pub fn compatibility(self, compatibility: impl Into<String>) -> Self {
        self.field("compatibility", compatibility.into())
    }

    /// Sets the `allowed-tools` field, as in `"Read Bash(git *)"`.
    pub fn allowed_tools(self, tools: impl Into<String>) -> Self {
        self.field("allowed-tools", tools.into())
    }

    /// Sets an entry of `metadata`.
    pub fn meta(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        let key = key.into();
        self.draft.metadata.retain(|(earlier, _)| *earlier != key);
        self.draft.metadata.push((key, value.into()));
        self
    }

    /// Adds a file. As in a folder, a secret is left out with a warning.
    pub fn resource(self, path: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.file(SkillFile::new(path, contents))
    }

    /// Adds a file with its executable bit set.
    pub fn executable(self, path: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.file(SkillFile::new(path, contents).mode(0o755))
    }

    /// Validates the skill under the default rules. Its `skill_source` is `built:NAME`.
    ///
    /// # Errors
    ///
    /// If the skill is not valid. The error lists every problem.
    pub fn build(self) -> Result<Skill, LoadError> {
        self.build_with(&Loader::new())
    }

    /// Validates the skill under the options of `loader`.
    ///
    /// # Errors
    ///
    /// If the skill is not valid. The error lists every problem.
    pub fn build_with(self, loader: &Loader) -> Result<Skill, LoadError> {
        let skill_md = self.draft.to_skill_md().into_bytes();
        let Self { name, files, .. } = self.resource(SKILL_MD, skill_md);
        // Test cases that were added one by one are meant to be there.
        loader.clone().include("/evals").load_memory(files, name.trim(), &format!("built:{name}"))
    }

    fn field(mut self, key: &'static str, value: String) -> Self {
        self.draft.fields.retain(|(earlier, _)| *earlier != key);
        self.draft.fields.push((key, value));
        self
    }

    fn file(mut self, file: SkillFile) -> Self {
        self.files.push(file);
        self
    }
}
