//! One small program, written with each way of embedding skills.
//!
//! It reads every name and description, then looks up one file many times. It prints how many
//! skills it saw, and the seconds for each of the two.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait4::{ResUse, Wait4};

use crate::inputs::{Input, copy_folder};
use crate::{Result, scratch};

#[derive(Clone, Copy)]
pub enum Stack {
    Ours,
    OursCompressed,
    /// With the default features, which add the loader.
    OursDefault,
    IncludeDir,
    RustEmbed,
    RustEmbedCompressed,
}

const PARSER: &str = "serde = { version = '1', features = ['derive'] }\nserde_yaml = '0.9'";

const PARSE: &str = r#"
#[derive(serde::Deserialize)]
struct Frontmatter { name: String, description: String }
fn see_file(skill_md: &[u8]) -> usize {
    let yaml = std::str::from_utf8(skill_md).unwrap().split("\n---").next().unwrap();
    let Frontmatter { name, description } = serde_yaml::from_str(yaml).unwrap();
    see(&name, &description)
}"#;

const MAIN: &str = r#"
use std::{hint::black_box, time::Instant};
fn see(name: &str, description: &str) -> usize {
    black_box((name.as_bytes()[0], description.as_bytes()[0]));
    1
}
fn main() {
    black_box(Instant::now().elapsed());
    let start = Instant::now();
    let skills = list();
    let listed = start.elapsed();
    assert!(find() > 0);
    let start = Instant::now();
    (0..200).for_each(|_| assert!(black_box(find()) > 0));
    let found = start.elapsed();
    println!("{skills} {} {}", listed.as_secs_f64(), found.as_secs_f64() / 200.0);
}"#;

