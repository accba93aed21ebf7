//! A skill's metadata.

use std::fmt;

use embed_skill_format::data::SkillData;

/// The metadata of a [`Skill`](crate::Skill), in this order. Of two entries with one key, the later
/// wins.
///
/// 1. The entries of `metadata`.
/// 2. Other fields: those of `dialect` and `fields`, and unknown ones that were tolerated.
/// 3. `license`, `compatibility` and `allowed-tools`.
/// 4. `skill_source`: the folder of a loaded skill, or `embedded:` and the path given to the macro.
#[derive(Clone, Copy)]
pub struct Meta<'a>(pub(crate) &'a SkillData);

impl<'a> Meta<'a> {
    /// The value for `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.iter().find(|(found, _)| *found == key).map(|(_, value)| value)
    }

    /// Every key with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let mut strings = self.0.tables.list(self.0.meta);
        let entries = std::iter::from_fn(move || strings.next().zip(strings.next()));
        entries.chain([("skill_source", self.0.source())])
    }
}

impl fmt::Debug for Meta<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
