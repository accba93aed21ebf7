//! A skill as `static` items. Every struct is taken apart in full, so no new field can be forgotten.
//!
//! The names used here come from the runtime's `__private` module. Users' text is always a literal.

use embed_skill_format::data::{
    Diagnostic, DiagnosticData, Excerpt, Instructions, Resource, SkillData,
};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::store::Store;

pub(crate) fn skill_name(index: usize) -> Ident {
    format_ident!("SKILL_{index}")
}

/// All names and descriptions as one string. Apart, the linker would scatter them among the files,
/// and listing the skills would bring in a page of the binary for each.
#[derive(Default)]
pub(crate) struct Headings(String);

impl Headings {
    fn add(&mut self, text: &str) -> TokenStream {
        let (start, len) = (self.0.len(), text.len());
        self.0.push_str(text);
        quote!(part(HEADINGS, #start, #len))
    }

    pub(crate) fn item(&self) -> TokenStream {
        let text = &self.0;
        quote!(static HEADINGS: &str = #text;)
    }
}

/// The data is a `static`, so that it is in the binary once even if the handle to it is a `const`.
pub(crate) fn skill(
    index: usize,
    skill: &SkillData,
    store: &Store<'_>,
    headings: &mut Headings,
) -> TokenStream {
    let SkillData {
        name,
        description,
        license,
        compatibility,
        allowed_tools,
        meta,
        source,
        package: _,
        instructions,
        resources,
        warnings,
    } = skill;
    let [name, description] = [name, description].map(|text| headings.add(text));
    let [license, compatibility] = [license, compatibility]
        .map(|text| option(text.as_ref().map(|text| quote!(Borrowed(#text)))));
    let allowed_tools = allowed_tools.iter().map(|tool| quote!(Borrowed(#tool)));
    let meta = meta.iter().map(|(key, value)| quote!((Borrowed(#key), Borrowed(#value))));
    let source = format!("embedded:{source}");
    let package = option(std::env::var("CARGO_PKG_NAME").ok());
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
            name: #name,
            description: #description,
            license: #license,
            compatibility: #compatibility,
            allowed_tools: Borrowed(&[#(#allowed_tools),*]),
            meta: Borrowed(&[#(#meta),*]),
            source: Borrowed(#source),
            package: #package,
            instructions: #instructions,
            resources: Borrowed(&[#(#resources),*]),
            warnings: Borrowed(&[#(#warnings),*]),
        };
    }
}

fn resource(resource: &Resource, store: &Store<'_>) -> TokenStream {
    let (path, media_type, is_executable, contents) = resource.parts();
    let contents = store.expression(contents);
    quote!(resource(#path, #media_type, #is_executable, #contents))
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
