//! Compressing the files of one macro call.
//!
//! Files of one kind are compressed together, because two fonts or two schemas share far more with
//! each other than each does with itself.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::io::Write;

use embed_skill_format::data::Block;
use embed_skill_format::parallel_map;
use lzma_rust2::{Lzma2Options, Lzma2Writer};
use proc_macro2::Literal;
use quote::{format_ident, quote};

use crate::cache::{Cache, Packed};
use crate::rustc::Build;
use crate::store::{Piece, Store};

/// A block is closed at this size. It bounds the work for one file read, and for one file edited.
const BLOCK_BYTES: usize = 2 << 20;

/// The fastest preset that packs well. Cargo builds macros without optimisation.
const PRESET: u32 = 2;

/// Formats that are compressed already. Trying again would only cost time.
const DENSE: [&str; 17] = [
    "7z", "avif", "bz2", "docx", "gif", "gz", "jpeg", "jpg", "mp3", "mp4", "png", "pptx", "webp",
    "woff2", "xlsx", "zip", "zst",
];

/// `call` tells this macro call from the others in the build.
pub(crate) fn compress<'a>(
    mut store: Store<'a>,
    build: Option<&Build>,
    call: impl Hash,
) -> Store<'a> {
    // An editor expands macros at every keystroke, only for their types.
    if build.is_none()
        && std::env::current_exe().is_ok_and(|exe| exe.to_string_lossy().contains("rust-analyzer"))
    {
        return store;
    }
    let blocks = plan(&store.pieces);
    let jobs: Vec<(Vec<_>, Vec<_>)> = blocks
        .iter()
        .map(|block| {
            block
                .iter()
                .map(|&at| (&store.pieces[at].files, store.pieces[at].contents.bytes()))
                .unzip()
        })
        .collect();
    let cache = build.and_then(|build| Cache::open(build, call));
    let results = parallel_map(&jobs, 1, |(files, parts)| match &cache {
        Some(cache) => cache.get_or_pack(files, &parts.concat(), pack),
        None => Packed::Bytes(pack(&parts.concat())),
    });
    if let Some(cache) = cache {
        cache.prune(&results);
    }

    for (number, (block, packed)) in blocks.iter().zip(results).enumerate() {
        let len: usize = block.iter().map(|&at| store.pieces[at].contents.bytes().len()).sum();
        // A gain this small is not worth a copy in memory.
        if packed.len() >= len - len / 20 {
            continue;
        }
        let name = format_ident!("BLOCK_{number}");
        let is_text = store.pieces[block[0]].contents.text().is_some();
        let packed = match packed {
            Packed::File { path, .. } => quote!(::core::include_bytes!(#path)),
            Packed::Bytes(bytes) => {
                let bytes = Literal::byte_string(&bytes);
                quote!(#bytes)
            }
        };
        store.blocks.extend(quote!(static #name: Block = Block::new(#packed, #len, #is_text);));
        let mut start = 0;
        for &at in block {
            let end = start + store.pieces[at].contents.bytes().len();
            store.pieces[at].packed = Some(quote!(Contents::Packed(&#name, #start, #end)));
            start = end;
        }
    }
    store
}

/// Groups the positions of `pieces` into blocks.
fn plan(pieces: &[Piece<'_>]) -> Vec<Vec<usize>> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Kind {
        Main,
        Text,
        Binary(String),
    }
    let mut kinds: BTreeMap<Kind, Vec<usize>> = BTreeMap::new();
    for (position, piece) in pieces.iter().enumerate() {
        let extension = || piece.files.first()?.extension()?.to_str().map(str::to_ascii_lowercase);
        let kind = match piece.contents.text() {
            Some(_) if piece.is_main => Kind::Main,
            Some(_) => Kind::Text,
            None => Kind::Binary(extension().unwrap_or_default()),
        };
        if !matches!(&kind, Kind::Binary(extension) if DENSE.contains(&extension.as_str())) {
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
            filled += pieces[position].contents.bytes().len();
        }
    }
    blocks
}

fn pack(bytes: &[u8]) -> Vec<u8> {
    let mut options = Lzma2Options::with_preset(PRESET);
    options.lzma_options.dict_size = Block::dictionary_size(bytes.len());
    let mut writer = Lzma2Writer::new(Vec::new(), options);
    writer.write_all(bytes).and_then(|()| writer.finish()).expect("writing to memory cannot fail")
}
