//! Deciding how each file's bytes get into the binary, so that identical files are stored once.

use std::path::{Path, PathBuf};

use embed_skill_format::data::{Origin, Resource, SKILL_MD, SkillData, Span};
use embed_skill_format::{Reading, sort_by};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// A debug build embeds more text than this as bytes, whose UTF-8 is checked when they are read.
/// rustc escapes all that `include_str!` includes, which takes a sixth of a large set's rebuild.
const MAX_DEBUG_STR_BYTES: usize = 1 << 20;

/// The bytes of one file, or of several equal ones.
pub(crate) struct Piece<'a> {
    /// The first file that has these bytes.
    pub(crate) resource: &'a Resource,
    /// The files on disk with these bytes. Normalised instructions and archive members have none.
    pub(crate) files: Vec<PathBuf>,
    /// The name of the compressed block that holds the bytes, and their span in it.
    pub(crate) packed: Option<(Ident, Span)>,
    uses: usize,
}

/// Where the bytes of a file are in the expansion.
pub(crate) enum Place {
    /// In this expression of type `&str`.
    Str(TokenStream),
    /// In this expression of type `&[u8]`.
    Bytes(TokenStream),
    /// In a part of the block with this name.
    Packed(Ident, Span),
}

pub(crate) struct Store<'a> {
    /// The distinct file contents, in order of first use.
    pub(crate) pieces: Vec<Piece<'a>>,
    /// The items for the compressed blocks.
    pub(crate) blocks: TokenStream,
    /// The files in the build folder that those items include.
    pub(crate) block_files: Vec<PathBuf>,
    /// A lookup table, sorted by [`key`]: one file for each piece, with its index in `pieces`.
    positions: Vec<(&'a Resource, Option<usize>)>,
    /// See [`MAX_DEBUG_STR_BYTES`].
    has_text_as_bytes: bool,
}

impl<'a> Store<'a> {
    pub(crate) fn new(skills: &[(&Reading, &'a SkillData)], is_debug_build: bool) -> Self {
        let all_files = skills.iter().flat_map(|(_, skill)| &*skill.tables.resources);
        let mut positions: Vec<_> = all_files.map(|file| (file, None)).collect();
        sort_by(&mut positions, &|a, b| key(a.0).cmp(&key(b.0)));
        positions.dedup_by_key(|(file, _)| key(file));

        let texts = positions.iter().filter_map(|(file, _)| file.text());
        let has_text_as_bytes =
            is_debug_build && texts.map(str::len).sum::<usize>() > MAX_DEBUG_STR_BYTES;
        let (blocks, block_files) = (TokenStream::new(), Vec::new());
        let mut store =
            Self { pieces: Vec::new(), blocks, block_files, positions, has_text_as_bytes };
        for (reading, skill) in skills {
            for resource in &*skill.tables.resources {
                let path = match resource.path() {
                    _ if !matches!(skill.tables.origin, Origin::Folder(_)) => None,
                    "" => None,
                    SKILL_MD => Some(reading.directory.join(&reading.main_file)),
                    path => Some(reading.directory.join(path)),
                };
                store.add(resource, path);
            }
        }
        store
    }

    fn add(&mut self, resource: &'a Resource, path: Option<PathBuf>) {
        let found = self.find(resource);
        let position = *self.positions[found].1.get_or_insert(self.pieces.len());
        if position == self.pieces.len() {
            self.pieces.push(Piece { resource, files: Vec::new(), packed: None, uses: 0 });
        }
        self.pieces[position].files.extend(path);
        self.pieces[position].uses += 1;
    }

    /// The index in `positions` of the entry with the same bytes as `file`.
    fn find(&self, file: &Resource) -> usize {
        self.positions.partition_point(|(other, _)| key(other) < key(file))
    }

    fn piece_of(&self, file: &Resource) -> usize {
        self.positions[self.find(file)].1.expect("every file has a piece")
    }

    pub(crate) fn is_packed(&self, file: &Resource) -> bool {
        self.pieces[self.piece_of(file)].packed.is_some()
    }

    pub(crate) fn place_of(&self, file: &Resource) -> Place {
        let position = self.piece_of(file);
        let expression = match &self.pieces[position] {
            Piece { packed: Some((block, part)), .. } => {
                return Place::Packed(block.clone(), *part);
            }
            piece @ Piece { uses: 1, .. } => self.expression(piece),
            _ => shared_name(position).into_token_stream(),
        };
        if self.as_str(file).is_some() { Place::Str(expression) } else { Place::Bytes(expression) }
    }

    /// The text of `file`, if it is to be embedded as a `&str`.
    fn as_str<'f>(&self, file: &'f Resource) -> Option<&'f str> {
        file.text().filter(|_| !self.has_text_as_bytes)
    }

    fn expression(&self, Piece { resource, files, .. }: &Piece<'_>) -> TokenStream {
        // The compiler includes a file much faster than it parses a literal of the same size.
        match (files.first().and_then(|file| includable_path(file)), self.as_str(resource)) {
            (Some(path), Some(_)) => quote!(::core::include_str!(#path)),
            (Some(path), None) => quote!(::core::include_bytes!(#path)),
            (None, Some(text)) => text.into_token_stream(),
            (None, None) => Literal::byte_string(resource.bytes()).into_token_stream(),
        }
    }

    /// The `static`s and `const`s that a [`Place`] can refer to.
    pub(crate) fn items(&self) -> TokenStream {
        let mut items = self.blocks.clone();
        for (position, piece) in self.pieces.iter().enumerate() {
            if piece.uses > 1 && piece.packed.is_none() {
                let (name, value) = (shared_name(position), self.expression(piece));
                let kind =
                    if self.as_str(piece.resource).is_some() { quote!(str) } else { quote!([u8]) };
                items.extend(quote!(const #name: &#kind = #value;));
            }
        }
        items
    }

    /// Items that make Cargo track the files that no expression includes: duplicates and compressed
    /// files. Cargo then notices a deletion even if the folder's mtime looks old. The items add
    /// nothing to the binary.
    pub(crate) fn track_other_files(&self) -> TokenStream {
        let files = self
            .pieces
            .iter()
            .flat_map(|piece| piece.files.iter().skip(piece.packed.is_none().into()));
        let paths = files.filter_map(|file| includable_path(file));
        quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)*)
    }
}

fn shared_name(position: usize) -> Ident {
    format_ident!("SHARED_{position}")
}

/// The length comes first, so that few comparisons have to look at the bytes.
fn key(file: &Resource) -> (usize, bool, &[u8]) {
    (file.size(), file.is_text(), file.bytes())
}

/// `path` as a string, unless it has characters that rustc's dep-info file cannot escape.
pub(crate) fn includable_path(path: &Path) -> Option<&str> {
    let text = path.to_str()?;
    let has = |byte| text.as_bytes().contains(&byte);
    let has_unescapable =
        has(b'\n') || has(b'\r') || has(b'\t') || (cfg!(unix) && has(b'\\')) || text.ends_with(' ');
    (!has_unescapable
        && (text.is_ascii() || !text.contains(|c: char| c.is_whitespace() && c != ' ')))
    .then_some(text)
}
