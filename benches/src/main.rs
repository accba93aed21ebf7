//! embed-skill and its peers, side by side. `docs/performance.md` explains each row.
//!
//! ```sh
//! cargo run --release --manifest-path benches/Cargo.toml -- [PART…] [INPUT…]
//! ```
//!
//! A part is `cold`, `tool`, `builds`, `runtime`, `refresh`, `threads` or `agent`. An input is one
//! of [`inputs::GENERATED`], or a folder with skills under it. The default is all parts, on
//! [`inputs::DEFAULT`].

mod agent;
mod agnix;
mod builds;
mod features;
mod inputs;
mod mcp;
mod programs;
mod refresh;
mod runtime;
mod server;
mod table;
mod threads;
mod tool;

use std::path::{Path, PathBuf};

use embed_skill::BoxError;

type Result<T = ()> = std::result::Result<T, BoxError>;

const PARTS: [&str; 7] = ["cold", "tool", "builds", "runtime", "refresh", "threads", "agent"];

fn main() -> Result {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (parts, mut names): (Vec<&str>, Vec<&str>) =
        args.iter().map(String::as_str).partition(|arg| PARTS.contains(arg));
    if let [runtime::MEMORY_PROBE, folder] = names[..] {
        return runtime::probe_memory(Path::new(folder));
    }
    if let [agnix::PROBE, folder] = names[..] {
        return agnix::probe(Path::new(folder));
    }
    if names == [refresh::PROBE] {
        return refresh::probe();
    }
    if names.is_empty() {
        names.extend(inputs::DEFAULT);
    }
    let wants = |part| parts.is_empty() || parts.contains(&part);
    let prepare = || names.iter().map(|name| inputs::prepare(name));

    table::header();
    // Builds come first: a child's peak memory counts this process's, which grows later.
    if wants("cold") {
        builds::cold(&inputs::prepare("small")?)?;
    }
    if wants("tool") {
        tool::run(&inputs::prepare("small")?)?;
    }
    if wants("builds") {
        prepare().try_for_each(|input| builds::warm(&input?, !parts.is_empty()))?;
    }
    if wants("runtime") {
        prepare().try_for_each(|input| runtime::run(&input?))?;
        features::commands()?;
    }
    if wants("refresh") {
        refresh::run()?;
    }
    if wants("threads") {
        threads::run()?;
    }
    if wants("agent") {
        agent::run()?;
    }
    Ok(())
}

/// Where generated inputs and programs are kept.
fn scratch() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/scratch")
}
