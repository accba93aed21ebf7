//! Finding the copies in a folder of skills that belong to a bundle. It mostly reads only receipts.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;

use embed_skill_format::data::SKILL_MD;

use super::Bundle;
use crate::install::program::{call_of, source_of};
use crate::install::{Claim, fingerprint_of};
use crate::receipt::Receipt;
use crate::receipt::digest::digests_of_checkouts;
use crate::receipt::publisher::{Publisher, path_source};
use crate::{Embedding, Origin, Skill};

/// One of the bundle's folders.
pub(super) struct Finding {
    pub(super) name: String,
    pub(super) state: State,
}

impl Finding {
    pub(super) fn is_current(&self) -> bool {
        matches!(self.state, State::Current)
    }

    /// The one called `name` among the results of a survey.
    pub(super) fn find<'a>(sorted: &'a [Self], name: &str) -> Option<&'a Self> {
        sorted.binary_search_by(|found| found.name.as_str().cmp(name)).ok().map(|at| &sorted[at])
    }
}

pub(super) enum State {
    /// It was installed from this very build of the skill.
    Current,
    /// It is a copy of a skill that the bundle installs, and may differ from that skill.
    Outdated,
    /// It is a copy of a skill that this publisher no longer installs.
    Retired(Box<Publisher>),
}

struct Survey<'a> {
    bundle: &'a Bundle,
    directory: &'a Path,
    /// Each macro call's publisher, with the sorted names of all the skills that the call embedded.
    calls: OnceCell<Vec<(Publisher, Vec<&'static str>)>>,
}

impl Bundle {
    /// The bundle's folders in `directory`, sorted by name.
    pub(super) fn survey(&self, directory: &Path) -> Vec<Finding> {
        let survey = Survey { bundle: self, directory, calls: OnceCell::new() };
        let mut findings = Vec::new();
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            let Ok(name) = entry.file_name().into_string() else { continue };
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let state = survey.state_of(&name, &entry.path());
                findings.extend(state.map(|state| Finding { name, state }));
            }
        }
        embed_skill_format::sort_by(&mut findings, &|a, b| a.name.cmp(&b.name));
        findings
    }

    /// The skill that the program itself ships as `name`. A built-in skill comes before an override
    /// that shadows it, because an override may be from a project that is not to be trusted.
    pub(super) fn shipped(&self, name: &str) -> Option<&Skill> {
        let skill = self.skills.get(name).filter(|_| self.is_installable(name))?;
        let mut all = std::iter::once(skill).chain(self.skills.shadowed());
        all.find(|skill| skill.name() == name && call_of(skill).is_some()).or(Some(skill))
    }

    /// False for a skill that was laid over the embedded ones, which may be a project's.
    pub(super) fn is_programs_own(&self, skill: &Skill) -> bool {
        self.program.package.is_none() || !is_from_path(skill)
    }

    pub(super) fn claim_on(&self, name: &str) -> Claim {
        match self.supersedes.iter().any(|listed| listed == name) {
            true => Claim::FormerInstaller,
            false => Claim::FormerOwner,
        }
    }
}

