//! The stable codes of all diagnostics.

/// How options bear on a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Always an error.
    Fatal,
    /// An error that lenient mode or `allow` turns into a warning.
    Strict,
    /// A warning that a file was left out.
    Skip,
    /// A warning for the author, on which the loader spends no time.
    Advice,
}

macro_rules! codes {
    ($($variant:ident $name:literal $class:ident,)*) => {
        /// The kind of a diagnostic.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that users see and write.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// How options bear on this code.
            pub fn class(self) -> Class {
                match self {
                    $(Self::$variant => Class::$class,)*
                }
            }
        }
    };
}

codes! {
    InvalidOption "invalid-option" Fatal,
    NotADirectory "not-a-directory" Fatal,
    Unreadable "unreadable" Fatal,
    MissingSkillMd "missing-skill-md" Fatal,
    LinkedSkillMd "linked-skill-md" Fatal,
    NotUtf8 "not-utf8" Fatal,
    MissingFrontmatter "missing-frontmatter" Fatal,
    UnclosedFrontmatter "unclosed-frontmatter" Fatal,
    InvalidYaml "invalid-yaml" Fatal,
    MissingField "missing-field" Fatal,
    UnsafeName "unsafe-name" Fatal,
    LimitExceeded "limit-exceeded" Fatal,
    InvalidPath "invalid-path" Fatal,
    DuplicateName "duplicate-name" Fatal,
    NameFormat "name-format" Strict,
    NameMismatch "name-mismatch" Strict,
    FieldLength "field-length" Strict,
    UnknownField "unknown-field" Strict,
    FieldType "field-type" Strict,
    UnquotedValue "unquoted-value" Strict,
    TruncatedValue "truncated-value" Strict,
    FileNameCase "file-name-case" Strict,
    SkippedLink "skipped-link" Skip,
    SkippedSecret "skipped-secret" Skip,
    UnportablePath "unportable-path" Skip,
    BrokenLink "broken-link" Advice,
    OutsideLink "outside-link" Advice,
    NotPackaged "not-packaged" Advice,
}
