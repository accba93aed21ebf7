//! Finding the folder that a macro call names.

use std::env;
use std::path::PathBuf;

use syn::{Error, LitStr, Result};

pub(crate) struct Root {
    /// The folder's absolute path, which must never end up in the binary.
    pub(crate) path: PathBuf,
    /// The path as it was written.
    pub(crate) label: String,
    /// The environment variable that the path starts with.
    pub(crate) variable: Option<String>,
}

impl Root {
    pub(crate) fn resolve(literal: &LitStr) -> Result<Self> {
        let label = literal.value();
        let lookup = |name: &str| {
            env::var_os(name).map(PathBuf::from).ok_or_else(|| {
                let hint = if name == "OUT_DIR" {
                    ": Cargo sets it only for a crate with a build script"
                } else {
                    ""
                };
                Error::new(
                    literal.span(),
                    format!("the environment variable `{name}` is not set{hint}"),
                )
            })
        };
        let (variable, written) = match label.strip_prefix('$') {
            Some(rest) => {
                let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
                let name = name.trim_start_matches('{').trim_end_matches('}');
                (Some(name.to_owned()), lookup(name)?.join(rest.trim_start_matches('/')))
            }
            None => (None, PathBuf::from(&label)),
        };
        let path = if written.is_absolute() {
            written
        } else {
            lookup("CARGO_MANIFEST_DIR")?.join(written)
        };
        // `include_bytes!` would resolve a relative path against the source file.
        let path = std::path::absolute(path).map_err(|error| Error::new(literal.span(), error))?;
        Ok(Self { path, label, variable })
    }
}
