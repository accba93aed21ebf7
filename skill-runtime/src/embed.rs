//! The macros, and what their expansions refer to.

/// Checks the skill in a folder at compile time, and bakes it into the binary as a
/// [`Skill`](crate::Skill).
///
/// ```
/// use embed_skill::{Skill, embed_skill};
///
/// static GREETER: Skill = embed_skill!("doc-skills/greeter");
///
/// assert_eq!(GREETER.name(), "greeter");
/// ```
///
/// The path is relative to the crate's root, or starts with an environment variable:
/// `"$OUT_DIR/greeter"`. The result is a constant, so nothing is parsed, allocated or read at run
/// time. An invalid skill is a compile error. The next `cargo build` picks up any file that was
/// edited, added or deleted.
///
/// # Options
///
/// | Option | Effect |
/// |---|---|
/// | `lenient` | Accepts the problems that most agents tolerate, as [`warnings`]. |
/// | `allow = ["code", …]` | Accepts these problems, and silences these warnings. |
/// | `deny = ["code", …]` | Treats these problems as errors, even when lenient. |
/// | `exclude = ["glob", …]` | Leaves these files out. |
/// | `include = ["glob", …]` | Keeps files that are left out by default. |
/// | `dialect = "claude-code"` | Accepts Claude Code's fields, and checks their types. |
/// | `fields = ["team"]` | Accepts your own fields. |
/// | `follow_links` | Follows symlinks inside the skill. |
/// | `compress` | Stores files compressed, and unpacks them on first use (`compress` feature). |
/// | `max_files = 20_000`, … | Changes a limit. |
///
/// [`warnings`]: crate::Skill::warnings
///
/// ```
/// # use embed_skill::{Skill, embed_skill};
/// static SMALL: Skill = embed_skill!("doc-skills/greeter", lenient, exclude = ["references/**"]);
///
/// assert_eq!(SMALL.resources().len(), 1);
/// ```
#[macro_export]
macro_rules! embed_skill {
    ($($arguments:tt)*) => {
        $crate::__private::embed_skill!($crate $($arguments)*)
    };
}

/// Bakes in every skill under a folder, as a [`SkillSet`](crate::SkillSet).
///
/// ```
/// use embed_skill::{SkillSet, embed_skills};
///
/// static ALL: SkillSet = embed_skills!("doc-skills");
///
/// assert!(ALL.get("greeter").is_some());
/// ```
///
/// It takes the options of [`embed_skill!`]. An invalid skill, two skills with the same name, and a
/// folder with no skills are compile errors.
#[macro_export]
macro_rules! embed_skills {
    ($($arguments:tt)*) => {
        $crate::__private::embed_skills!($crate $($arguments)*)
    };
}

/// A file of an embedded skill, as a `&'static` [`Resource`](crate::Resource) found at compile
/// time.
///
/// The skill must be a `static` or a `const`.
///
/// ```
/// use embed_skill::{Skill, embed_skill, resource};
///
/// static GREETER: Skill = embed_skill!("doc-skills/greeter");
///
/// let words = resource!(GREETER, "references/words.md");
/// assert!(words.text().is_some_and(|text| text.contains("Bonjour")));
/// ```
///
/// A mistyped path does not compile:
///
/// ```compile_fail,E0080
/// # use embed_skill::{Skill, embed_skill, resource};
/// # static GREETER: Skill = embed_skill!("doc-skills/greeter");
/// let words = resource!(GREETER, "references/wrods.md");
/// ```
#[macro_export]
macro_rules! resource {
    ($skill:expr, $path:literal $(,)?) => {{
        // Items, unlike `const` blocks, are evaluated by `cargo check` too.
        const __EMBED_SKILL_OWNER: &$crate::Skill = &$skill;
        const __EMBED_SKILL_FILE: &$crate::Resource =
            match $crate::__private::find(__EMBED_SKILL_OWNER, $path) {
                ::core::option::Option::Some(resource) => resource,
                ::core::option::Option::None => {
                    ::core::panic!(
                        "{}",
                        ::core::concat!(
                            "`",
                            ::core::stringify!($skill),
                            "` has no file `",
                            $path,
                            "`"
                        )
                    )
                }
            };
        __EMBED_SKILL_FILE
    }};
}

/// Not public API. Macro expansions glob-import this module, so that its names shadow any that the
/// caller has in scope.
#[doc(hidden)]
pub mod __private {
    pub use std::borrow::Cow::Borrowed;
    pub use std::option::Option::{self, None, Some};

    #[cfg(feature = "compress")]
    pub use embed_skill_format::data::Block;
    pub use embed_skill_format::data::Handle::Static;
    pub use embed_skill_format::data::Location::{InResource, InText};
    pub use embed_skill_format::data::ResourceData::*;
    pub use embed_skill_format::data::{
        Attributes, Code, Diagnostic, DiagnosticData, Embedding, Excerpt, Level, MediaType, Origin,
        Resource, SkillData, Span, Tables,
    };
    use embed_skill_format::data::{Handle, path};
    pub use embed_skill_macros::{embed_skill, embed_skills};

    pub use crate::Skill;
    use crate::SkillSet;

    pub const EMPTY: Span = Span(0, 0);

    pub const fn skill(data: &'static SkillData) -> Skill {
        Skill(Handle::Static(data))
    }

    pub const fn skill_set(sorted: &'static [Skill]) -> SkillSet {
        SkillSet::from_sorted(sorted)
    }

    pub const fn find(skill: &Skill, path: &str) -> Option<&'static Resource> {
        let Handle::Static(data) = skill.0 else { return None };
        let resources = data.embedded_resources();
        match path::find(resources, path) {
            Ok(position) => Some(&resources[position]),
            Err(_) => None,
        }
    }
}
