//! The CPU of a whole `check`, from the start of a process to its report, against the linter agnix.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use embed_skill::{Loader, Report};

use crate::Result;
use crate::inputs::Input;
use crate::programs::run_for_output;
use crate::table::{Unit, medians, row};

pub const PROBE: &str = "--probe-check";

/// Prints nothing unless agnix is on the PATH.
pub fn run(input: &Input) -> Result {
    let version = Command::new("agnix").arg("--version").output();
    if version.is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Ok(());
    }
    let ours = || -> Result<f64> {
        let (report, cost) =
            run_for_output(Command::new(std::env::current_exe()?).arg(PROBE).arg(&input.root))?;
        input.expect_all("`check`", report.lines().last().unwrap_or_default().parse()?)?;
        Ok(cost.cpu_seconds)
    };
    // agnix exits with an error if a skill has findings, so its report must show that it ran.
    let agnix = || -> Result<f64> {
        let (report, cost) = run_for_output(
            Command::new("agnix").args(["--format", "json"]).current_dir(&input.root),
        )?;
        let checked = serde_json::from_str::<serde_json::Value>(&report)?["files_checked"].as_u64();
        input.expect_all("agnix", input.skills.len().min(checked.unwrap_or(0) as usize))?;
        Ok(cost.cpu_seconds)
    };
    let times = medians(2, 1.0, |index| if index == 0 { ours() } else { agnix() })?;
    row("CPU of `check`, as a process", &input.name, Unit::Seconds, &["agnix"], &times);
    Ok(())
}

/// Prints what the command would, and then the number of skills.
pub fn probe(root: &Path) -> Result {
    let reports = Loader::new().check(root)?;
    let drawn = reports.iter().flat_map(Report::diagnostics).map(|found| format!("{found}\n"));
    println!("{}{}", drawn.collect::<String>(), reports.len());
    Ok(())
}
