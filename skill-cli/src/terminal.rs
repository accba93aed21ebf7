//! Human-readable output. Colour is used only if the stream is a terminal and `NO_COLOR` is unset.
//!
//! Nothing here escapes its input: text from a skill or a model goes through `printable` first.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use embed_skill::{Diagnostic, DrawingPart};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

pub(crate) const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
const GUTTER: Style = AnsiColor::BrightBlue.on_default().bold();

pub(crate) fn err(text: impl Display) {
    // There is nowhere left to report this failure.
    let _ = anstream::stderr().write_all(text.to_string().as_bytes());
}

/// Renders `diagnostic` in rustc's colours, with a blank line after it.
pub(crate) fn draw(diagnostic: &Diagnostic) -> String {
    let level = if diagnostic.is_error() { ERROR } else { WARNING };
    let colour = |(part, text): (DrawingPart, String)| {
        let style = match part {
            DrawingPart::Level => level,
            DrawingPart::Message => BOLD,
            DrawingPart::Gutter => GUTTER,
            _ => Style::new(),
        };
        format!("{style}{text}{style:#}")
    };
    diagnostic.draw().into_iter().map(colour).collect::<String>() + "\n\n"
}

/// Shows `activity` and the elapsed time on standard error, if that is a terminal. The line appears
/// after 400 ms, and is cleared when the result is dropped.
pub(crate) fn progress(activity: &'static str) -> ProgressBar {
    let line = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        if state.elapsed() > Duration::from_millis(400) {
            let _ = write!(out, "{activity}… {:.1} s", state.elapsed().as_secs_f32());
        }
    };
    let style = ProgressStyle::with_template("{line}")
        .expect("the template is valid")
        .with_key("line", line);
    let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
