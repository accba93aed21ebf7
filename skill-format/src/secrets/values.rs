//! Telling a real credential from a placeholder, a name or a word.

use crate::data::floor_char_boundary;

/// Which values count as real credentials.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// In a template, only a random value counts.
    Template,
    /// A human-chosen password counts too.
    Usual,
    /// In a file with a name such as `credentials`, anything but a placeholder counts.
    Logins,
}

/// The kind of credential that a setting's name implies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Credential {
    Password,
    /// A name that ends in `pass`, and may be `wifi_pass` or `renderPass`.
    Pass,
    Token,
}

const PASSWORD_ENDINGS: &[&str] = &["passphrase", "passwd", "password", "pwd"];
/// The words after which `pass` is short for password, as it is not in `renderPass`.
const ACCOUNT_WORDS: &[&str] =
    &["admin", "auth", "db", "ftp", "mail", "proxy", "redis", "root", "smtp", "sql", "ssh", "user"];
#[rustfmt::skip]
const TOKEN_ENDINGS: &[&str] = &[
    "accesskey", "accountkey", "apikey", "appkey", "auth", "authkey", "authorization",
    "credential", "credentials", "encryptionkey", "keydata", "masterkey", "privatekey",
    "rolekey", "secret", "secretkey", "secretkeybase", "signingkey", "subscriptionkey", "token",
];
/// Keys and tokens that are public, or are only pagination cursors.
#[rustfmt::skip]
const PUBLIC_ENDINGS: &[&str] = &[
    "anonkey", "continuationtoken", "idempotencykey", "nexttoken", "pagetoken", "publickey",
    "publickeytoken", "publishablekey", "sitekey", "synctoken",
];
#[rustfmt::skip]
const PLACEHOLDER_WORDS: &[&str] = &[
    "change", "dummy", "example", "fake", "insert", "paste", "placeholder", "redacted", "replace",
    "sample", "your",
];
/// Words that are common in example passwords, and rare in real ones.
const EXAMPLE_WORDS: &[&str] = &[
    "admin", "env", "false", "here", "input", "key", "none", "null", "p@ss", "pass", "required",
    "secret", "string", "test", "todo", "token", "true", "varchar",
];

impl Credential {
    #[inline]
    pub(super) fn named_by(key: &str) -> Option<Self> {
        // Most keys fail here, which matters in a large data file.
        key.bytes().last().filter(|last| b"adehlnsty".contains(&last.to_ascii_lowercase()))?;
        let mut letters = key.to_ascii_lowercase();
        letters.retain(|c| c.is_ascii_alphanumeric());
        let ends_with_one = |endings: &[&str]| endings.iter().any(|end| letters.ends_with(end));
        let is_account = |before: &str| {
            before.is_empty() || ACCOUNT_WORDS.iter().any(|word| before.ends_with(word))
        };
        if ends_with_one(PASSWORD_ENDINGS) || letters.strip_suffix("pass").is_some_and(is_account) {
            return Some(Self::Password);
        } else if letters.ends_with("pass") {
            return Some(Self::Pass);
        }
        // A plain `key` is often a lookup key, but a variable such as `STRIPE_KEY` is a credential.
        let is_token = ends_with_one(TOKEN_ENDINGS) || key == "KEY" || key.ends_with("_KEY");
        (is_token && !ends_with_one(PUBLIC_ENDINGS)).then_some(Self::Token)
    }

    #[inline]
    pub(super) fn has_real_value(self, value: &str, strictness: Strictness) -> bool {
        let is_plausible = || {
            let lower = value.to_ascii_lowercase();
            value.bytes().all(|byte| byte.is_ascii_graphic())
                && !has_placeholder(value)
                && !EXAMPLE_WORDS.iter().any(|word| lower.contains(word))
        };
        let is_scrambled = || value.len() >= 10 && !is_name(value);
        // A word is a label or a setting, in any language.
        let label = value.trim_end_matches([':', '?', '*']);
        let is_label = label.chars().all(|c| c.is_alphabetic() || "-_.".contains(c));
        let is_secret = match (strictness, self) {
            (Strictness::Template, _) => false,
            (Strictness::Logins, _) => !is_label || is_scrambled(),
            (Strictness::Usual, Self::Password) => is_strong_password(value) || is_scrambled(),
            (Strictness::Usual, Self::Pass) => value.len() >= 12 && is_scrambled(),
            // Some generators, such as Django's, put punctuation in their keys.
            (Strictness::Usual, Self::Token) => {
                value.len() >= 24
                    && value.contains(['!', '#', '$', '%', '&', '*', '@', '^'])
                    && is_scrambled()
            }
        };
        (is_secret && is_plausible()) || looks_random(value)
    }
}

