//! Pins what the compiler says. `TRYBUILD=overwrite cargo test -p embed-skill-macros` updates it.

use std::path::Path;
use std::{fs, io};

#[test]
fn compile_errors() -> io::Result<()> {
    // trybuild compiles each case in a crate of its own, and the macros start from that crate's root.
    let skills =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild/embed-skill-macros/skills");
    if skills.exists() {
        fs::remove_dir_all(&skills)?;
    }
    copy(Path::new("tests/skills"), &skills)?;
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
    Ok(())
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let entry = entry?;
        copy(&entry.path(), &to.join(entry.file_name()))
    })
}
