//! A zip file as a tree. Nothing is unpacked until the walk asks for it, and nothing to disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oem_cp::code_table::DECODING_TABLE_CP437;
use oem_cp::decode_string_complete_table;
use rawzip::{CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder};

use crate::data::{Code, Origin};
use crate::files::tree::{Folder, Kind, Stat, Tree};
use crate::report::fault::Fault;
use crate::{Limits, Listing};

/// The MS-DOS dates that mark an archive as `pack`'s: 1980-02-01, and no date at all.
const PACKED_DATES: [u16; 2] = [2 << 5 | 1, 0];

/// An open zip file. Paths inside it start with the archive's own path.
pub(super) struct Archive {
    path: PathBuf,
    listing: Listing<Member>,
    /// Whether the comment is a commit's ID, as in any archive that Git or GitHub made.
    is_from_git: bool,
    is_packed: bool,
}

/// A file in the archive.
struct Member {
    zip: Arc<ZipArchive<FileReader>>,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    is_encrypted: bool,
    checksum: u32,
}

impl Archive {
    /// Reads the list of files. The size and search limits apply to the archive as a whole.
    pub(super) fn open(path: &Path, limits: &Limits) -> Result<Self, Fault> {
        let Limits { max_bytes, max_depth, max_search_folders, .. } = *limits;
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let file = File::open(path).map_err(Fault::unreadable)?;
        let zip = Arc::new(ZipArchive::from_file(file, &mut buffer).map_err(damaged)?);
        if zip.entries_hint() > max_search_folders {
            let what = "the archive has too many entries";
            return Err(Fault::limit(what, "max_search_folders", max_search_folders));
        }

        let (mut listing, mut entries, mut bytes) =
            (Listing::default(), zip.entries(&mut buffer), 0);
        let mut is_packed = true;
        for _ in 0..zip.entries_hint() {
            let entry = entries.next_entry().map_err(damaged)?;
            let entry = entry.ok_or_else(|| damaged("its list of files ends early"))?;
            let name = name_of(entry.file_path().as_bytes(), entry.flags().is_utf8())?;
            if name.ends_with('/') || name.starts_with("__MACOSX/") {
                continue;
            }
            is_packed &= PACKED_DATES.contains(&entry.last_modified_dos().packed_date());
            let size = entry.uncompressed_size_hint();
            bytes = size.saturating_add(bytes);
            if bytes > max_bytes {
                let what = "with this file the archive is too large";
                return Err(Fault::limit(what, "max_bytes", max_bytes).in_file(name));
            }
            // Allow twice `max_depth`: once for the search, and once inside a skill.
            if name.split('/').count() as u64 / 2 > max_depth {
                let what = "folders are nested too deeply";
                return Err(Fault::limit(what, "max_depth", max_depth).in_file(name));
            }
            let kind = if entry.mode().is_symlink() { Kind::Link } else { Kind::File };
            let member = Member {
                zip: Arc::clone(&zip),
                place: entry.wayfinder(),
                method: entry.compression_method(),
                is_encrypted: entry.flags().is_encrypted(),
                checksum: entry.crc32(),
            };
            listing.add(&name, Stat { kind, size, mode: entry.mode().permissions() }, member)?;
        }
        if entries.next_entry().is_ok_and(|entry| entry.is_some()) {
            return Err(damaged("it has more files than it declares"));
        }
        let mut comment = Vec::new();
        zip.comment().read_to_end(&mut comment).map_err(damaged)?;
        let is_from_git = comment.len() >= 40 && comment.iter().all(u8::is_ascii_hexdigit);
        Ok(Self { path: path.to_owned(), listing, is_from_git, is_packed })
    }
}

/// A member's path, with `/` between its names.
///
/// Without the UTF-8 flag, the format says that a name is in code page 437, as Windows Explorer
/// writes it. macOS and Info-ZIP write UTF-8 without setting the flag.
fn name_of(written: &[u8], is_marked_utf8: bool) -> Result<String, Fault> {
    let name = match std::str::from_utf8(written) {
        Err(_) if !is_marked_utf8 => decode_string_complete_table(written, &DECODING_TABLE_CP437),
        Err(_) => return Err(damaged("a name that it marks as UTF-8 is not UTF-8")),
        Ok(name) => name.to_owned(),
    };
    if matches!(written, [_, b':', ..]) {
        let help = "make the archive again, with relative paths";
        return Err(Fault::new(Code::InvalidPath, format!("`{name}` starts with a drive"), help));
    }
    Ok(name.replace('\\', "/"))
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    let message = format!("this is not a whole zip archive: {cause}");
    Fault::new(Code::Unreadable, message, "download or make it again")
}

impl Member {
    /// Unpacks no more than `size` bytes, whatever the data holds.
    fn read(&self, size: usize) -> io::Result<Vec<u8>> {
        if self.is_encrypted {
            return Err(io::Error::other("the archive has a password"));
        }
        let entry = self.zip.get_entry(self.place).map_err(io::Error::other)?;
        let mut stored = Vec::new();
        // Deflate can expand incompressible data a little, but never by this much.
        entry.reader().take(size as u64 * 2 + 256).read_to_end(&mut stored)?;
        let bytes = match self.method {
            CompressionMethod::STORE => Some(stored),
            CompressionMethod::DEFLATE => {
                miniz_oxide::inflate::decompress_to_vec_with_limit(&stored, size).ok()
            }
            other => {
                return Err(io::Error::other(format!("it is packed with {other}, not Deflate")));
            }
        };
        bytes
            .filter(|bytes| bytes.len() == size && rawzip::crc32(bytes) == self.checksum)
            .ok_or_else(|| {
                io::Error::other("the archive is damaged: the file's size or checksum is wrong")
            })
    }
}

impl Tree for Archive {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Folder + '_>> {
        let inner = path.strip_prefix(&self.path).map_err(io::Error::other)?;
        self.listing.open(inner.iter(), &Member::read)
    }

    fn origin(&self, _: &Path) -> Origin {
        Origin::Archive(std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone()))
    }

    fn is_packed(&self) -> bool {
        self.is_packed
    }

    fn is_named(&self, path: &Path) -> bool {
        let is_repository = path.parent() == Some(&self.path)
            && self.open(&self.path).is_ok_and(|top| top.entries().len() == 1)
            && (self.is_from_git || ends_with_git_ref(&path.to_string_lossy()));
        path != self.path && !is_repository
    }
}

/// Whether a folder is named as GitHub names a download: `REPOSITORY-main` or `REPOSITORY-1.2.0`.
fn ends_with_git_ref(name: &str) -> bool {
    let is_version = |end: &str| {
        end.contains('.')
            && end.trim_start_matches('v').split('.').all(|n| n.parse::<u32>().is_ok())
    };
    name.rsplit_once('-')
        .is_some_and(|(_, end)| matches!(end, "main" | "master") || is_version(end))
}
