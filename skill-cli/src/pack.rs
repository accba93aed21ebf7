//! `pack`: skills as an archive.

use std::io::Write;
use std::path::{Path, PathBuf};

use embed_skill::printable_line;
use indicatif::DecimalBytes;

use crate::args::Pack;
use crate::failure::Failure;
use crate::output;
use crate::skills;
use crate::terminal::{self, count, draw};

pub(crate) fn pack(Pack { source, output }: &Pack) -> Result<(), Failure> {
    let loaded = skills::discover(&source.rules.loader().check_tokens(), &source.path);
    skills::report(&loaded, &source.path, &source.rules)?;
    if !loaded.failures.is_empty() {
        return Err(Failure::Error("nothing was packed, because a skill has errors".into()));
    }
    let output = output.clone().unwrap_or_else(|| match loaded.skills.iter().as_slice() {
        [only] => PathBuf::from(format!("{}.skill", only.name())),
        _ => PathBuf::from("skills.zip"),
    });
    let folder = output.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
    let cannot_write = |error| Failure::Error(format!("cannot write {output:?}: {error}"));

    let real_folder = folder.canonicalize().map_err(cannot_write)?;
    let mut sources =
        loaded.skills.iter().filter_map(|skill| skills::source(skill)?.canonicalize().ok());
    if sources.any(|source| real_folder.starts_with(source)) {
        let message = "the archive would be inside the skill, and the next one would hold it";
        return Err(Failure::Usage(format!("{message}: give another place with --output")));
    }

    let archive = loaded.skills.pack()?;
    archive.warnings().iter().for_each(|warning| terminal::err(draw(warning)));
    // Write a temporary file and rename it, so that an existing archive is replaced atomically.
    let write = || {
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(archive.bytes())?;
        file.persist(&output).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(cannot_write)?;
    output::print(format_args!(
        "{}: {}, {}\n",
        printable_line(&output.to_string_lossy()),
        count(loaded.skills.len(), "skill"),
        DecimalBytes(archive.bytes().len() as u64)
    ))
}
