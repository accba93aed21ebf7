//! The receipt: a file in an installed skill's folder that lists what was installed. Its format is
//! stored on users' disks, so it must stay compatible.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use embed_skill_format::data::{RECEIPT, RESERVED_PREFIX};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::publisher::Publisher;
use crate::Skill;
use crate::disk::{hex, inside};

const VERSION: u32 = 2;

/// The receipt's name while the skill is being removed. Renaming it works even on a full disk.
pub(super) const RECEIPT_WHILE_REMOVING: &str = ".embed-skill.removing.json";

/// The largest receipt that is read. It is enough for far more files than a skill may have.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Receipt {
    version: u32,
    #[serde(flatten)]
    pub(super) publisher: Publisher,
    /// The embedded skill's fingerprint. It is set only once the install is complete.
    pub(super) fingerprint: Option<String>,
    pub(super) files: BTreeMap<String, Record>,
    /// The files that an update has begun to change, each with the digests that it may now have.
    /// Any of these files may also be missing.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) unfinished: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) sha256: String,
    pub(super) executable: bool,
}

impl Receipt {
    pub(super) fn empty(publisher: Publisher) -> Self {
        Self {
            version: VERSION,
            publisher,
            fingerprint: None,
            files: BTreeMap::new(),
            unfinished: BTreeMap::new(),
        }
    }

    pub(super) fn of(skill: &Skill, publisher: Publisher) -> Self {
        let files = skill.resources().iter().map(|file| {
            (
                file.path().to_owned(),
                Record { sha256: digest(file.portable_bytes()), executable: file.is_executable() },
            )
        });
        Self { fingerprint: fingerprint(skill), files: files.collect(), ..Self::empty(publisher) }
    }

    /// Reads the receipt in `folder`. Returns `None` if it is damaged or in a later format.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        Self::read_file(folder, RECEIPT).or_else(|| {
            let removing = Self::read_file(folder, RECEIPT_WHILE_REMOVING)?;
            let digests = removing
                .paths()
                .map(|path| (path.clone(), removing.digests(path).cloned().collect()));
            Some(Self { unfinished: digests.collect(), ..Self::empty(removing.publisher.clone()) })
        })
    }

    fn read_file(folder: &Path, name: &str) -> Option<Self> {
        let path = folder.join(name);
        path.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_BYTES)?;
        let bytes = std::fs::read(path).ok()?;
        // Some editors on Windows put a byte-order mark in front.
        let receipt: Self =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
                .ok()?;
        // These paths will be deleted, so none may lead out of the folder.
        let is_safe = |path: &String| {
            !path.contains('\0')
                && !path.starts_with(RESERVED_PREFIX)
                && inside(folder, path).is_ok()
        };
        let is_usable = (1..=VERSION).contains(&receipt.version) && receipt.paths().all(is_safe);
        is_usable.then_some(Self { version: VERSION, ..receipt })
    }

    /// Whether the receipt in `folder` has this `publisher` and the fingerprint of `skill`. For
    /// speed, only its first lines are read.
    pub(super) fn is_for(folder: &Path, skill: &Skill, publisher: &Publisher) -> bool {
        let json =
            Self { fingerprint: fingerprint(skill), ..Self::empty(publisher.clone()) }.to_json();
        let expected = &json[..json.len() - "}\n}\n".len()];
        let mut found = vec![0; expected.len()];
        File::open(folder.join(RECEIPT)).and_then(|mut file| file.read_exact(&mut found)).is_ok()
            && found == expected
    }

    /// Every path that may hold a file that we installed. A path may appear twice.
    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys().chain(self.unfinished.keys())
    }

    /// The digests that the file at `path` may have if we installed it.
    pub(super) fn digests(&self, path: &str) -> impl Iterator<Item = &String> {
        let finished = self.files.get(path).map(|record| &record.sha256);
        finished.into_iter().chain(self.unfinished.get(path).into_iter().flatten())
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        let mut json =
            serde_json::to_vec_pretty(self).expect("a receipt holds only strings and numbers");
        json.push(b'\n');
        json
    }
}

fn fingerprint(skill: &Skill) -> Option<String> {
    (skill.0.fingerprint != 0).then(|| format!("{:016x}", skill.0.fingerprint))
}

pub(super) fn digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// The digest of a file on disk, which may be of any size.
pub(super) fn digest_of(path: &Path) -> io::Result<String> {
    let (mut file, mut digest, mut buffer) = (File::open(path)?, Sha256::new(), [0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex(&digest.finalize())),
            read => digest.update(&buffer[..read]),
        }
    }
}
