//! Compiles and runs the Rust snippets of the manual, as documentation tests.

macro_rules! pages {
    ($($module:ident $file:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($file)]
        mod $module {}
    )*};
}

pages! {
    readme "../README.md",
    agents "agents.md",
    command "command.md",
    embedding "embedding.md",
    installing "installing.md",
    loading "loading.md",
    moving "moving.md",
    services "services.md",
    sets "sets.md",
}
