//! What embedding costs a build and a binary.

use std::process::Command;

use crate::inputs::{Input, empty_folder};
use crate::programs::{Program, Stack, cost};
use crate::table::{Unit, medians, row, time};
use crate::{Result, scratch};

/// Builds from nothing, dependencies included.
pub fn cold(input: &Input) -> Result {
    let programs =
        create(&[Stack::Ours, Stack::OursDefault, Stack::IncludeDir, Stack::RustEmbed], input)?;
    // The README's first command, without the run.
    let first_command = || {
        let target = scratch().join("first-command");
        empty_folder(&target)?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "-p", "tour", "--target-dir"]).arg(target);
        time(|| cost(cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))))
    };
    let times = medians(programs.len() + 1, 170.0, |index| {
        let Some(program) = programs.get(index) else { return first_command() };
        program.cargo("clean")?;
        time(|| program.cargo("build"))
    })?;
    for (work, ours) in [
        ("Cold debug build, `embed`", times[0]),
        ("Cold debug build, default features", times[1]),
        ("The README's first command, cold", times[4]),
    ] {
        row(
            work,
            &input.name,
            Unit::Seconds,
            &["include_dir", "rust-embed"],
            &[ours, times[2], times[3]],
        );
    }
    Ok(())
}

/// Rebuilds after an edit, and the binaries' size and speed. The largest inputs are skipped unless
/// the user asked for this part by name.
pub fn warm(input: &Input, is_asked_for: bool) -> Result {
    // With 10,000 skills, the peers' builds take minutes.
    if input.skills.len() > 1000 && !is_asked_for {
        return Ok(());
    }
    compare("", &[Stack::Ours, Stack::IncludeDir, Stack::RustEmbed], input)?;
    // With more skills, each of rust-embed's compressed builds can take many minutes.
    if input.skills.len() < 100 {
        compare(", compressed", &[Stack::OursCompressed, Stack::RustEmbedCompressed], input)?;
    }
    Ok(())
}

fn create(stacks: &[Stack], input: &Input) -> Result<Vec<Program>> {
    stacks.iter().map(|stack| Program::create(*stack, input)).collect()
}

fn compare(variant: &str, stacks: &[Stack], input: &Input) -> Result {
    let programs = create(stacks, input)?;
    let peers: Vec<&str> =
        stacks[1..].iter().map(|stack| stack.name().trim_end_matches("-compressed")).collect();
    let print = |work: &str, unit, values: &[f64]| {
        row(&format!("{work}{variant}"), &input.name, unit, &peers, values)
    };
    let each = |measure: &dyn Fn(&Program) -> Result<f64>| {
        programs.iter().map(measure).collect::<Result<Vec<f64>>>()
    };

    // The first build may come too soon after the copy for a macro to trust the files' times.
    for program in programs.iter().chain(&programs) {
        program.edit()?;
        program.cargo("build")?;
    }
    let mut peaks = vec![0.0; programs.len()];
    let times = medians(programs.len(), if variant.is_empty() { 25.0 } else { 0.0 }, |index| {
        programs[index].edit()?;
        time(|| programs[index].cargo("build").map(|cost| peaks[index] = cost.peak_bytes))
    })?;
    print("Rebuild after an edit", Unit::Seconds, &times);
    print("Peak memory of that rebuild (one sample)", Unit::Bytes, &peaks);
    let first_build = |program: &Program| {
        forget_what_macros_kept(program)?;
        program.edit()?;
        time(|| program.cargo("build"))
    };
    print("Rebuild with nothing cached (one sample)", Unit::Seconds, &each(&first_build)?);

    programs.iter().try_for_each(|program| program.cargo("build --release").map(drop))?;
    print(
        "Stripped binary",
        Unit::Bytes,
        &each(&|program| Ok(program.binary().metadata()?.len() as f64))?,
    );
    for (work, column) in [("First access to every name and description", 1), ("Look up a file", 2)]
    {
        let times = medians(programs.len(), 1.0, |index| match &programs[index].run()?[..] {
            printed @ [skills, _, _] if *skills == input.skills.len() as f64 => Ok(printed[column]),
            _ => Err(format!("{} did not see every skill", stacks[index].name()).into()),
        })?;
        print(work, Unit::Seconds, &times);
    }
    Ok(())
}

fn forget_what_macros_kept(program: &Program) -> Result {
    for entry in program.folder.join("target/debug/deps").read_dir()? {
        let path = entry?.path();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("packed") => std::fs::remove_dir_all(path)?,
            Some("memo") => std::fs::remove_file(path)?,
            _ => {}
        }
    }
    Ok(())
}
