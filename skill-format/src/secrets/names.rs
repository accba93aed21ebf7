//! Classifying a file by its name, ignoring copy markers such as `.bak` and ` (1)`.

use super::values::Strictness;

/// Files and folders where browsers and cloud, container, database and package tools store
/// credentials.
#[rustfmt::skip]
const SECRET_NAMES: &[&str] = &[
    ".auth", ".aws", ".azure", ".boto", ".cookiejar", ".cookies", ".credentials", ".databrickscfg",
    ".dev.vars", ".dockercfg", ".envrc", ".gcloud", ".git-credentials", ".gnupg", ".htpasswd",
    ".keys", ".kube", ".mylogin.cnf", ".netrc", ".oci", ".password-store", ".pgpass", ".pypirc",
    ".s3cfg", ".secret", ".secrets", ".ssh", ".vault-token", "_netrc", "access_tokens.db",
    "cookie.jar", "cookie.txt", "cookiejar", "cookies.jar", "cookies.json", "cookies.pkl", "cookies.sqlite",
    "cookies.txt", "credentials.db", "credentials.tfrc.json", "id_dsa", "id_ecdsa", "id_ecdsa_sk",
    "id_ed25519", "id_ed25519_sk", "id_rsa", "passwords.csv", "private-keys", "private_keys", "storage-state.json",
    "storage_state.json", "storagestate.json", "token.pickle",
];
const SECRET_EXTENSIONS: &[&str] =
    &["jks", "kdbx", "keystore", "keytab", "p12", "pfx", "ppk", "tfstate"];

/// The stems of files that exist to store credentials.
#[rustfmt::skip]
const LOGIN_STEMS: &[&str] = &[
    "credentials", "creds", "dockerconfigjson", "kubeconfig", "my", "npmrc", "secret", "secrets",
    "terraformrc", "yarnrc",
];

#[rustfmt::skip]
const SETTINGS_EXTENSIONS: &[&str] = &[
    "", "cfg", "cnf", "conf", "config", "env", "har", "ini", "json", "json5", "jsonc", "kubeconfig",
    "properties", "tfvars", "toml", "vars", "xml", "yaml", "yml",
];
/// Pages and pictures may be about secrets, but are not where people keep them.
const PAGE_EXTENSIONS: &[&str] =
    &["adoc", "htm", "html", "jpeg", "jpg", "markdown", "md", "mdx", "pdf", "png", "rst", "svg"];
#[rustfmt::skip]
const CODE_EXTENSIONS: &[&str] = &[
    "bash", "bat", "c", "cjs", "cmd", "cpp", "cs", "dart", "ex", "fish", "go", "h", "java", "js",
    "jsx", "kt", "lua", "mjs", "mts", "php", "pl", "ps1", "psm1", "py", "r", "rb", "rs", "scala",
    "sh", "swift", "ts", "tsx", "vue", "zsh",
];
#[rustfmt::skip]
const DOCUMENT_NAMES: &[&str] = &[
    "changelog", "containerfile", "dockerfile", "gemfile", "jenkinsfile", "justfile", "license",
    "makefile", "rakefile", "readme",
];

const TEMPLATE_WORDS: &[&str] = &["dist", "example", "sample", "schema", "template", "tmpl", "tpl"];
/// Suffixes that mark a copy of a file, or its variant for one environment.
#[rustfmt::skip]
const COPY_WORDS: &[&str] = &[
    "backup", "bak", "copy", "dev", "local", "old", "orig", "prod", "production", "save",
    "staging", "swo", "swp", "tmp",
];

/// Whether a file or folder called `name` is a secret, or a copy of one, whatever it holds.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = Name::new(name);
    // Notepad adds `.txt`.
    let bare = name.original.strip_suffix(".txt").unwrap_or(&name.original);
    let is_env = bare.ends_with(".env")
        || bare.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_', ' ']));
    if is_env {
        let is_about_env = PAGE_EXTENSIONS.contains(&name.extension()) || bare.ends_with(".d.ts");
        return !is_about_env && !name.is_template();
    }
    SECRET_NAMES.contains(&bare)
        || SECRET_NAMES.contains(&&*name.original)
        || (SECRET_EXTENSIONS.contains(&name.extension())
            && !(name.extension() == "tfstate" && name.is_template()))
}

/// The kind of contents that a file's name suggests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Prose or code.
    Document,
    Settings(Strictness),
    Unknown,
}

pub(super) struct Name {
    /// The name in lower case, without copy markers.
    original: String,
}

impl Name {
    pub(super) fn new(name: &str) -> Self {
        let lower = name.to_ascii_lowercase();
        let name = lower.trim_matches(['#', '~', ' ']);
        let name = name.strip_prefix("copy of ").unwrap_or(name);
        // Vim puts a dot before the name of its swap file.
        let name = without_copy_markers(
            name.strip_prefix('.').filter(|rest| rest.starts_with('.')).unwrap_or(name),
        );
        // Finder and browsers put the copy marker before the extension.
        let original = match name.rsplit_once('.') {
            Some((stem, extension)) if stem.contains([' ', '(']) => {
                format!("{}.{extension}", without_copy_markers(stem))
            }
            _ => name.to_owned(),
        };
        Self { original }
    }

    fn parts(&self) -> (&str, &str) {
        let name = self.original.trim_start_matches('.');
        name.rsplit_once('.').unwrap_or((name, ""))
    }

    pub(super) fn stem(&self) -> &str {
        self.parts().0
    }

    pub(super) fn extension(&self) -> &str {
        self.parts().1
    }

    fn is_template(&self) -> bool {
        self.original.split(['.', '-', '_', ' ']).any(|word| TEMPLATE_WORDS.contains(&word))
    }

    pub(super) fn role(&self) -> Role {
        let (stem, extension) = self.parts();
        if PAGE_EXTENSIONS.contains(&extension)
            || CODE_EXTENSIONS.contains(&extension)
            || DOCUMENT_NAMES.contains(&stem)
        {
            return Role::Document;
        }
        let is_settings = SETTINGS_EXTENSIONS.contains(&extension);
        let first_word = stem.split('.').next().unwrap_or(stem);
        let is_login =
            LOGIN_STEMS.contains(&first_word) && (first_word != "my" || extension == "cnf");
        if self.is_template() && (is_settings || TEMPLATE_WORDS.contains(&extension)) {
            Role::Settings(Strictness::Template)
        } else if is_login && (is_settings || extension == "txt") {
            Role::Settings(Strictness::Logins)
        } else if is_settings {
            Role::Settings(Strictness::Usual)
        } else {
            Role::Unknown
        }
    }
}

/// Strips ` copy 2`, ` - Copy`, ` (1)`, `.bak`, `_old`, `.2024-01-31` and the like.
fn without_copy_markers(mut name: &str) -> &str {
    loop {
        let before = match name.rfind(['.', ' ', '-', '_', '(']) {
            _ if name.ends_with(')') => name.rsplit_once('(').map(|(before, _)| before),
            Some(at) => {
                let word = &name[at + 1..];
                (word.bytes().all(|byte| byte.is_ascii_digit()) || COPY_WORDS.contains(&word))
                    .then(|| &name[..at])
            }
            None => None,
        };
        match before {
            Some(before) if !before.is_empty() => name = before,
            _ => return name,
        }
    }
}
