//! Making Cargo rebuild when a file is added to a folder, with no build script.
//!
//! `include_bytes!` puts a file in rustc's dependency list, so Cargo notices when that file
//! changes. It cannot notice a file that was not there. But Cargo resolves links in that list, and
//! watches a *folder* in it recursively. So the expansion is
//!
//! ```text
//! concat!(include_str!(marker), watch!(marker, folder))
//! ```
//!
//! where `marker` is an empty file in the build folder. `include_str!` lists it, and `watch!`,
//! which runs next, replaces it with a link to the folder.
//!
//! None of this ever fails a build. `proc_macro::tracked::path` will replace it once it is stable.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{LitStr, Token};

use crate::rustc::{Build, fingerprint};
use crate::store::includable;

/// The items that have Cargo watch `root`, or `None` if this build cannot be made to.
pub(crate) fn arm(build: &Build, runtime: &TokenTree, root: &Path) -> Option<TokenStream> {
    // Pointing a link elsewhere changes only the folder that holds it. If that folder holds the
    // build too, watching it would rebuild every time.
    let holders = root.ancestors().filter(|path| path.is_symlink()).filter_map(Path::parent);
    let real_build = build.folder.canonicalize().ok()?;
    let package = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let holders = holders.filter(|holder| {
        holder.starts_with(&package)
            && holder.canonicalize().is_ok_and(|real| !real_build.starts_with(real))
    });
    std::iter::once(root).chain(holders).map(|folder| arm_one(build, runtime, folder)).collect()
}

fn arm_one(build: &Build, runtime: &TokenTree, folder: &Path) -> Option<TokenStream> {
    // Two calls for one folder must not share a marker: one would find the other's link.
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    let marker = build
        .folder
        .join(format!("embed-skill-{}.watch", fingerprint((&build.unit, folder, call))));
    let (marker_text, folder_text) = (includable(&marker)?, folder.to_str()?);

    // This proves that links can be made here. And if a compiler cache now skips the real run, the
    // dependency list that it restores still finds its marker.
    link(&marker, folder).ok()?;
    if build.is_listing_inputs {
        return Some(TokenStream::new());
    }
    remove(&marker);
    fs::File::create_new(&marker).ok()?;
    Some(quote! {
        const _: &str = ::core::concat!(
            ::core::include_str!(#marker_text),
            #runtime::__private::watch!(#marker_text, #folder_text),
        );
    })
}

/// Expands `watch!(marker, folder)`.
pub(crate) fn finish(input: TokenStream) -> TokenStream {
    let paths = |input: ParseStream<'_>| {
        let (marker, _, folder): (LitStr, Token![,], LitStr) =
            (input.parse()?, input.parse()?, input.parse()?);
        Ok((marker.value(), folder.value()))
    };
    if let Ok((marker, folder)) = paths.parse2(input) {
        // If this fails the marker is gone, and Cargo rebuilds: slow, but not stale.
        let _ = link(Path::new(&marker), Path::new(&folder));
    }
    quote!("")
}

/// An item that makes `expansion` an input of the crate, when a compiler cache asks for those.
///
/// Such a cache looks only at the contents of included files. It would miss a new name or mode.
pub(crate) fn stamp(build: &Build, expansion: &TokenStream) -> Option<TokenStream> {
    if !build.is_listing_inputs {
        return None;
    }
    let stamp = fingerprint(expansion.to_string());
    let file = build.folder.join(format!("embed-skill-{}-{stamp}.stamp", build.unit));
    let path = includable(&file)?;
    fs::write(path, stamp).ok()?;
    Some(quote!(
        const _: &str = ::core::include_str!(#path);
    ))
}

fn remove(marker: &Path) {
    // A junction is a folder to Windows. Neither call touches what a link points at.
    let _ = fs::remove_file(marker).or_else(|_| fs::remove_dir(marker));
}

fn link(marker: &Path, folder: &Path) -> io::Result<()> {
    remove(marker);
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder, marker);
    // Unlike a symbolic link, a junction needs no privilege.
    #[cfg(windows)]
    return junction::create(folder, marker);
}
