//! Measuring, and printing the results as a Markdown table.

use std::hint::black_box;
use std::time::Instant;

use crate::Result;

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Bytes,
}

pub fn header() {
    println!("| Work | Input | Ours | Peers (ours ÷ theirs) |\n|---|---|---|---|");
}

/// The first value is ours.
pub fn row(work: &str, input: &str, unit: Unit, names: &[&str], values: &[f64]) {
    let peer = |(name, value): (&&str, &f64)| {
        let ratio = values[0] / value;
        format!(
            "{name} {} ({ratio:.digits$}×)",
            show(*value, unit),
            digits = if ratio < 0.05 || (0.99..1.01).contains(&ratio) { 4 } else { 2 }
        )
    };
    let peers: Vec<String> = names.iter().zip(&values[1..]).map(peer).collect();
    println!("| {work} | {input} | {} | {} |", show(values[0], unit), peers.join(", "));
}

fn show(value: f64, unit: Unit) -> String {
    let scales: &[(f64, &str)] = match unit {
        Unit::Seconds => &[(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
        Unit::Bytes => &[(1e6, "MB"), (1e3, "kB")],
    };
    let (scale, name) =
        scales.iter().find(|(scale, _)| value >= *scale).unwrap_or(&scales[scales.len() - 1]);
    let value = value / scale;
    format!(
        "{value:.digits$} {name}",
        digits = usize::from(value < 100.0) + usize::from(value < 10.0)
    )
}

/// The median result of each of `count` contestants, who take turns so that noise hits all alike.
///
/// There are three rounds, and more for as long as `budget` seconds last.
pub fn medians(
    count: usize,
    budget: f64,
    mut measure: impl FnMut(usize) -> Result<f64>,
) -> Result<Vec<f64>> {
    let mut samples = vec![Vec::new(); count];
    let start = Instant::now();
    while samples[0].len() < 3
        || (samples[0].len() < 1001 && start.elapsed().as_secs_f64() < budget)
    {
        for (index, samples) in samples.iter_mut().enumerate() {
            samples.push(measure(index)?);
        }
    }
    let median = |mut samples: Vec<f64>| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    };
    Ok(samples.into_iter().map(median).collect())
}

/// How long `work` takes. Dropping its result is not counted.
pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    let _result = black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

pub type Timed<'a> = &'a dyn Fn() -> Result<f64>;

/// Prints a row that compares `ours` with each of `peers`.
pub fn race(work: &str, input: &str, ours: Timed<'_>, peers: &[(&str, Timed<'_>)]) -> Result {
    let times =
        medians(
            1 + peers.len(),
            1.0,
            |index| if index == 0 { ours() } else { peers[index - 1].1() },
        )?;
    row(work, input, Unit::Seconds, &Vec::from_iter(peers.iter().map(|(name, _)| *name)), &times);
    Ok(())
}