impl Stack {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ours => "ours",
            Self::OursCompressed => "ours-compressed",
            Self::OursDefault => "ours-default",
            Self::IncludeDir => "include_dir",
            Self::RustEmbed => "rust-embed",
            Self::RustEmbedCompressed => "rust-embed-compressed",
        }
    }

    fn dependencies(self) -> String {
        // Without `debug-embed`, a debug build embeds nothing.
        let rust_embed = |more| {
            format!(
                "rust-embed = {{ version = '=8.14.0', features = ['debug-embed', {more}] }}\n{PARSER}"
            )
        };
        match self {
            Self::Ours => ours("'embed'"),
            Self::OursCompressed => ours("'compress'"),
            Self::OursDefault => ours("'default'"),
            Self::IncludeDir => format!("include_dir = '=0.7.4'\n{PARSER}"),
            Self::RustEmbed => rust_embed(""),
            Self::RustEmbedCompressed => rust_embed("'compression'"),
        }
    }

    fn source(self, input: &Input) -> String {
        let skill =
            input.skills[input.skills.len() / 2].file_name().unwrap_or_default().to_string_lossy();
        let ours = |option| {
            format!(
                "static ALL: embed_skill::SkillSet = embed_skill::embed_skills!(\"skills\", {option});
                fn list() -> usize {{ black_box(&ALL).iter().map(|s| see(s.name(), s.description())).sum() }}
                fn find() -> usize {{ ALL.get(black_box({skill:?})).unwrap().resource(black_box(\"SKILL.md\")).unwrap().bytes().len() }}"
            )
        };
        let path = format!("{skill}/SKILL.md");
        let embedding = match self {
            Self::Ours | Self::OursDefault => ours(""),
            Self::OursCompressed => ours("compress"),
            Self::IncludeDir => format!(
                "static ALL: include_dir::Dir = include_dir::include_dir!(\"$CARGO_MANIFEST_DIR/skills\"); {PARSE}
                fn list() -> usize {{
                    let files = ALL.dirs().flat_map(|dir| dir.files().find(|file| file.path().ends_with(\"SKILL.md\")));
                    files.map(|file| see_file(file.contents())).sum()
                }}
                fn find() -> usize {{ ALL.get_file(black_box({path:?})).unwrap().contents().len() }}"
            ),
            Self::RustEmbed | Self::RustEmbedCompressed => format!(
                "#[derive(rust_embed::Embed)] #[folder = \"skills\"] struct All; {PARSE}
                fn list() -> usize {{
                    let paths = All::iter().filter(|path| path.split_once('/').is_some_and(|(_, rest)| rest == \"SKILL.md\"));
                    paths.map(|path| see_file(&All::get(&path).unwrap().data)).sum()
                }}
                fn find() -> usize {{ All::get(black_box({path:?})).unwrap().data.len() }}"
            ),
        };
        // The macro reports its warnings as deprecations, and public skills have some.
        format!("#![allow(deprecated)]\n{embedding}{MAIN}")
    }
}

/// A crate on disk, with a build folder of its own.
pub struct Program {
    pub folder: PathBuf,
    source: String,
}

impl Program {
    pub fn create(stack: Stack, input: &Input) -> Result<Self> {
        let program = Self::new(stack.name(), &stack.dependencies(), stack.source(input))?;
        copy_folder(&input.root, &program.folder.join("skills"))?;
        Ok(program)
    }

    pub fn new(name: &str, dependencies: &str, source: String) -> Result<Self> {
        let program = Self { folder: scratch().join("programs").join(name), source };
        fs::create_dir_all(program.folder.join("src"))?;
        let head = "[workspace]\n[package]\nname = 'program'\nedition = '2024'\n[profile.release]\nstrip = true";
        // Cargo compiles path dependencies incrementally, but not those from a registry.
        let head = format!("{head}\n[profile.dev.package.'*']\nincremental = false");
        fs::write(
            program.folder.join("Cargo.toml"),
            format!("{head}\n[dependencies]\n{dependencies}\n"),
        )?;
        program.edit()?;
        program.cargo("fetch")?;
        Ok(program)
    }

    /// Changes a function in the file that holds the macro call, below it.
    pub fn edit(&self) -> Result {
        let function =
            format!("#[allow(dead_code)] fn edited() -> u32 {{ {} }}", fastrand::u32(..));
        Ok(fs::write(self.folder.join("src/main.rs"), format!("{}\n{function}\n", self.source))?)
    }

    pub fn cargo(&self, arguments: &str) -> Result<Cost> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments.split(' '))
            .arg("--quiet")
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", "target");
        cost(&mut cargo)
    }

    pub fn binary(&self) -> PathBuf {
        self.folder.join("target/release/program").with_extension(std::env::consts::EXE_EXTENSION)
    }

    /// Runs the release build, and gives the numbers that it prints.
    pub fn run(&self) -> Result<Vec<f64>> {
        let output = String::from_utf8(Command::new(self.binary()).output()?.stdout)?;
        output.split_whitespace().map(|number| Ok(number.parse()?)).collect()
    }
}

/// The line of a manifest that depends on embed-skill with `features` alone.
pub fn ours(features: &str) -> String {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../skill-runtime");
    format!(
        "embed-skill = {{ path = {runtime:?}, default-features = false, features = [{features}] }}"
    )
}

/// The resources that a process and its children used.
pub struct Cost {
    pub cpu_seconds: f64,
    /// The peak memory of the largest process.
    pub peak_bytes: f64,
}

/// Runs `command`, which must succeed.
pub fn cost(command: &mut Command) -> Result<Cost> {
    let ended = command.stdout(Stdio::null()).spawn()?.wait4()?;
    if !ended.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(Cost::from(ended))
}

/// Runs `command`, and gives what it prints, whatever its exit code.
pub fn run_for_output(command: &mut Command) -> Result<(String, Cost)> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let output = std::io::read_to_string(child.stdout.take().ok_or("no output")?)?;
    Ok((output, child.wait4()?.into()))
}

impl From<ResUse> for Cost {
    fn from(ResUse { rusage, .. }: ResUse) -> Self {
        Self {
            cpu_seconds: (rusage.utime + rusage.stime).as_secs_f64(),
            peak_bytes: rusage.maxrss as f64,
        }
    }
}
