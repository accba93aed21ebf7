//! Combining two sets, so that a user's skill overrides a built-in one and a stale copy does not.

use crate::SkillSet;

impl SkillSet {
    /// The skills of both sets. Where both have a name, `other` wins.
    ///
    /// A skill in `other` that was installed from this set is ignored, unless the user has edited
    /// it. The loader keeps the install receipt with the skill, so this method reads no files.
    #[must_use]
    #[inline]
    pub fn overlay(&self, other: &SkillSet) -> SkillSet {
        let overrides = other.iter();
        // Without the loader, no skill is an installed copy.
        #[cfg(feature = "load")]
        let overrides = overrides.filter(|skill| !copies::is_unedited_copy_from(skill, self));
        let shadowed = [self.shadowed(), other.shadowed()].concat();
        Self::merge(self.iter().chain(overrides).cloned(), shadowed)
            .with_catalog_budget(self.catalog_budget)
    }
}

#[cfg(feature = "load")]
mod copies {
    use crate::receipt::digest::{digest, digests_of_checkouts};
    use crate::receipt::publisher::{CODE, Publisher, REPOSITORY, call_source, path_source};
    use crate::receipt::{Receipt, Record};
    use crate::{Origin, Skill, SkillSet};

    pub(super) fn is_unedited_copy_from(copy: &Skill, own: &SkillSet) -> bool {
        let mut list = copy.0.tables.list(copy.0.installed);
        let Some(receipt) = list.next().and_then(|text| Receipt::parse(text.as_bytes())) else {
            return false;
        };
        let left_out = Vec::from_iter(list);
        let installed = &receipt.publisher;
        // A copy of a skill that the program no longer ships is no override either.
        let is_from_same_call = |skill: &Skill| match skill.origin() {
            Origin::Embedded(call) => {
                installed.package() == call.package && installed.source == Some(call_source(call))
            }
            _ => false,
        };
        let is_own = match own.get(copy.name()) {
            Some(source) => source.origin() != copy.origin() && is_source(source, installed),
            None => own.iter().any(is_from_same_call),
        };
        let is_intact = |record: &Record| match copy.resource(&record.path) {
            Ok(file) => {
                digest(file.bytes()) == record.sha256
                    || file
                        .text()
                        .is_some_and(|text| digests_of_checkouts(text).contains(&record.sha256))
            }
            // A file that the loader left out cannot be what the user meant to override.
            Err(_) => (record.path.match_indices('/').map(|(end, _)| &record.path[..end]))
                .chain([&*record.path])
                .any(|path| left_out.binary_search(&path).is_ok()),
        };
        let is_unedited = || !receipt.files.is_empty() && receipt.files.iter().all(is_intact);
        is_own && (!receipt.unfinished.is_empty() || is_unedited())
    }

    /// Whether some version of `skill` is what `installed` published.
    fn is_source(skill: &Skill, installed: &Publisher) -> bool {
        match (skill.origin(), installed.source.as_deref()) {
            (Origin::Embedded(call), _) => {
                installed.package() == call.package && !installed.is_from_path()
            }
            (Origin::Folder(path) | Origin::Archive(path), Some(source)) => {
                let unresolved = Some(path_source(path));
                source.strip_prefix(REPOSITORY).is_some_and(|relative| path.ends_with(relative))
                    || unresolved == installed.source
                    || unresolved == installed.source_alias
            }
            (Origin::Code, source) => source == Some(CODE),
            _ => false,
        }
    }
}
