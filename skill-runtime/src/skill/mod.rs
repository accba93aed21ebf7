//! `Skill`, `SkillSet` and the text that describes them to a model. None of it needs a feature.

pub(crate) mod arguments;
pub(crate) mod catalog;
pub(crate) mod locations;
pub(crate) mod meta;
pub(crate) mod set;
pub(crate) mod tokens;

use std::fmt;

use embed_skill_format::data::path::{self, Miss};
use embed_skill_format::data::{Diagnostic, Handle, Origin, Resource, SkillData};
use embed_skill_format::suggest::{COMPOSITION_NOTE, differs_in_composition, nearest};

use crate::skill::meta::Meta;

/// A validated Agent Skill: its fields, its instructions and all its files.
///
/// The type is the same whether the skill was embedded, loaded or built in code. It is immutable
/// and held in memory, and cloning it only copies a pointer.
///
/// Two skills are equal when their files are, wherever they came from.
///
/// ```
/// static GREETER: embed_skill::Skill = embed_skill::embed_skill!("doc-skills/greeter");
///
/// assert_eq!(GREETER.name(), "greeter");
/// assert!(GREETER.resource("references/words.md")?.is_text());
/// # Ok::<(), embed_skill::ResourceError>(())
/// ```
#[derive(Clone)]
pub struct Skill(pub(crate) Handle<SkillData>);

impl Skill {
    /// The `name` field.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// The `description` field: what the skill does, and when to use it.
    pub fn description(&self) -> &str {
        self.0.description()
    }

    /// The Markdown after the frontmatter, trimmed, with CRLF as LF.
    pub fn instructions(&self) -> &str {
        self.0.instructions()
    }

    /// The `license` field.
    pub fn license(&self) -> Option<&str> {
        Some(self.0.tables.text(self.0.license)).filter(|text| !text.is_empty())
    }

    /// The `compatibility` field: what the skill needs from its environment.
    pub fn compatibility(&self) -> Option<&str> {
        Some(self.0.tables.text(self.0.compatibility)).filter(|text| !text.is_empty())
    }

    /// The entries of the `allowed-tools` field. This crate grants no permissions based on them.
    pub fn allowed_tools(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.tables.list(self.0.allowed_tools)
    }

    /// The `metadata` entries, the optional fields, and where the skill came from.
    pub fn meta(&self) -> Meta<'_> {
        Meta(&self.0)
    }

    /// Where the skill came from.
    pub fn origin(&self) -> &Origin {
        &self.0.tables.origin
    }

    /// Whether the skill was loaded from a folder that an installer wrote: one that has an install
    /// receipt, and still has the skill's name. The user may have edited the copy since.
    pub fn is_installed_copy(&self) -> bool {
        self.0.is_installed_copy()
    }

    /// Every file, SKILL.md included, sorted by path.
    pub fn resources(&self) -> &[Resource] {
        self.0.resources()
    }

    /// The file at `path`, which is case-sensitive. `./a` and `a//b` are normalised.
    ///
    /// It is safe to pass an untrusted path, such as one that a model chose.
    ///
    /// # Errors
    ///
    /// If there is no such file, or if `path` is not a valid path inside a skill.
    #[inline]
    pub fn resource(&self, path: &str) -> Result<&Resource, ResourceError> {
        self.position(path).map(|position| &self.resources()[position])
    }

    /// Whether [`resource`](Self::resource) would succeed.
    pub fn has_resource(&self, path: &str) -> bool {
        path::find(self.resources(), path).is_ok()
    }

    /// The problems that `lenient` or `allow` accepted, and warnings about files left out.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.0.warnings()
    }

    #[inline]
    pub(crate) fn position(&self, path: &str) -> Result<usize, ResourceError> {
        path::find(self.resources(), path).map_err(|miss| match miss {
            Miss::Invalid => ResourceError::InvalidPath { path: path.to_owned() },
            Miss::Absent => {
                let nearest = nearest(path, self.resources().iter().map(Resource::path));
                ResourceError::Missing {
                    skill: self.name().to_owned(),
                    path: path.to_owned(),
                    nearest: nearest.into_iter().map(str::to_owned).collect(),
                }
            }
        })
    }
}

impl PartialEq for Skill {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // Every field comes from SKILL.md, so the files decide. The name is only a fast path.
        self.name() == other.name() && self.resources() == other.resources()
    }
}

impl Eq for Skill {}

impl fmt::Debug for Skill {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skill")
            .field("name", &self.name())
            .field("source", &self.0.source())
            .field("resources", &self.resources().len())
            .finish_non_exhaustive()
    }
}

/// Why [`Skill::resource`] found nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResourceError {
    /// The skill has no such file.
    #[non_exhaustive]
    Missing {
        /// The skill's name.
        skill: String,
        /// The path that was asked for.
        path: String,
        /// Up to three similar paths, closest first.
        nearest: Vec<String>,
    },
    /// The path is empty or absolute, starts with `~`, or has a `..` segment.
    #[non_exhaustive]
    InvalidPath {
        /// The path that was asked for.
        path: String,
    },
}

impl fmt::Display for ResourceError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { skill, path, nearest } => {
                write!(f, "skill {skill:?} has no file {path:?}")?;
                for (index, near) in nearest.iter().enumerate() {
                    write!(f, "{} {near:?}", if index == 0 { "; did you mean" } else { " or" })?;
                }
                match nearest.first() {
                    Some(near) if differs_in_composition(path, near) => {
                        write!(f, "?{COMPOSITION_NOTE}")
                    }
                    Some(_) => f.write_str("?"),
                    None => Ok(()),
                }
            }
            Self::InvalidPath { path } => {
                write!(
                    f,
                    "{path:?} is not a path inside a skill: write it from the skill's folder, \
                     without `..`"
                )
            }
        }
    }
}

impl std::error::Error for ResourceError {}
