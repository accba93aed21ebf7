pub(crate) mod cases;
mod files;
mod frontmatter;
mod limits;
mod loading;
mod options;
mod other_sources;
mod properties;
mod sets;
