//! `not-portable`, for names that cannot be installed on Windows or macOS.

use super::{MAX_REPORTED, Subject};
use crate::data::{Code, path};
use crate::report::fault::Fault;

pub(super) fn check(subject: &Subject<'_>) -> Vec<Fault> {
    let (mut faults, mut by_lower_case) = (Vec::new(), Vec::new());
    let mut report = |path: &str, message: String| {
        faults.push(Fault::new(Code::NotPortable, message, "rename it").in_file(path));
    };
    for file in subject.resources {
        if let Some(name) = file.path().split('/').find(|name| !path::is_windows_name(name)) {
            report(file.path(), format!("Windows cannot have a file or folder called `{name}`"));
        }
        // With `\0` after each name, a file sorts just before the contents of a folder of its name.
        by_lower_case.push((file.path().to_lowercase().replace('/', "\0") + "\0", file.path()));
    }
    crate::sort_by(&mut by_lower_case, &Ord::cmp);
    for pair in by_lower_case.windows(2).filter(|pair| pair[1].0.starts_with(&pair[0].0)) {
        report(
            pair[1].1,
            format!(
                "`{}` and `{}` cannot both exist where names ignore case, as on Windows and macOS",
                pair[0].1, pair[1].1
            ),
        );
    }
    faults.truncate(MAX_REPORTED);
    faults
}
