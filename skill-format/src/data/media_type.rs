//! The media types of the extensions that skills use.
//!
//! A full table, such as mime_guess, would add three crates and a build script to every cold build.

/// An index into `TEXT` or `BINARY`. It takes less room in a binary than a pointer to the name.
#[derive(Clone, Copy, Debug)]
pub enum MediaType {
    /// The type of a text file.
    Text(u8),
    /// The type of any other file.
    Binary(u8),
}

impl MediaType {
    /// The type of a text file. `extension` is in lower case.
    pub fn of_text(extension: &str) -> Self {
        Self::Text(row(TEXT, extension))
    }

    /// The type of a file that is not text. `extension` is in lower case.
    pub fn of_binary(extension: &str) -> Self {
        Self::Binary(row(BINARY, extension))
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Text(row) => TEXT[usize::from(row)].1,
            Self::Binary(row) => BINARY[usize::from(row)].1,
        }
    }
}

/// Each table is sorted by extension. Its first row is the fallback for unknown extensions.
fn row(table: &[(&str, &str)], extension: &str) -> u8 {
    table.binary_search_by(|(known, _)| known.cmp(&extension)).unwrap_or(0) as u8
}

static TEXT: &[(&str, &str)] = &[
    ("", "text/plain"),
    ("css", "text/css"),
    ("csv", "text/csv"),
    ("geojson", "application/geo+json"),
    ("gltf", "model/gltf+json"),
    ("htm", "text/html"),
    ("html", "text/html"),
    ("ics", "text/calendar"),
    ("js", "text/javascript"),
    ("json", "application/json"),
    ("jsonld", "application/ld+json"),
    ("jsx", "text/javascript"),
    ("lua", "text/x-lua"),
    ("markdown", "text/markdown"),
    ("md", "text/markdown"),
    ("mjs", "application/javascript"),
    ("rs", "text/x-rust"),
    ("rss", "application/rss+xml"),
    ("scss", "text/x-scss"),
    ("sh", "application/x-sh"),
    ("sql", "application/x-sql"),
    ("svg", "image/svg+xml"),
    ("toml", "text/x-toml"),
    ("tsv", "text/tab-separated-values"),
    ("vcf", "text/x-vcard"),
    ("vtt", "text/vtt"),
    ("webmanifest", "application/manifest+json"),
    ("xhtml", "application/xhtml+xml"),
    ("xml", "text/xml"),
    ("xsd", "text/xml"),
    ("xsl", "text/xml"),
    ("xslt", "text/xml"),
    ("yaml", "text/x-yaml"),
    ("yml", "text/x-yaml"),
];

static BINARY: &[(&str, &str)] = &[
    ("", "application/octet-stream"),
    ("7z", "application/x-7z-compressed"),
    ("aac", "audio/aac"),
    ("ai", "application/postscript"),
    ("aif", "audio/aiff"),
    ("aiff", "audio/aiff"),
    ("apng", "image/apng"),
    ("avi", "video/x-msvideo"),
    ("avif", "image/avif"),
    ("bmp", "image/bmp"),
    ("bz2", "application/x-bzip2"),
    ("doc", "application/msword"),
    ("docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    ("dotx", "application/vnd.openxmlformats-officedocument.wordprocessingml.template"),
    ("eml", "message/rfc822"),
    ("eot", "application/vnd.ms-fontobject"),
    ("eps", "application/postscript"),
    ("epub", "application/epub+zip"),
    ("flac", "audio/flac"),
    ("gif", "image/gif"),
    ("glb", "model/gltf-binary"),
    ("gz", "application/gzip"),
    ("heic", "image/heic"),
    ("heif", "image/heif"),
    ("ico", "image/x-icon"),
    ("jar", "application/java-archive"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("m4a", "audio/m4a"),
    ("mid", "audio/mid"),
    ("mkv", "video/x-matroska"),
    ("mov", "video/quicktime"),
    ("mp3", "audio/mpeg"),
    ("mp4", "video/mp4"),
    ("mpeg", "video/mpeg"),
    ("mpg", "video/mpeg"),
    ("odg", "application/vnd.oasis.opendocument.graphics"),
    ("odp", "application/vnd.oasis.opendocument.presentation"),
    ("ods", "application/vnd.oasis.opendocument.spreadsheet"),
    ("odt", "application/vnd.oasis.opendocument.text"),
    ("oga", "audio/ogg"),
    ("ogg", "audio/ogg"),
    ("ogv", "video/ogg"),
    ("opus", "audio/ogg"),
    ("otf", "application/font-sfnt"),
    ("parquet", "application/vnd.apache.parquet"),
    ("pdf", "application/pdf"),
    ("png", "image/png"),
    ("potx", "application/vnd.openxmlformats-officedocument.presentationml.template"),
    ("ppt", "application/vnd.ms-powerpoint"),
    ("pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation"),
    ("ps", "application/postscript"),
    ("rar", "application/x-rar-compressed"),
    ("rtf", "application/rtf"),
    ("stl", "application/vnd.ms-pki.stl"),
    ("tar", "application/x-tar"),
    ("tgz", "application/x-compressed"),
    ("tif", "image/tiff"),
    ("tiff", "image/tiff"),
    ("ttc", "font/collection"),
    ("ttf", "font/ttf"),
    ("wasm", "application/wasm"),
    ("wav", "audio/wav"),
    ("webm", "video/webm"),
    ("webp", "image/webp"),
    ("woff", "application/font-woff"),
    ("woff2", "font/woff2"),
    ("xls", "application/vnd.ms-excel"),
    ("xlsm", "application/vnd.ms-excel.sheet.macroEnabled.12"),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ("xltx", "application/vnd.openxmlformats-officedocument.spreadsheetml.template"),
    ("xz", "application/x-xz"),
    ("zip", "application/zip"),
];

#[test]
fn every_row_is_found_by_its_extension() {
    for table in [TEXT, BINARY] {
        for (position, (extension, _)) in table.iter().enumerate() {
            assert_eq!(usize::from(row(table, extension)), position, "{extension}");
        }
    }
}
