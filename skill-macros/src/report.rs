//! Diagnostics as compiler errors and warnings, pointing at the user's path literal.

use embed_skill_format::data::{Class, Diagnostic, Level};
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

/// A block that stops the build with each of `messages`.
///
/// The block's value is the last `compile_error!`, which fits any type, so no type error follows.
pub(crate) fn errors(messages: impl IntoIterator<Item = String>, span: Span) -> TokenStream {
    let errors =
        messages.into_iter().map(|message| quote_spanned!(span=> compile_error!(#message)));
    quote_spanned!(span=> { #(#errors);* })
}

/// The rendered diagnostic, without the leading `error` or `warning`, which the compiler adds.
pub(crate) fn message(diagnostic: &Diagnostic) -> String {
    diagnostic.0.draw("").into_iter().map(|(_, text)| text).collect()
}

/// False if the caller chose to let this fault pass.
pub(crate) fn should_warn(diagnostic: &Diagnostic) -> bool {
    match diagnostic.0.level {
        Level::Warning => diagnostic.0.code.class() != Class::Strict,
        level => level == Level::Mistake,
    }
}

/// An item that makes the compiler warn.
///
/// Using something deprecated is the only way for a macro to warn on stable Rust.
pub(crate) fn warning(note: &str, span: Span) -> TokenStream {
    let usage = quote_spanned!(span=> SKILL_WARNING);
    quote::quote! {
        const _: () = {
            #[deprecated(note = #note)]
            const SKILL_WARNING: () = ();
            #usage
        };
    }
}
