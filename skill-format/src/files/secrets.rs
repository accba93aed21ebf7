//! Recognising the files that must never be baked in or shown to a model.

use super::media::extension;

/// No key file is this large, so larger files need not be opened to tell.
const MAX_KEY_BYTES: u64 = 64 << 10;

/// Whether the name of a file or folder marks it as a secret, or as a copy of one.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut name = name.trim_matches(['#', '~']);
    while !is_secret_original(name) {
        let is_copy_mark = |end: &str| {
            matches!(end, "bak" | "backup" | "old" | "orig" | "save" | "local" | "swp" | "swo")
                || end.parse::<u32>().is_ok()
        };
        match name.rsplit_once('.') {
            Some((original, end)) if is_copy_mark(end) => name = original,
            _ => return false,
        }
    }
    true
}

fn is_secret_original(name: &str) -> bool {
    let is_variant =
        name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_']));
    if is_variant || name.ends_with(".env") {
        let is_template = |word| matches!(word, "example" | "sample" | "template" | "tpl" | "dist");
        return !name.split(['.', '-', '_']).any(is_template);
    }
    const NAMES: [&str; 15] = [
        ".envrc",
        ".netrc",
        "_netrc",
        ".pgpass",
        ".pypirc",
        ".git-credentials",
        ".ssh",
        ".aws",
        ".gnupg",
        "id_rsa",
        "id_dsa",
        "id_ecdsa",
        "id_ecdsa_sk",
        "id_ed25519",
        "id_ed25519_sk",
    ];
    NAMES.contains(&name)
        || matches!(extension(name), "key" | "p12" | "pfx" | "ppk" | "jks" | "keystore")
}

/// Whether [`holds_secret`] has to see this file. Prose and code often quote keys, and are spared.
pub(crate) fn may_hold_secret(path: &str, size: u64) -> bool {
    let kinds = ["pem", "p8", "asc", "crt", "txt", "json", "old", "bak"];
    let extension = extension(path);
    let is_unknown = || {
        mime_guess::from_ext(extension)
            .first_raw()
            .is_none_or(|kind| kind == "application/octet-stream")
    };
    size <= MAX_KEY_BYTES
        && (kinds.iter().any(|kind| kind.eq_ignore_ascii_case(extension)) || is_unknown())
}

/// Whether a file with an innocent name is a private key, or a registry login.
pub(crate) fn holds_secret(path: &str, contents: &crate::data::Contents) -> bool {
    let Some(text) = contents.text() else { return false };
    if !may_hold_secret(path, text.len() as u64) {
        return false;
    }
    let is_key_header =
        |line: &str| line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY");
    match &*extension(path).to_ascii_lowercase() {
        // A cloud service account.
        "json" => text.contains("\"private_key\"") && text.contains("PRIVATE KEY-----\\nMII"),
        "npmrc" => text.lines().any(|line| line.contains("_auth") && !line.contains("${")),
        _ => {
            text.contains("-----BEGIN ")
                && text.trim_start_matches('\u{feff}').lines().any(is_key_header)
        }
    }
}
