//! The folders of skills to measure on. The generated ones are the same on every machine.

use std::fs;
use std::path::{Path, PathBuf};

use embed_skill::{Loader, Origin};
use fastrand::Rng;
use rmcp::handler::server::skill_catalog::SkillCatalog;
use walkdir::WalkDir;

use crate::{Result, scratch};

pub const GENERATED: [&str; 6] = ["small", "small×10", "set", "set×10", "many", "many×10"];

pub const DEFAULT: [&str; 4] = ["small", "set", "many", "many×10"];

pub struct Input {
    pub name: String,
    pub root: PathBuf,
    /// The folder of each skill.
    pub skills: Vec<PathBuf>,
}

impl Input {
    /// Fails unless `who` has `found` every skill, so that giving up cannot look fast.
    pub fn expect_all(&self, who: &str, found: usize) -> Result {
        let all = self.skills.len();
        if found == all {
            Ok(())
        } else {
            Err(format!("{who} found {found} of {all} skills").into())
        }
    }
}

pub fn prepare(name: &str) -> Result<Input> {
    let root = if GENERATED.contains(&name) { generate(name)? } else { select(Path::new(name))? };
    let mut skills: Vec<PathBuf> =
        fs::read_dir(&root)?.flatten().map(|entry| entry.path()).collect();
    skills.retain(|folder| folder.join("SKILL.md").is_file());
    skills.sort();
    if skills.is_empty() {
        return Err(format!("no skill in {name} is accepted by every contestant").into());
    }
    Ok(Input {
        name: Path::new(name).file_name().unwrap_or_default().to_string_lossy().into(),
        root,
        skills,
    })
}

/// Copies the skills under `folder` that every contestant accepts, so that all do the same work.
fn select(folder: &Path) -> Result<PathBuf> {
    let root = scratch().join("inputs/own").join(folder.file_name().unwrap_or_default());
    empty_folder(&root)?;
    for skill in &Loader::new().discover(folder)?.skills {
        let Origin::Folder(source) = skill.origin() else { continue };
        let is_accepted = skill.warnings().is_empty()
            && agent_skills::SkillDirectory::load(source).is_ok()
            && skref::validate(source, false).is_empty()
            && SkillCatalog::from_dir(source).is_ok();
        if is_accepted {
            copy_folder(source, &root.join(skill.name()))?;
        }
    }
    Ok(root)
}

/// Makes `folder`, and removes all that is in it.
pub fn empty_folder(folder: &Path) -> Result {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// Makes `to` a copy of `from`.
pub fn copy_folder(from: &Path, to: &Path) -> Result {
    empty_folder(to)?;
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

/// Reads every file under `folder`, as a program must whose library does not.
pub fn read_all(folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let files =
        WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| Ok(fs::read(file.path()).map(|bytes| (file.into_path(), bytes))?)).collect()
}

fn generate(name: &str) -> Result<PathBuf> {
    let root = scratch().join("inputs").join(name.replace('×', "-x"));
    if root.exists() {
        return Ok(root);
    }
    let (shape, times) = name.split_once('×').map_or((name, 1), |(shape, _)| (shape, 10));
    let (skills, references, average) = match shape {
        "small" => (1, 3 * times - 1, 6_700),
        "set" => (17 * times, 12, 9_000),
        _ => (1000 * times, 2, 3_300),
    };
    let partial = root.with_extension("partial");
    let mut writer = Writer::new();
    let mut shared = Vec::new();
    for skill in 0..skills {
        let write = |path: String, bytes: &[u8]| -> Result {
            let path = partial.join(format!("skill-{skill}/{path}"));
            fs::create_dir_all(path.parent().unwrap_or(&partial))?;
            Ok(fs::write(path, bytes)?)
        };
        let description = writer.words(30);
        let head =
            format!("---\nname: skill-{skill}\ndescription: {description}\nlicense: MIT\n---\n");
        write(
            "SKILL.md".into(),
            (head + "Read [this](references/0.md).\n" + &writer.prose(average)).as_bytes(),
        )?;
        for reference in 0..references {
            write(format!("references/{reference}.md"), writer.prose(average).as_bytes())?;
        }
        // Of every 17 skills in a set, one is mostly fonts, and three carry the same schemas.
        match skill % 17 {
            _ if shape != "set" => {}
            0 => {
                shared = (0..40).map(|_| writer.prose(25_000)).collect();
                (0..54).try_for_each(|font| {
                    write(format!("fonts/{font}.ttf"), &writer.font(100_000))
                })?;
            }
            1..=3 => (0..)
                .zip(&shared)
                .try_for_each(|(n, schema)| write(format!("schemas/{n}.xsd"), schema.as_bytes()))?,
            _ => {}
        }
    }
    fs::rename(partial, &root)?;
    Ok(root)
}

/// Makes text and binary data that compress about as well as real prose and fonts do.
struct Writer {
    rng: Rng,
    vocabulary: Vec<String>,
}

impl Writer {
    fn new() -> Self {
        let mut rng = Rng::with_seed(1);
        let vocabulary =
            (0..2000).map(|_| (0..rng.usize(3..10)).map(|_| rng.lowercase()).collect()).collect();
        Self { rng, vocabulary }
    }

    fn words(&mut self, count: usize) -> String {
        // A few words are common and most are rare.
        let pick = |_| self.vocabulary[2000_f64.powf(self.rng.f64()) as usize - 1].as_str();
        (0..count).map(pick).collect::<Vec<_>>().join(" ")
    }

    fn prose(&mut self, average: usize) -> String {
        let (mut text, size) = (String::new(), self.rng.usize(average / 2..average * 3 / 2));
        while text.len() < size {
            let [title, code, first, second] = [3, 1, 12, 14].map(|count| self.words(count));
            text += &format!("\n## {title}\n\n- `{code}` — {first}.\n- {second}.\n");
        }
        text
    }

    /// Outlines: runs of small numbers, many of them variations of earlier ones.
    fn font(&mut self, size: usize) -> Vec<u8> {
        let mut bytes = vec![0, 1, 0, 0];
        while bytes.len() < size {
            if bytes.len() > 100 && self.rng.bool() {
                let from = self.rng.usize(bytes.len().saturating_sub(20_000)..bytes.len() - 24);
                bytes.extend_from_within(from..from + self.rng.usize(4..24));
            } else {
                (0..6).for_each(|_| {
                    bytes.extend(((self.rng.f64().powi(3) * 900.0) as u16).to_be_bytes())
                });
            }
        }
        bytes
    }
}
