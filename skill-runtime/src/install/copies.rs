//! Distinguishing a program's own installed copies from its user's overrides.

use super::InstallStatus;
use super::plan::Plan;
use super::publisher::{Publisher, call_of, calls};
use super::receipt::Receipt;
use crate::{Origin, Skill, SkillSet};

/// The skills of `other`, except for unedited copies that were installed from `own`.
pub(crate) fn without_copies_of<'a>(own: &SkillSet, other: &'a SkillSet) -> Vec<&'a Skill> {
    let sets = calls(own.iter()).into_iter().map(|call| Publisher::of_call(call, None));
    let sets: Vec<Publisher> = sets.collect();
    let is_copy = |skill: &Skill| {
        let Origin::Folder(folder) = skill.origin() else { return false };
        let (Some(receipt), Some(directory)) = (Receipt::read(folder), folder.parent()) else {
            return false;
        };
        let installed = &receipt.publisher;
        let is_from = |source: &Skill| {
            let publisher = Publisher::of(source, None, directory);
            if call_of(source).is_some() {
                installed.owner == publisher.owner && installed.may_be_embedded()
            } else {
                installed.source == publisher.source && source.origin() != skill.origin()
            }
        };
        // A copy of a skill that is no longer shipped is no override either.
        let is_own = own.get(skill.name()).is_some_and(is_from)
            || sets.iter().any(|set| set.is_same_set_as(installed));
        let is_unedited = || {
            !receipt.unfinished.is_empty()
                || Plan::in_place(folder).is_ok_and(|plan| plan.status == InstallStatus::Current)
        };
        is_own && is_unedited()
    };
    other.iter().filter(|skill| !is_copy(skill)).collect()
}
