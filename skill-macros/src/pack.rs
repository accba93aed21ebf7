//! Compressing the files of one macro call.
//!
//! Files of one kind are compressed together, because two fonts or two schemas have far more
//! redundancy between them than within each.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::io::Write;

use embed_skill_format::data::{Block, SKILL_MD, Span};
use embed_skill_format::parallel_map;
use lzma_rust2::{Lzma2Options, Lzma2Writer};
use proc_macro2::Literal;
use quote::{format_ident, quote};

use crate::block_cache::{Cache, Packed};
use crate::rustc::Build;
use crate::store::{Piece, Store};

/// A block is closed at this size, which bounds the cost of reading or editing one file.
const BLOCK_BYTES: usize = 2 << 20;

/// Larger files are not compressed, because offsets in a block are 32-bit.
const MAX_FILE_BYTES: usize = 1 << 31;

/// The fastest preset that packs well. Cargo builds macros without optimisation.
const DEBUG_PRESET: u32 = 2;
/// The preset for optimised builds. Its output is a tenth smaller, and higher presets gain nothing.
const RELEASE_PRESET: u32 = 6;

/// Formats that are compressed already. Trying again would only cost time.
const COMPRESSED_EXTENSIONS: [&str; 17] = [
    "7z", "avif", "bz2", "docx", "gif", "gz", "jpeg", "jpg", "mp3", "mp4", "png", "pptx", "webp",
    "woff2", "xlsx", "zip", "zst",
];

/// Compresses the files in `store`. `call` uniquely identifies this macro call in the build.
pub(crate) fn compress<'a>(
    mut store: Store<'a>,
    build: Option<&Build>,
    call: impl Hash,
) -> Store<'a> {
    // Skip compression in rust-analyzer, which expands macros at every keystroke just for types.
    if build.is_none()
        && std::env::current_exe().is_ok_and(|exe| exe.to_string_lossy().contains("rust-analyzer"))
    {
        return store;
    }
    let blocks = group_into_blocks(&store.pieces);
    let jobs: Vec<(Vec<_>, Vec<_>)> = blocks
        .iter()
        .map(|block| {
            block
                .iter()
                .map(|&at| (&store.pieces[at].files, store.pieces[at].resource.bytes()))
                .unzip()
        })
        .collect();
    let preset =
        if build.is_some_and(|build| build.is_optimised) { RELEASE_PRESET } else { DEBUG_PRESET };
    let pack = |bytes: &[u8]| pack(bytes, preset);
    let cache = build.and_then(|build| Cache::open(build, (call, preset)));
    let results = parallel_map(&jobs, 1, &|(files, parts)| match &cache {
        Some(cache) => cache.get_or_pack(files, &parts.concat(), &pack),
        None => Packed::Bytes(pack(&parts.concat())),
    });
    if let Some(cache) = cache {
        cache.prune(&results);
    }

    for (number, (block, packed)) in blocks.iter().zip(results).enumerate() {
        let len: usize = block.iter().map(|&at| store.pieces[at].resource.size()).sum();
        // A saving of 5% or less is not worth an unpacked copy in memory.
        if packed.len() >= len - len / 20 {
            continue;
        }
        let name = format_ident!("BLOCK_{number}");
        let is_text = store.pieces[block[0]].resource.is_text();
        let packed = match packed {
            Packed::File { path, .. } => {
                store.block_files.push(path.clone().into());
                quote!(::core::include_bytes!(#path))
            }
            Packed::Bytes(bytes) => {
                let bytes = Literal::byte_string(&bytes);
                quote!(#bytes)
            }
        };
        store.blocks.extend(quote!(static #name: Block = Block::new(#packed, #len, #is_text);));
        let mut start = 0;
        for &at in block {
            let end = start + store.pieces[at].resource.size();
            store.pieces[at].packed = Some((name.clone(), Span::new(start..end)));
            start = end;
        }
    }
    store
}

/// Groups `pieces` into blocks, each a list of indices.
fn group_into_blocks(pieces: &[Piece<'_>]) -> Vec<Vec<usize>> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Kind {
        /// Kept apart from other text, because an agent needs the instructions first.
        Instructions,
        Text,
        Binary(String),
    }
    let mut kinds: BTreeMap<Kind, Vec<usize>> = BTreeMap::new();
    for (position, piece) in pieces.iter().enumerate() {
        let kind = match piece.resource.path() {
            SKILL_MD | "" => Kind::Instructions,
            _ if piece.resource.is_text() => Kind::Text,
            path => Kind::Binary(path.rsplit('.').next().unwrap_or(path).to_ascii_lowercase()),
        };
        let is_compressed = match &kind {
            Kind::Binary(extension) => COMPRESSED_EXTENSIONS.contains(&extension.as_str()),
            Kind::Instructions | Kind::Text => false,
        };
        if !is_compressed && piece.resource.size() <= MAX_FILE_BYTES {
            kinds.entry(kind).or_default().push(position);
        }
    }
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    for positions in kinds.into_values() {
        let mut filled = BLOCK_BYTES;
        for position in positions {
            match blocks.last_mut() {
                Some(open) if filled < BLOCK_BYTES => open.push(position),
                _ => {
                    blocks.push(vec![position]);
                    filled = 0;
                }
            }
            filled += pieces[position].resource.size();
        }
    }
    blocks
}

fn pack(bytes: &[u8], preset: u32) -> Vec<u8> {
    let mut options = Lzma2Options::with_preset(preset);
    options.lzma_options.dict_size = Block::dictionary_size(bytes.len());
    let mut writer = Lzma2Writer::new(Vec::new(), options);
    writer.write_all(bytes).and_then(|()| writer.finish()).expect("writing to memory cannot fail")
}
