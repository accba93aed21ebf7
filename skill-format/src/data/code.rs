//! The stable codes of all diagnostics.

use std::fmt;

/// What `allow`, `deny` and `lenient` can do to a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Always an error.
    Fatal,
    /// An error that lenient mode or `allow` turns into a warning.
    Strict,
    /// A warning that something was left out.
    Skip,
    /// A warning for the author. The loader looks for it only if it is denied.
    Advice,
}

macro_rules! codes {
    ($($variant:ident $name:literal $class:ident,)*) => {
        /// The kind of a [`Diagnostic`](super::Diagnostic). It can be given to `allow` and `deny`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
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

            #[doc(hidden)]
            pub fn class(self) -> Class {
                match self {
                    $(Self::$variant => Class::$class,)*
                }
            }
        }
    };
}

impl Code {
    /// The code that users write as `name`, such as `unknown-field`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name)
    }

    /// Whether this is a warning that something was left out of a skill or a set.
    pub fn leaves_file_out(self) -> bool {
        self.class() == Class::Skip
    }
}

impl AsRef<str> for Code {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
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
    UnknownCommand "unknown-command" Fatal,
    NameFormat "name-format" Strict,
    NameMismatch "name-mismatch" Strict,
    FieldLength "field-length" Strict,
    UnknownField "unknown-field" Strict,
    FieldType "field-type" Strict,
    UnquotedValue "unquoted-value" Strict,
    TruncatedValue "truncated-value" Strict,
    FileNameCase "file-name-case" Strict,
    LfsPointer "lfs-pointer" Strict,
    SkippedLink "skipped-link" Skip,
    SkippedSecret "skipped-secret" Skip,
    SkippedIgnored "skipped-ignored" Skip,
    SkippedEnvironment "skipped-environment" Skip,
    SkippedSkills "skipped-skills" Skip,
    UnportablePath "unportable-path" Skip,
    BrokenLink "broken-link" Advice,
    OutsideLink "outside-link" Advice,
    NotPackaged "not-packaged" Advice,
    PossibleSecret "possible-secret" Advice,
    MissingFile "missing-file" Advice,
    NotPortable "not-portable" Advice,
    CrlfScript "crlf-script" Advice,
    HiddenText "hidden-text" Advice,
}
