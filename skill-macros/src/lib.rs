//! The procedural macros of [`embed-skill`]. Depend on that crate, which wraps and documents them.
//!
//! They validate no skills themselves: they call the reader, and turn its result into tokens.
//!
//! [`embed-skill`]: https://docs.rs/embed-skill

mod args;
#[cfg(feature = "compress")]
mod block_cache;
mod expand;
mod hash;
mod inputs;
mod memo;
#[cfg(feature = "compress")]
mod pack;
mod packaging;
mod report;
mod root;
mod rustc;
mod store;
mod tokens;
mod watch;

use proc_macro::TokenStream;

use expand::Target;

/// Takes `$crate`, then the arguments of `embed_skill!`.
#[proc_macro]
pub fn embed_skill(input: TokenStream) -> TokenStream {
    expand::expand(input.into(), Target::One).into()
}

/// Takes `$crate`, then the arguments of `embed_skills!`.
#[proc_macro]
pub fn embed_skills(input: TokenStream) -> TokenStream {
    expand::expand(input.into(), Target::Set).into()
}
