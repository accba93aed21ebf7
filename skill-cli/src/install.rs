//! `install` and `uninstall`.

use embed_skill::{
    InstallReport, Installer, SkillSet, WriteError, printable, project_skills_dir, user_skills_dir,
};

use crate::args::Install;
use crate::failure::{Failure, conclude};
use crate::skills;
use crate::terminal::{self, BOLD};

pub(crate) fn install(args: &Install) -> Result<(), Failure> {
    with_installer(args, |installer, skills| installer.install(skills))
}

pub(crate) fn uninstall(args: &Install) -> Result<(), Failure> {
    with_installer(args, |installer, skills| installer.uninstall(skills))
}

fn with_installer(
    args: &Install,
    work: fn(&Installer, &SkillSet) -> Result<InstallReport, WriteError>,
) -> Result<(), Failure> {
    let destination = match &args.destination {
        Some(folder) => folder.clone(),
        None if args.project => project_skills_dir(""),
        None => user_skills_dir()
            .ok_or(Failure::Misuse("there is no home folder: give a destination".into()))?,
    };
    let mut installer = Installer::new(&destination).owner("embed-skill");
    if args.dry_run {
        installer = installer.dry_run();
    }
    if args.force {
        installer = installer.force();
    }
    let loaded = skills::load(&args.path, &args.rules)?;
    let report = {
        let _progress = terminal::progress("writing");
        work(&installer, &loaded.skills)?
    };

    let note = if args.dry_run { " (a dry run: nothing was changed)" } else { "" };
    let heading = format!("{BOLD}{}{BOLD:#}{note}", printable(&destination.to_string_lossy()));
    conclude(
        terminal::out(format_args!("{heading}\n{report}\n")),
        report.is_complete() && !loaded.had_failures,
    )
}
