//! One macro call, from its arguments to its expansion.

use std::path::PathBuf;
use std::time::SystemTime;

use embed_skill_format::data::{Code, Diagnostic, SkillData};
use embed_skill_format::tree::Tree;
use embed_skill_format::{Purpose, Reader, Reading, sort_by};
use proc_macro2::TokenStream;
use quote::quote;

use crate::args::Args;
use crate::inputs::RecordingDisk;
use crate::memo::{Expansion, Memo};
use crate::root::Root;
use crate::rustc::Build;
use crate::store::{Store, includable_path};
use crate::{packaging, report, tokens, watch};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    One,
    Set,
}

struct Call {
    args: Args,
    root: Root,
    target: Target,
    build: Option<Build>,
}

pub(crate) fn expand(input: TokenStream, target: Target) -> TokenStream {
    let parsed = syn::parse2(input).and_then(|args: Args| Ok((Root::resolve(&args.path)?, args)));
    let mut call = match parsed {
        Ok((root, args)) => Call { args, root, target, build: Build::current() },
        Err(error) => return report::errors([error.to_string()], error.span()),
    };
    if !packaging::is_published() {
        call.args.options.allow.push(Code::NotPackaged.to_string());
    }
    let Call { args: Args { runtime, path, .. }, root, build, .. } = &call;
    let Expansion { code, warnings } = match call.expansion() {
        Ok(expansion) => expansion,
        Err(messages) => return report::errors(messages, path.span()),
    };

    let variable = root.variable.iter();
    let watching = build.as_ref().map(|build| watch::watch(build, &root.path));
    // The warning depends on `publish`, and Cargo does not rebuild when that changes.
    let manifest = packaging::check(root).and_then(|_| packaging::manifest());
    let manifest = manifest.as_deref().and_then(includable_path).into_iter();
    let cache_input = watch::as_cache_input(&code);
    let warnings = warnings.iter().map(|note| report::warning(note, path.span()));
    // Parse with the compiler's lexer, which is optimised. That of proc-macro2 is not.
    let code = code.parse::<proc_macro::TokenStream>().expect("the code was made from tokens");
    let code = TokenStream::from(code);
    quote!({
        use #runtime::__private::*;
        #(const _: Option<&str> = ::core::option_env!(#variable);)*
        #(const _: &[u8] = ::core::include_bytes!(#manifest);)*
        #watching #cache_input #(#warnings)* #code
    })
}

impl Call {
    /// Uniquely identifies this macro call in the build.
    fn key(&self) -> String {
        let Self { args, root, target, build: _ } = self;
        format!("{:?}", (&root.path, &root.label, target, &args.options, args.compress))
    }

    /// The cached expansion if it is still valid, and otherwise a new one.
    fn expansion(&self) -> Result<Expansion, Vec<String>> {
        let version = std::env::var_os("CARGO_PKG_VERSION");
        let memo = self.build.as_ref().map(|build| Memo::new(build, (self.key(), version)));
        if let Some(saved) = memo.as_ref().and_then(Memo::load) {
            return Ok(saved);
        }
        let (start, disk) = (SystemTime::now(), RecordingDisk::default());
        let readings = self.read(&disk)?;
        let (code, block_files) = self.embed(&readings);
        let inputs = disk.into_paths();
        // Cargo must also watch the `.gitignore` files above the skills.
        let ignore_files = inputs
            .iter()
            .filter(|path| path.ends_with(".gitignore") && !path.starts_with(&self.root.path));
        let ignore_files =
            ignore_files.filter(|path| path.is_file()).filter_map(|path| includable_path(path));
        let code = quote!(#(const _: &[u8] = ::core::include_bytes!(#ignore_files);)* #code);
        let warnings = messages(&readings, report::should_warn);
        let expansion = Expansion { code: code.to_string(), warnings };
        if let Some(memo) = memo {
            memo.save(&expansion, &inputs, &block_files, start);
        }
        Ok(expansion)
    }

    /// Reads the skills and sorts them by name. If any has an error, returns the error messages.
    fn read(&self, disk: &dyn Tree) -> Result<Vec<Reading>, Vec<String>> {
        let Root { path, label, .. } = &self.root;
        let reader = Reader::new(&self.args.options, Purpose::Embed, label)
            .map_err(|error| [report::message(&error)])?;
        let mut readings = match self.target {
            Target::One => vec![reader.read(disk, path, label)],
            Target::Set => reader.search_some(disk, path, label),
        };
        if let Some(fault) = packaging::check(&self.root).filter(|_| readings[0].skill.is_some()) {
            readings[0].diagnostics.push(reader.diagnose(fault, label));
        }
        let errors = messages(&readings, Diagnostic::is_error);
        if !errors.is_empty() {
            return Err(errors);
        }
        sort_by(&mut readings, &|a, b| {
            a.skill.as_deref().map(SkillData::name).cmp(&b.skill.as_deref().map(SkillData::name))
        });
        Ok(readings)
    }

    /// Generates the code, and lists the files in the build folder that the code includes.
    fn embed(&self, readings: &[Reading]) -> (TokenStream, Vec<PathBuf>) {
        let Self { args, root, .. } = self;
        let found: Vec<(&Reading, &SkillData)> = readings
            .iter()
            .filter_map(|reading| Some((reading, reading.skill.as_deref()?)))
            .collect();
        let skills = Vec::from_iter(found.iter().map(|(_, skill)| *skill));
        let store =
            Store::new(&found, self.build.as_ref().is_some_and(|build| !build.is_optimised));
        #[cfg(feature = "compress")]
        let store = match args.compress {
            true => crate::pack::compress(store, self.build.as_ref(), self.key()),
            false => store,
        };

        let (shared, other_files) = (store.items(), store.track_other_files());
        let archive = includable_path(&root.path).filter(|_| root.path.is_file()).into_iter();
        let embedding = tokens::embedding(&root.label, &args.options.exclude, &skills);
        let (items, handles) = tokens::skills(&skills, &store);
        let count = handles.len();
        let value = match self.target {
            Target::One => quote!(#(#handles)*),
            Target::Set => quote!({
                static SKILLS: [Skill; #count] = [#(#handles),*];
                skill_set(&SKILLS)
            }),
        };
        let code = quote! {
            #(const _: &[u8] = ::core::include_bytes!(#archive);)*
            #other_files #embedding #shared #items #value
        };
        (code, store.block_files)
    }
}

/// The compiler messages for the diagnostics that `is_wanted` accepts.
fn messages(readings: &[Reading], is_wanted: fn(&Diagnostic) -> bool) -> Vec<String> {
    let mut messages = Vec::new();
    for reading in readings {
        messages.extend(
            reading.diagnostics.iter().filter(|found| is_wanted(found)).map(report::message),
        );
    }
    messages
}
