//! A one-file agent against the same on rig: its build, its size, and its CPU over loopback HTTP.
//!
//! Each is a program of its own, from `agents/`, which fails unless it gets the whole answer.

use std::process::Command;

use crate::programs::{Program, cost, ours};
use crate::table::{Unit, medians, row};
use crate::{Result, server};

const SHARED: &str = "schemars = '1'
serde = { version = '1', features = ['derive'] }
tokio = { version = '1', features = ['macros', 'rt-multi-thread'] }";

pub fn run() -> Result {
    let create = |name, dependencies: &str, source: &str| {
        Program::new(
            name,
            &format!("{dependencies}\n{SHARED}"),
            [source, include_str!("../agents/main.rs")].concat(),
        )
    };
    let programs = [
        create("agent-ours", &ours("'default', 'providers'"), include_str!("../agents/ours.rs"))?,
        create(
            "agent-rig",
            "futures = '0.3'\nrig = '=0.44.0'\nserde_json = '1'",
            include_str!("../agents/rig.rs"),
        )?,
    ];
    let print = |work, input, unit, values: &[f64]| row(work, input, unit, &["rig"], values);

    let (mut builds, mut sizes) = (Vec::new(), Vec::new());
    for program in &programs {
        program.cargo("clean")?;
        builds.push(program.cargo("build --release")?.cpu_seconds);
        sizes.push(program.binary().metadata()?.len() as f64);
    }
    print("Agent: CPU of a cold release build", "one sample", Unit::Seconds, &builds);
    print("Agent: stripped size", "", Unit::Bytes, &sizes);

    for (work, input, calls, steps, chunks) in [
        ("Agent: CPU for a streamed chunk", "50 calls of 2,000", 50, 1, 2000),
        ("Agent: CPU for a tool step", "20 turns of 40", 20, 40, 1),
    ] {
        let url = server::start(steps, chunks)?;
        let each = medians(programs.len(), 10.0, |index| {
            let mut program = Command::new(programs[index].binary());
            program.arg(&url).args([calls, steps, chunks].map(|count| count.to_string()));
            Ok(cost(&mut program)?.cpu_seconds / (calls * steps * chunks) as f64)
        })?;
        print(work, input, Unit::Seconds, &each);
    }
    Ok(())
}
