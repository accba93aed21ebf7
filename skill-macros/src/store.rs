//! Deciding how the bytes of each file get into the binary, so that equal files are there once.

use std::path::{Path, PathBuf};

use embed_skill_format::data::{Contents, Instructions, Origin, SKILL_MD, SkillData};
use embed_skill_format::{Reading, sort_by};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// One distinct run of bytes.
pub(crate) struct Piece<'a> {
    pub(crate) contents: &'a Contents,
    /// The files that hold it. Normalised instructions, and the files of an archive, are in none.
    pub(crate) files: Vec<PathBuf>,
    /// Whether an agent needs it first: SKILL.md, or the instructions in it.
    #[cfg_attr(not(feature = "compress"), expect(dead_code))]
    pub(crate) is_main: bool,
    /// The expression for it, if that is not an `include_bytes!` of its file.
    pub(crate) packed: Option<TokenStream>,
    uses: usize,
}

pub(crate) struct Store<'a> {
    /// In the order of first use.
    pub(crate) pieces: Vec<Piece<'a>>,
    /// The items that `packed` expressions refer to.
    pub(crate) blocks: TokenStream,
    /// The distinct contents, sorted by [`key`], each with its position in `pieces`.
    positions: Vec<(&'a Contents, Option<usize>)>,
}

impl<'a> Store<'a> {
    pub(crate) fn new(skills: &[(&Reading, &'a SkillData)]) -> Self {
        let mut uses = Vec::new();
        for (reading, skill) in skills {
            let is_on_disk = matches!(skill.origin, Origin::Folder(_));
            for resource in skill.resources() {
                let (path, contents) = (resource.path(), &resource.0.contents);
                let is_main = path == SKILL_MD;
                let file = reading.directory.join(if is_main { &reading.main_file } else { path });
                uses.push((contents, is_on_disk.then_some(file), is_main));
            }
            if let Instructions::Apart(contents) = &skill.instructions {
                uses.push((contents, None, true));
            }
        }
        let mut positions: Vec<_> = uses.iter().map(|(contents, ..)| (*contents, None)).collect();
        sort_by(&mut positions, &|a, b| key(a.0).cmp(&key(b.0)));
        positions.dedup_by_key(|(contents, _)| key(contents));

        let mut store = Self { pieces: Vec::new(), blocks: TokenStream::new(), positions };
        for (contents, file, is_main) in uses {
            let found = store.find(contents);
            let position = *store.positions[found].1.get_or_insert(store.pieces.len());
            if position == store.pieces.len() {
                store.pieces.push(Piece {
                    contents,
                    files: Vec::new(),
                    is_main,
                    packed: None,
                    uses: 0,
                });
            }
            store.pieces[position].files.extend(file);
            store.pieces[position].uses += 1;
        }
        store
    }

    /// Where `contents` are in `positions`.
    fn find(&self, contents: &Contents) -> usize {
        self.positions.partition_point(|(other, _)| key(other) < key(contents))
    }

    /// The expression for `contents`, which are those of a file in the store.
    pub(crate) fn expression(&self, contents: &Contents) -> TokenStream {
        let position = self.positions[self.find(contents)].1.expect("every file has a piece");
        match &self.pieces[position] {
            Piece { uses: 1, .. } => self.pieces[position].expression(),
            _ => {
                let name = format_ident!("SHARED_{position}");
                quote!(#name)
            }
        }
    }

    /// The items that the expressions refer to.
    pub(crate) fn items(&self) -> TokenStream {
        let shared = self.pieces.iter().enumerate().filter(|(_, piece)| piece.uses > 1);
        let shared = shared.map(|(position, piece)| {
            let (name, value) = (format_ident!("SHARED_{position}"), piece.expression());
            quote!(const #name: Contents = #value;)
        });
        let blocks = &self.blocks;
        quote!(#blocks #(#shared)*)
    }

    /// Items that tell Cargo of the files that no expression includes: copies, and packed files.
    /// Then it notices when one is gone, even if its folder looks old. They add nothing to the binary.
    pub(crate) fn list_other_files(&self) -> TokenStream {
        let files = self
            .pieces
            .iter()
            .flat_map(|piece| piece.files.iter().skip(piece.packed.is_none().into()));
        let paths = files.filter_map(|file| includable(file));
        quote!(#(const _: &[u8] = ::core::include_bytes!(#paths);)*)
    }
}

impl Piece<'_> {
    fn expression(&self) -> TokenStream {
        if let Some(packed) = &self.packed {
            return packed.clone();
        }
        // The compiler takes a file much faster than a literal of the same size.
        match (self.files.first().and_then(|file| includable(file)), self.contents.text()) {
            (Some(path), Some(_)) => quote!(Text(Borrowed(::core::include_str!(#path)))),
            (Some(path), None) => quote!(Binary(Borrowed(::core::include_bytes!(#path)))),
            (None, Some(text)) => quote!(Text(Borrowed(#text))),
            (None, None) => {
                let bytes = Literal::byte_string(self.contents.bytes());
                quote!(Binary(Borrowed(#bytes)))
            }
        }
    }
}

/// The length comes first, so that few comparisons have to look at the bytes.
fn key(contents: &Contents) -> (usize, &[u8]) {
    (contents.bytes().len(), contents.bytes())
}

/// `path` as text, unless it would garble the dependency file, which has no way to escape these.
pub(crate) fn includable(path: &Path) -> Option<&str> {
    let text = path.to_str()?;
    let has = |byte| text.as_bytes().contains(&byte);
    let is_garbling =
        has(b'\n') || has(b'\r') || has(b'\t') || (cfg!(unix) && has(b'\\')) || text.ends_with(' ');
    (!is_garbling && (text.is_ascii() || !text.contains(|c: char| c.is_whitespace() && c != ' ')))
        .then_some(text)
}