/// Whether `value` is a placeholder, or refers to a value that is kept elsewhere.
#[inline]
pub(super) fn has_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let version = value.trim_start_matches(['^', '~']).as_bytes();
    let is_version = matches!(version, [b'0'..=b'9', b'.', b'0'..=b'9', ..]);
    let is_path =
        matches!(value.splitn(3, '/').collect::<Vec<_>>()[..], ["", top, _] if is_name(top));
    // A generated password may start with a sign too, but is not a name.
    let is_reference = value.starts_with(|c: char| c.is_ascii_punctuation()) && is_name(value);
    (is_version || is_path || is_reference)
        || ["${", "{{", "$(", "$2a$", "$2b$", "$2y$", "arn:", "ENC[", "^(", "^["]
            .iter()
            .any(|start| value.starts_with(start))
        || ["://", "...", "…", "***", "xxxx"]
            .iter()
            .chain(PLACEHOLDER_WORDS)
            .any(|mark| lower.contains(mark))
}

/// Whether `value` is made of words, or is a variable or a path in one case.
#[inline]
fn is_name(value: &str) -> bool {
    let inside = value.trim_matches(|c: char| !c.is_alphanumeric());
    let is_path = inside.chars().all(|c| c.is_alphanumeric() || "-_./: ".contains(c));
    (is_path && is_one_case(value) && count_numbers(value) < 3) || is_mostly_words(value)
}

#[inline]
fn is_one_case(text: &str) -> bool {
    !text.contains(char::is_lowercase) || !text.contains(char::is_uppercase)
}

/// Whether `value` has eight or more characters from three of the four classes, as most sites
/// demand. One must be a digit.
#[inline]
fn is_strong_password(value: &str) -> bool {
    let has_sign = value.contains(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    let has_two_more = !is_one_case(value) || (has_sign && value.contains(char::is_alphabetic));
    value.len() >= 8 && value.contains(char::is_numeric) && has_two_more
}

/// Whether `value` looks randomly generated: long, and not words or a sequence like `abc123`.
#[inline]
pub(super) fn looks_random(value: &str) -> bool {
    let is_random_run =
        |run: &str| run.len() >= 8 && run.contains(char::is_alphabetic) && !is_mostly_words(run);
    may_be_token(value) && value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random_run)
}

/// Whether `value` has the length and the characters of a token, and is not a placeholder.
#[inline]
pub(super) fn may_be_token(value: &str) -> bool {
    let is_token_character = |c: char| c.is_ascii_alphanumeric() || "+/=_-.~:|".contains(c);
    let runs = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let length: usize = runs().map(str::len).sum();
    if length < 16 || !value.chars().all(is_token_character) {
        return false;
    }
    let is_placeholder = ["://", "...", "EXAMPLE"].iter().any(|mark| value.contains(mark))
        || runs().any(|run| PLACEHOLDER_WORDS.iter().any(|word| word.eq_ignore_ascii_case(run)));
    let is_wallet_address = value.starts_with("0x") && value.len() == 42;
    let lower = value.to_ascii_lowercase();
    let steps = lower.as_bytes().windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
    let is_pattern = steps.filter(|step| *step <= 1).count() * 2 >= length;
    !is_placeholder && !is_wallet_address && !is_pattern
}

/// Whether the letters and digits of `text` read as a name, such as `backgroundColor500`.
#[inline]
fn is_mostly_words(text: &str) -> bool {
    let is_one_case = is_one_case(text);
    let is_usual_case = |word: &str| is_one_case || !word[1..].contains(char::is_uppercase);
    let letters: usize =
        split_words(text).filter(|word| is_word(word) && is_usual_case(word)).map(str::len).sum();
    let is_noun = text
        .strip_prefix(char::is_uppercase)
        .is_some_and(|rest| rest.chars().all(char::is_lowercase));
    // An identifier may have a number or two, but not digits scattered among its letters.
    is_noun
        || letters * 3 >= text.matches(char::is_alphanumeric).count() * 2 && count_numbers(text) < 3
}

#[inline]
fn count_numbers(text: &str) -> usize {
    text.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty()).count()
}

/// Splits `camelCase` and `ALL9CAPS` at each digit, and where a capital follows a small letter.
#[inline]
fn split_words(run: &str) -> impl Iterator<Item = &str> {
    let pieces = run.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphabetic()
            && b.is_ascii_alphabetic()
            && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    pieces.filter_map(|piece| std::str::from_utf8(piece).ok())
}

/// Whether `letters` are pronounceable.
#[inline]
fn is_word(letters: &str) -> bool {
    let is_vowel = |c: char| "aeiouyAEIOUY".contains(c);
    letters.len() >= 3
        && letters.matches(is_vowel).count() * 6 >= letters.len()
        && letters.split(is_vowel).all(|consonants| consonants.len() <= 4)
}

/// The name that ends just before the separator at `at`.
#[inline]
pub(super) fn key_before(text: &str, at: usize) -> &str {
    const LONGEST_KEY: usize = 100;
    let before = &text[floor_char_boundary(text, at.saturating_sub(LONGEST_KEY))..at];
    let before = before.trim_end_matches([' ', '\t', '"', '\'', '\\', ']']);
    let rest =
        before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    // A closing tag has no value after it.
    if rest.ends_with("</") { "" } else { &before[rest.len()..] }
}
