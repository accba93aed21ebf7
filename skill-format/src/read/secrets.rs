//! Recognising the files that must never be baked in or shown to a model.

use super::media::extension;

/// No key file is this large, so larger files need not be opened to tell.
const MAX_KEY_BYTES: u64 = 64 << 10;

/// Whether the name of a file or folder marks it as a secret.
pub(super) fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    if name.starts_with(".env.")
        || name.starts_with(".env-")
        || name.starts_with(".env_")
        || name.ends_with(".env")
    {
        let is_template = |word| matches!(word, "example" | "sample" | "template" | "tpl" | "dist");
        return !name.split(['.', '-', '_']).any(is_template);
    }
    matches!(extension(&name), "key" | "p12" | "pfx" | "ppk" | "jks" | "keystore")
        || matches!(
            name.as_str(),
            ".envrc"
                | ".netrc"
                | "_netrc"
                | ".pgpass"
                | ".pypirc"
                | ".git-credentials"
                | ".ssh"
                | ".aws"
                | ".gnupg"
                | "id_rsa"
                | "id_dsa"
                | "id_ecdsa"
                | "id_ecdsa_sk"
                | "id_ed25519"
                | "id_ed25519_sk"
        )
}

/// Whether [`holds_secret`] has to see this file. Prose and code often quote keys, and are spared.
pub(super) fn may_hold_secret(path: &str, size: u64) -> bool {
    let kinds =
        ["", "pem", "p8", "pk8", "priv", "asc", "crt", "txt", "json", "npmrc", "bak", "old"];
    let extension = extension(path);
    size <= MAX_KEY_BYTES && kinds.iter().any(|kind| kind.eq_ignore_ascii_case(extension))
}

/// Whether a file with an innocent name is a private key, or a registry login.
pub(super) fn holds_secret(path: &str, text: &str) -> bool {
    if !may_hold_secret(path, text.len() as u64) {
        return false;
    }
    let is_key_header =
        |line: &str| line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY");
    match extension(path) {
        // A cloud service account.
        "json" => text.contains("\"private_key\"") && text.contains("PRIVATE KEY-----\\nMII"),
        "npmrc" => text.lines().any(|line| line.contains("_auth") && !line.contains("${")),
        _ => {
            text.contains("-----BEGIN ")
                && text.trim_start_matches('\u{feff}').lines().any(is_key_header)
        }
    }
}
