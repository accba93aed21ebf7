//! Writing skills as a zip file.

use std::io::{self, Write};

use rawzip::path::EntryPath;
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, DataDescriptorOutput, ZipArchiveWriter};

use crate::data::{Resource, SkillData};
use crate::parallel_map;

/// The time of every file: 1980-02-01, which the format can hold in every time zone.
const MODIFIED: i64 = 318_211_200;

/// Builds a zip with a folder for each skill. It is reproducible.
///
/// # Errors
///
/// If a path is longer than the format allows.
pub fn write_archive(skills: &[&SkillData]) -> io::Result<Vec<u8>> {
    let files: Vec<(&str, &Resource)> = skills
        .iter()
        .flat_map(|skill| skill.resources().iter().map(|file| (skill.name(), file)))
        .collect();
    let packed = parallel_map(&files, 4, &|(_, file)| {
        let bytes = file.portable_bytes();
        let summary = DataDescriptorOutput::new(rawzip::crc32(bytes), bytes.len() as u64);
        (miniz_oxide::deflate::compress_to_vec(bytes, 6), summary)
    });
    let write = || -> Result<Vec<u8>, rawzip::Error> {
        let mut archive = ZipArchiveWriter::new(Vec::new());
        for ((name, file), (deflated, summary)) in files.iter().zip(packed) {
            let (mut entry, _) = archive
                .new_file(EntryPath::conformant(format!("{name}/{}", file.path())))
                .compression_method(CompressionMethod::DEFLATE)
                .last_modified(UtcDateTime::from_unix(MODIFIED))
                .unix_permissions(if file.is_executable() { 0o100755 } else { 0o100644 })
                .start()?;
            entry.write_all(&deflated)?;
            entry.finish(summary)?;
        }
        archive.finish()
    };
    write().map_err(io::Error::other)
}
