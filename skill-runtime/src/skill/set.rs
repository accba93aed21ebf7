//! Many skills, by name.

use std::{fmt, slice};

use embed_skill_format::data::Handle;

use crate::Skill;

/// Skills with distinct names, sorted by name. Cloning a set is cheap.
///
/// Get one from `embed_skills!` or `Loader::discover`, or collect one from an iterator of skills,
/// in which case the last skill of each name wins.
///
/// ```
/// use embed_skill::{Loader, SkillSet, embed_skills};
///
/// static BUILT_IN: SkillSet = embed_skills!("doc-skills");
///
/// let skills = BUILT_IN.overlay(&Loader::new().discover("overrides")?.skills);
/// assert!(skills.get("greeter").is_some());
/// # Ok::<(), embed_skill::LoadError>(())
/// ```
#[derive(Clone)]
pub struct SkillSet {
    skills: Handle<[Skill]>,
    shadowed: Handle<[Skill]>,
    pub(crate) catalog_budget: usize,
}

/// In bytes. It is about 4,000 tokens, enough for some fifty full descriptions.
const DEFAULT_CATALOG_BUDGET: usize = 16_000;

impl SkillSet {
    /// `skills` must be sorted by name, with no name twice.
    pub(crate) const fn from_sorted(skills: &'static [Skill]) -> Self {
        Self {
            skills: Handle::Static(skills),
            shadowed: Handle::Static(&[]),
            catalog_budget: DEFAULT_CATALOG_BUDGET,
        }
    }

    /// The skill with this name.
    #[inline]
    pub fn get(&self, name: &str) -> Option<&Skill> {
        self.position(name).map(|position| &self.skills[position])
    }

    /// The skills, sorted by name.
    pub fn iter(&self) -> slice::Iter<'_, Skill> {
        self.skills.iter()
    }

    /// The number of skills.
    pub fn len(&self) -> usize {
        self.skills.len()
    }

    /// Whether the set has no skills.
    pub fn is_empty(&self) -> bool {
        self.skills.is_empty()
    }

    /// Returns the same skills with a new size limit, in bytes, for their catalogue in a prompt.
    /// The default is 16,000. The limit applies to `prompt`, agents and MCP servers, and
    /// [`overlay`](Self::overlay) keeps it.
    #[must_use]
    pub fn with_catalog_budget(&self, bytes: usize) -> SkillSet {
        Self { catalog_budget: bytes, ..self.clone() }
    }

    /// The skills that a later skill of the same name replaced when this set was built.
    pub fn shadowed(&self) -> &[Skill] {
        &self.shadowed
    }

    #[inline]
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.skills.binary_search_by(|skill| skill.name().cmp(name)).ok()
    }

    #[inline]
    pub(crate) fn merge(skills: impl Iterator<Item = Skill>, mut shadowed: Vec<Skill>) -> Self {
        let mut all: Vec<Skill> = skills.collect();
        embed_skill_format::sort_by(&mut all, &|a, b| a.name().cmp(b.name()));
        let mut winners: Vec<Skill> = Vec::with_capacity(all.len());
        for skill in all {
            if winners.last().is_some_and(|earlier| earlier.name() == skill.name()) {
                shadowed.extend(winners.pop());
            }
            winners.push(skill);
        }
        Self {
            skills: Handle::Shared(winners.into()),
            shadowed: Handle::Shared(shadowed.into()),
            catalog_budget: DEFAULT_CATALOG_BUDGET,
        }
    }
}

impl Default for SkillSet {
    fn default() -> Self {
        Self::from_sorted(&[])
    }
}

impl FromIterator<Skill> for SkillSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Skill>>(skills: I) -> Self {
        Self::merge(skills.into_iter(), Vec::new())
    }
}

impl From<Skill> for SkillSet {
    #[inline]
    fn from(skill: Skill) -> Self {
        Self::from_iter([skill])
    }
}

impl From<&Skill> for SkillSet {
    #[inline]
    fn from(skill: &Skill) -> Self {
        skill.clone().into()
    }
}

impl From<&SkillSet> for SkillSet {
    #[inline]
    fn from(skills: &SkillSet) -> Self {
        skills.clone()
    }
}

impl<'a> IntoIterator for &'a SkillSet {
    type Item = &'a Skill;
    type IntoIter = slice::Iter<'a, Skill>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for SkillSet {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl Eq for SkillSet {}

impl fmt::Debug for SkillSet {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Skill::name)).finish()
    }
}
