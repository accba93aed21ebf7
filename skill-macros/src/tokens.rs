//! Generating `static` items for skills. Structs are fully destructured, so no field is forgotten.
//!
//! The names used here come from the runtime's `__private` module. Users' text is always a literal.
//! The compiler parses the output at every rebuild, so it uses as few tokens as possible.

use embed_skill_format::data::{
    Attributes, Diagnostic, DiagnosticData, Excerpt, Location, MediaType, Origin, Resource,
    SKILL_MD, SkillData, Span, Tables, fingerprint, path,
};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::store::{Place, Store};

/// Skills are split into groups, because compile time is superlinear in the size of one `static`.
const SKILLS_PER_TABLE: usize = 16;

/// Descriptions up to this total size are copied next to the names, so that listing the skills
/// touches few pages of the binary. The rest point into their SKILL.md, which takes no extra room.
const MAX_COPIED_DESCRIPTION_BYTES: usize = 32 << 10;

/// The item that describes the macro call, whose path is `label`.
pub(crate) fn embedding(label: &str, exclude: &[String], skills: &[&SkillData]) -> TokenStream {
    let [package, version] =
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| option(std::env::var(name).ok()));
    let names = Vec::from_iter(skills.iter().map(|skill| skill.name())).join("/");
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

/// The items that hold `skills`, and an expression of type `Skill` for each.
///
/// The data is in `static`s, so it is in the binary once even if the handle is a `const`.
pub(crate) fn skills(skills: &[&SkillData], store: &Store<'_>) -> (TokenStream, Vec<TokenStream>) {
    let (mut items, mut handles) = (TokenStream::new(), Vec::new());
    let (mut attributes, mut description_bytes) = (AttributeConstants::default(), 0);
    for (number, skills) in skills.chunks(SKILLS_PER_TABLE).enumerate() {
        let mut group = Group {
            store,
            attributes: &mut attributes,
            strings: Tables::new(Origin::Code),
            resources: Vec::new(),
            warnings: Vec::new(),
        };
        let (tables, data) = (format_ident!("TABLES_{number}"), format_ident!("DATA_{number}"));
        let mut values = Vec::new();
        for (position, skill) in skills.iter().enumerate() {
            description_bytes += skill.description().len();
            let fields = group.add(skill, description_bytes <= MAX_COPIED_DESCRIPTION_BYTES);
            values.push(quote!(SkillData { tables: Static(&#tables), #fields }));
            handles.push(quote!(skill(&#data[#position])));
        }
        let (count, contents) = (skills.len(), group.into_tables());
        items.extend(quote! {
            static #tables: Tables = #contents;
            static #data: [SkillData; #count] = [#(#values),*];
        });
    }
    items.extend(attributes.items);
    (items, handles)
}

/// The skills that share one `Tables`.
struct Group<'a> {
    store: &'a Store<'a>,
    attributes: &'a mut AttributeConstants,
    /// Only its text and its lists are used.
    strings: Tables,
    resources: Vec<TokenStream>,
    warnings: Vec<TokenStream>,
}

impl Group<'_> {
    /// Adds the data of `skill` to the group, and returns its field initialisers except `tables`.
    fn add(&mut self, skill: &SkillData, copies_description: bool) -> TokenStream {
        let SkillData {
            tables,
            name,
            description: _,
            license,
            compatibility,
            source: _,
            allowed_tools,
            meta,
            installed: _,
            instructions,
            resources,
            warnings: _,
            fingerprint: _,
        } = skill;
        let first_file = self.resources.len() as u32;
        let in_skill_md = if copies_description { None } else { self.description_in_file(skill) };
        let description = in_skill_md
            .unwrap_or_else(|| Location::InText(self.strings.add_text(skill.description())));
        let [description, instructions] = [description, *instructions].map(|found| match found {
            Location::InText(part) => {
                let part = span(part);
                quote!(InText(#part))
            }
            Location::InResource(position, part) => {
                let (position, part) = (first_file + position, span(part));
                quote!(InResource(#position, #part))
            }
        });
        let [name, license, compatibility] = [name, license, compatibility]
            .map(|text| span(self.strings.add_text(tables.text(*text))));
        let source = span(self.strings.add_text(&format!("embedded:{}", skill.source())));
        let [allowed_tools, meta] =
            [allowed_tools, meta].map(|list| span(self.strings.add_list(&mut tables.list(*list))));

        for file in &*tables.resources {
            let attributes = self.attributes.name_of(file.attributes());
            self.resources.push(resource(file, &attributes, self.store));
        }
        let resources = span(Span(first_file + resources.0, first_file + resources.1));
        let first_warning = self.warnings.len();
        self.warnings.extend(skill.warnings().iter().map(diagnostic));
        let warnings = span(Span::new(first_warning..self.warnings.len()));
        let fingerprint = fingerprint::of_files(skill.resources());
        quote! {
            name: #name,
            description: #description,
            license: #license,
            compatibility: #compatibility,
            source: #source,
            allowed_tools: #allowed_tools,
            meta: #meta,
            installed: EMPTY,
            instructions: #instructions,
            resources: #resources,
            warnings: #warnings,
            fingerprint: #fingerprint,
        }
    }

    /// Finds the description in SKILL.md. `None` if it is not there verbatim, or is compressed.
    fn description_in_file(&self, skill: &SkillData) -> Option<Location> {
        let position = path::find(skill.resources(), SKILL_MD).ok()?;
        let (file, description) = (&skill.resources()[position], skill.description());
        let start = file.text().filter(|_| !self.store.is_packed(file))?.find(description)?;
        Some(Location::InResource(position as u32, Span::new(start..start + description.len())))
    }

    fn into_tables(self) -> TokenStream {
        let Self { strings, resources, warnings, .. } = self;
        let Tables { text, list_items, origin: _, resources: _, warnings: _ } = &strings;
        let list_items = list_items.iter().copied().map(span);
        quote! {
            Tables {
                origin: Origin::Embedded(&EMBEDDING),
                text: Borrowed(#text),
                list_items: Borrowed(&[#(#list_items),*]),
                resources: Borrowed(&[#(#resources),*]),
                warnings: Borrowed(&[#(#warnings),*]),
            }
        }
    }
}

fn span(Span(start, end): Span) -> TokenStream {
    if start == end {
        return quote!(EMPTY);
    }
    let [start, end] = [start, end].map(Literal::u32_unsuffixed);
    quote!(Span(#start, #end))
}

/// The constants for the distinct `Attributes`, by their names. Most files share one of a few.
#[derive(Default)]
struct AttributeConstants {
    names: Vec<String>,
    items: TokenStream,
}

impl AttributeConstants {
    fn name_of(&mut self, Attributes { media_type, is_executable }: Attributes) -> Ident {
        let (kind, row) = match media_type {
            MediaType::Text(row) => ("Text", row),
            MediaType::Binary(row) => ("Binary", row),
        };
        let name = format!("{}_{row}_{}", kind.to_uppercase(), u8::from(is_executable));
        let (constant, kind) = (format_ident!("{name}"), format_ident!("{kind}"));
        if !self.names.contains(&name) {
            self.names.push(name);
            self.items.extend(quote! {
                const #constant: Attributes = Attributes {
                    media_type: MediaType::#kind(#row),
                    is_executable: #is_executable
                };
            });
        }
        constant
    }
}

fn resource(file: &Resource, attributes: &Ident, store: &Store<'_>) -> TokenStream {
    let path = file.path();
    match store.place_of(file) {
        Place::Str(text) => quote!(Resource(Text(#path, #attributes, #text))),
        Place::Bytes(bytes) => quote!(Resource(Bytes(#path, #attributes, #bytes))),
        Place::Packed(block, part) => {
            let part = span(part);
            quote!(Resource(Packed(#path, #attributes, &#block, #part)))
        }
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