impl Survey<'_> {
    fn state_of(&self, name: &str, folder: &Path) -> Option<State> {
        let Self { bundle, directory, .. } = *self;
        let (skill, claim) = (bundle.shipped(name), bundle.claim_on(name));
        match skill {
            Some(skill) if !bundle.is_programs_own(skill) => return None,
            // A superseded copy is backed up, and not removed.
            None if claim == Claim::FormerInstaller => return None,
            _ => {}
        }
        let Some(receipt) = Receipt::read(folder) else {
            // Without an owner, a skill from a folder may be anybody's, such as a project's.
            let skill =
                skill.filter(|skill| bundle.program.owner.is_some() || !is_from_path(skill))?;
            return self.has_same_instructions(skill, folder).then_some(State::Outdated);
        };
        // A receipt without files is that of a skill that the user has uninstalled.
        receipt.files.first()?;
        let installed = &receipt.publisher;
        let Some(skill) = skill else {
            let publisher = self.retired_by(name, installed)?;
            let is_ours = receipt.name.is_some() || was_installed_as(name, folder, &receipt);
            return is_ours.then(|| State::Retired(publisher.into()));
        };
        let ours = bundle.program.publisher(skill, directory);
        let is_current = (&installed.owner, &installed.version, &installed.source)
            == (&ours.owner, &ours.version, &ours.source)
            && receipt.fingerprint == Some(fingerprint_of(skill, &bundle.replacements));
        match is_current {
            true => Some(State::Current),
            false => {
                may_update(&ours.with_build_time(), installed, claim).then_some(State::Outdated)
            }
        }
    }

    /// Whether `folder` has the SKILL.md of `skill`, and so may be a copy that can be adopted.
    fn has_same_instructions(&self, skill: &Skill, folder: &Path) -> bool {
        let compare = || {
            let skill = self.bundle.with_replacements(skill).ok()?;
            let ours = skill.resource(SKILL_MD).ok()?.text()?;
            Some(skill_md_in(folder, 2 * ours.len())?.lines().eq(ours.lines()))
        };
        compare() == Some(true)
    }

    /// The publisher that installed the skill `name` as `installed`, and now has dropped it.
    fn retired_by(&self, name: &str, installed: &Publisher) -> Option<Publisher> {
        let program = &self.bundle.program;
        if installed.is_from_path() {
            let owner = program.owner.as_deref().or(program.package);
            let is_dropped =
                installed.owner.as_deref() == owner && self.is_source_gone(name, installed);
            return is_dropped.then(|| installed.clone());
        }
        if !installed.is_embedded() {
            // Skills built in code have no macro call, so another skill of the set identifies it.
            self.bundle.skills.get(installed.sibling.as_ref()?)?;
            let ours = program.publisher_of_call(None).with_build_time();
            return (ours.owns(installed) && ours.is_newer_than(installed)).then_some(ours);
        }
        let calls = self.calls.get_or_init(|| self.calls());
        let (ours, _) = calls.iter().find(|(ours, _)| {
            ours.source == installed.source && Claim::FormerOwner.covers(ours, installed)
        })?;
        // A program may pass only some of the skills that it embeds.
        let is_left_out = self.bundle.skills.get(name).is_none()
            && calls.iter().any(|(_, names)| names.binary_search(&name).is_ok());
        (!is_left_out)
            .then(|| ours.clone().with_build_time())
            .filter(|ours| !installed.is_newer_than(ours))
    }

    /// Whether `installed` came from the folder that was searched, and is no longer there.
    fn is_source_gone(&self, name: &str, installed: &Publisher) -> bool {
        let Some(root) = &self.bundle.program.root else { return false };
        let is_source = |path: &Path| {
            installed.source == Some(source_of(path, self.directory))
                || installed.source_alias == Some(path_source(path))
        };
        let folder = super::agents::join(root, installed.path_in_set.as_deref().unwrap_or(name));
        is_source(root) || (!folder.join(SKILL_MD).exists() && is_source(&folder))
    }

    fn calls(&self) -> Vec<(Publisher, Vec<&'static str>)> {
        let Bundle { skills, program, .. } = self.bundle;
        let (mut seen, mut calls) = (Vec::<&Embedding>::new(), Vec::new());
        for call in skills.iter().chain(skills.shadowed()).filter_map(call_of) {
            if !seen.iter().any(|known| std::ptr::eq(*known, call)) {
                seen.push(call);
                calls
                    .push((program.publisher_of_call(Some(call)), call.names.split('/').collect()));
            }
        }
        calls
    }
}

fn is_from_path(skill: &Skill) -> bool {
    matches!(skill.origin(), Origin::Folder(_) | Origin::Archive(_))
}

/// Whether a copy may be replaced without the user asking. A copy from another set of the same
/// program is replaced only by a later version. Otherwise two sets that share a skill name would
/// keep overwriting each other.
fn may_update(ours: &Publisher, installed: &Publisher, claim: Claim) -> bool {
    let is_same_set = installed.source.is_none() || installed.source == ours.source;
    // A receipt without an owner does not say which program it is from.
    let is_identified = installed.owner.is_some() || installed.is_from_path();
    let is_later_set =
        ours.compare_versions(installed).is_gt() && ours.is_from_path() == installed.is_from_path();
    (claim == Claim::FormerInstaller && installed.is_anonymous())
        || (is_identified
            && claim.covers(ours, installed)
            && !installed.is_newer_than(ours)
            && (is_same_set || is_later_set))
}

/// Whether an older receipt, which has no name, was written for a folder called `name`. Only an
/// unedited SKILL.md can show that: the user may have copied the folder, and changed the name in it.
fn was_installed_as(name: &str, folder: &Path, receipt: &Receipt) -> bool {
    let Some(text) = skill_md_in(folder, 4 << 20) else { return false };
    let written = text.lines().find_map(|line| line.strip_prefix("name:")?.split(" #").next());
    written.is_some_and(|written| written.trim().trim_matches(['"', '\'']) == name)
        && digests_of_checkouts(&text).iter().any(|digest| receipt.lists(SKILL_MD, digest))
}

fn skill_md_in(folder: &Path, max_bytes: usize) -> Option<String> {
    let path = folder.join(SKILL_MD);
    path.symlink_metadata()
        .ok()
        .filter(|found| found.is_file() && found.len() <= max_bytes as u64)?;
    fs::read_to_string(path).ok()
}
