//! The record, in an installed skill's folder, of what was written there. It is a stored format.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use embed_skill_format::data::RESERVED_PREFIX;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Skill;
use crate::disk::{has_mode, hex, inside};

const VERSION: u32 = 1;

/// Room for far more files than a skill may have.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Receipt {
    version: u32,
    pub(super) owner: Option<String>,
    pub(super) files: BTreeMap<String, Record>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) sha256: String,
    executable: bool,
}

impl Record {
    pub(super) fn has_mode_at(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|found| has_mode(&found, self.executable))
    }
}

impl Receipt {
    pub(super) fn file_name() -> String {
        format!("{RESERVED_PREFIX}.json")
    }

    pub(super) fn empty(owner: Option<String>) -> Self {
        Self { version: VERSION, owner, files: BTreeMap::new() }
    }

    pub(super) fn of(skill: &Skill, owner: Option<String>) -> Self {
        let files = skill.resources().iter().map(|file| {
            let record = Record {
                sha256: hex(&Sha256::digest(file.bytes())),
                executable: file.is_executable(),
            };
            (file.path().to_owned(), record)
        });
        Self { files: files.collect(), ..Self::empty(owner) }
    }

    /// The receipt in `folder`. One that is damaged or from a later release is as good as none.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        let path = folder.join(Self::file_name());
        path.symlink_metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_BYTES)?;
        let receipt: Self = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        // These paths will be deleted, so none may lead out of the folder.
        let is_safe = |path: &String| {
            !path.contains('\0')
                && !path.starts_with(RESERVED_PREFIX)
                && inside(folder, path).is_ok()
        };
        (receipt.version == VERSION && receipt.files.keys().all(is_safe)).then_some(receipt)
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        let mut json =
            serde_json::to_vec_pretty(self).expect("a receipt holds only strings and numbers");
        json.push(b'\n');
        json
    }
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
