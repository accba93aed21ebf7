//! A skill as `static` items. Every struct is taken apart in full, so no new field can be forgotten.
//!
//! The names used here come from the runtime's `__private` module. Users' text is always a literal.
//! There are no calls of `const fn`s for each file, because the compiler would run them at every build.

use embed_skill_format::data::{
    Diagnostic, DiagnosticData, Excerpt, Instructions, Resource, ResourceData, SkillData,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::store::Store;

pub(crate) fn skill_name(index: usize) -> Ident {
    format_ident!("SKILL_{index}")
}

/// The names and descriptions of all skills, as one string.
#[derive(Default)]
pub(crate) struct NamesAndDescriptions(String);

impl NamesAndDescriptions {
    fn add(&mut self, text: &str) -> TokenStream {
        let (start, end) = (self.0.len(), self.0.len() + text.len());
        self.0.push_str(text);
        quote!(#start..#end)
    }

    pub(crate) fn item(&self) -> TokenStream {
        let text = &self.0;
        quote!(const NAMES_AND_DESCRIPTIONS: &str = #text;)
    }
}

/// The item that describes the macro call, whose path is `label`.
pub(crate) fn embedding(label: &str, exclude: &[String], names: &[&str]) -> TokenStream {
    let [package, version] =
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| option(std::env::var(name).ok()));
    let names = names.join("/");
    quote! {
        static EMBEDDING: Embedding = Embedding {
            package: #package,
            version: #version,
            path: #label,
            exclude: &[#(#exclude),*],
            names: #names,
        };
    }
}

/// The data is a `static`, so that it is in the binary once even if the handle to it is a `const`.
pub(crate) fn skill(
    index: usize,
    skill: &SkillData,
    fingerprint: u64,
    store: &Store<'_>,
    strings: &mut NamesAndDescriptions,
) -> TokenStream {
    let SkillData {
        names_and_descriptions: _,
        name: _,
        description: _,
        license,
        compatibility,
        allowed_tools,
        meta,
        source,
        origin: _,
        fingerprint: _,
        instructions,
        resources,
        explicitly_included,
        warnings,
    } = skill;
    let [name, description] = [skill.name(), skill.description()].map(|text| strings.add(text));
    let [license, compatibility] = [license, compatibility]
        .map(|text| option(text.as_ref().map(|text| quote!(Borrowed(#text)))));
    let allowed_tools = allowed_tools.iter().map(|tool| quote!(Borrowed(#tool)));
    let meta = meta.iter().map(|(key, value)| quote!((Borrowed(#key), Borrowed(#value))));
    let source = format!("embedded:{source}");
    let explicitly_included = explicitly_included.iter().map(|path| quote!(Borrowed(#path)));
    let instructions = match instructions {
        Instructions::Within { resource, start, end } => {
            quote!(Instructions::Within { resource: #resource, start: #start, end: #end })
        }
        Instructions::Apart(contents) => {
            let contents = store.expression(contents);
            quote!(Instructions::Apart(#contents))
        }
    };
    let resources = resources.iter().map(|file| resource(file, store));
    let warnings = warnings.iter().map(diagnostic);
    let item = skill_name(index);
    quote! {
        static #item: SkillData = SkillData {
            names_and_descriptions: Borrowed(NAMES_AND_DESCRIPTIONS),
            name: #name,
            description: #description,
            license: #license,
            compatibility: #compatibility,
            allowed_tools: Borrowed(&[#(#allowed_tools),*]),
            meta: Borrowed(&[#(#meta),*]),
            source: Borrowed(#source),
            origin: Origin::Embedded(&EMBEDDING),
            fingerprint: #fingerprint,
            instructions: #instructions,
            resources: Borrowed(&[#(#resources),*]),
            explicitly_included: Borrowed(&[#(#explicitly_included),*]),
            warnings: Borrowed(&[#(#warnings),*]),
        };
    }
}

fn resource(resource: &Resource, store: &Store<'_>) -> TokenStream {
    let ResourceData { path, media_type, is_executable, contents } = &resource.0;
    let contents = store.expression(contents);
    quote! {
        Resource(ResourceData {
            path: Borrowed(#path),
            media_type: #media_type,
            is_executable: #is_executable,
            contents: #contents,
        })
    }
}

fn diagnostic(diagnostic: &Diagnostic) -> TokenStream {
    let DiagnosticData { code, level, message, help, file, excerpt } = &diagnostic.0;
    let code = format_ident!("{}", format!("{code:?}"));
    let level = format_ident!("{}", format!("{level:?}"));
    let excerpt =
        option(excerpt.as_ref().map(|Excerpt { line, column, text, mark_offset, mark_width }| {
            quote! {
                Excerpt {
                    line: #line,
                    column: #column,
                    text: Borrowed(#text),
                    mark_offset: #mark_offset,
                    mark_width: #mark_width,
                }
            }
        }));
    quote! {
        Diagnostic(DiagnosticData {
            code: Code::#code,
            level: Level::#level,
            message: Borrowed(#message),
            help: Borrowed(#help),
            file: Borrowed(#file),
            excerpt: #excerpt,
        })
    }
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}
