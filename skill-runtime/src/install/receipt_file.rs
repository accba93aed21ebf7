//! Making a skill's receipt, and reading and writing it on disk.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use embed_skill_format::data::{MAX_RECEIPT_BYTES, RECEIPT, fingerprint, quote};

use crate::receipt::digest::digest;
use crate::receipt::publisher::Publisher;
use crate::receipt::{Receipt, Record, VERSION};
use crate::{Skill, json};

/// The receipt's name while the skill is being removed. Renaming it works even on a full disk.
pub(super) const RECEIPT_WHILE_REMOVING: &str = ".embed-skill.removing.json";

impl Receipt {
    /// The receipt for `skill`, with no publisher yet.
    pub(crate) fn of(skill: &Skill) -> Self {
        let mut receipt = Self {
            name: Some(skill.name().to_owned()),
            fingerprint: Some(fingerprint_of(skill, &[])),
            ..Self::default()
        };
        for file in skill.resources() {
            let (sha256, executable) = (digest(file.portable_bytes()), file.is_executable());
            receipt.files.push(Record { path: file.path().to_owned(), sha256, executable });
        }
        receipt
    }

    /// Reads the receipt in `folder`. Returns `None` if it is damaged or in a later format, or if it
    /// was written for a folder of another name: the user has then copied or renamed that folder.
    pub(crate) fn read(folder: &Path) -> Option<Self> {
        let receipt = Self::read_file(folder, RECEIPT).or_else(|| {
            let removing = Self::read_file(folder, RECEIPT_WHILE_REMOVING)?;
            let mut receipt = removing.emptied();
            for record in removing.files.iter().chain(&removing.unfinished) {
                receipt.add_unfinished(&record.path, &record.sha256);
            }
            receipt.sort();
            Some(receipt)
        })?;
        receipt.name.as_ref().is_none_or(|name| folder.ends_with(name)).then_some(receipt)
    }

    fn read_file(folder: &Path, name: &str) -> Option<Self> {
        let path = folder.join(name);
        let found = path.symlink_metadata().ok();
        let size = found.filter(|found| found.is_file() && found.len() <= MAX_RECEIPT_BYTES)?.len();
        let mut bytes = vec![0; size as usize];
        File::open(path).and_then(|mut file| file.read_exact(&mut bytes)).ok()?;
        Self::parse(&bytes)
    }

    pub(super) fn to_json(&self) -> Vec<u8> {
        let Self { name, publisher, fingerprint, files, unfinished } = self;
        let Publisher {
            owner,
            version,
            package,
            built,
            source,
            source_alias,
            path_in_set,
            sibling,
        } = publisher;
        let mut members = vec![("version", VERSION.to_string())];
        for (key, value, is_optional) in [
            ("name", name, true),
            ("owner", owner, false),
            ("owner_version", version, false),
            ("package", package, true),
            ("source", source, false),
            ("source_alias", source_alias, true),
            ("path_in_set", path_in_set, true),
            ("sibling", sibling, true),
            ("fingerprint", fingerprint, false),
        ] {
            if value.is_some() || !is_optional {
                members.push((key, json::string_or_null(value.as_deref())));
            }
        }
        members.extend(built.map(|built| ("built", built.to_string())));
        let mut records = Vec::new();
        for Record { path, sha256, executable } in files {
            let record = [("sha256", quote(sha256)), ("executable", executable.to_string())];
            records.push((path.as_str(), json::object(&record)));
        }
        members.push(("files", json::object(&records)));
        records.clear();
        for file in unfinished.chunk_by(|a, b| a.path == b.path) {
            let digests = json::array(&mut file.iter().map(|record| quote(&record.sha256)));
            records.push((&file[0].path, digests));
        }
        members.extend((!records.is_empty()).then(|| ("unfinished", json::object(&records))));
        (json::object(&members) + "\n").into_bytes()
    }
}

/// A hash of the files that `skill` has after `replacements`. For an embedded skill, computing it
/// reads none of them.
pub(crate) fn fingerprint_of(skill: &Skill, replacements: &[(String, String)]) -> String {
    let mut hash = match skill.0.fingerprint {
        0 => fingerprint::of_files(skill.resources()),
        embedded => embedded,
    };
    for (from, to) in replacements {
        let mixed = fingerprint::add(fingerprint::add(hash.into(), from.as_bytes()), to.as_bytes());
        hash = (mixed >> 64) as u64;
    }
    format!("{hash:016x}")
}
