//! One macro call, from its arguments to its expansion.

use embed_skill_format::data::SkillData;
use embed_skill_format::{Disk, Purpose, Reader, Reading, sort_by};
use proc_macro2::TokenStream;
use quote::quote;

use crate::args::Args;
use crate::root::Root;
use crate::rustc::Build;
use crate::store::{Store, includable};
use crate::{advice, fingerprint, report, tokens, watch};

#[derive(Clone, Copy)]
pub(crate) enum Target {
    One,
    Set,
}

pub(crate) fn expand(input: TokenStream, target: Target) -> TokenStream {
    let call = syn::parse2(input).and_then(|args: Args| Ok((Root::resolve(&args.path)?, args)));
    let (root, args) = match call {
        Ok(call) => call,
        Err(error) => return report::errors([error.to_string()], error.span()),
    };
    match read(&args, &root, target, Purpose::Load) {
        Ok(readings) => embed(&args, &root, target, &readings),
        Err(messages) => report::errors(messages, args.path.span()),
    }
}

/// The readings, sorted by name, if every one is a skill.
fn read(
    args: &Args,
    root: &Root,
    target: Target,
    purpose: Purpose,
) -> Result<Vec<Reading>, Vec<String>> {
    let reader = Reader::new(&args.options, purpose, &root.label)
        .map_err(|error| [report::message(&error)])?;
    let mut readings = match target {
        Target::One => vec![reader.read(&Disk, &root.path, &root.label)],
        Target::Set => reader.search_some(&Disk, &root.path, &root.label),
    };
    let errors =
        readings.iter().flat_map(|reading| &reading.diagnostics).filter(|found| found.is_error());
    let messages: Vec<String> = errors.map(report::message).collect();
    if !messages.is_empty() {
        return Err(messages);
    }
    sort_by(&mut readings, &|a, b| {
        a.skill.as_deref().map(SkillData::name).cmp(&b.skill.as_deref().map(SkillData::name))
    });
    Ok(readings)
}

fn embed(args: &Args, root: &Root, target: Target, readings: &[Reading]) -> TokenStream {
    let Args { runtime, path, .. } = args;
    let skills: Vec<(&Reading, &SkillData)> =
        readings.iter().filter_map(|reading| Some((reading, reading.skill.as_deref()?))).collect();
    let build = Build::current();
    let watching = build.as_ref().map(|build| watch::watch(build, &root.path));

    let store = Store::new(&skills);
    #[cfg(feature = "compress")]
    let store = if args.compress {
        let call = (&root.path, matches!(target, Target::Set), format!("{:?}", args.options));
        crate::pack::compress(store, build.as_ref(), call)
    } else {
        store
    };
    let mut listing = store.list_other_files();
    if let Some(archive) = includable(&root.path).filter(|_| root.path.is_file()) {
        listing.extend(quote!(
            const _: &[u8] = ::core::include_bytes!(#archive);
        ));
    }
    let fingerprints =
        Vec::from_iter(skills.iter().map(|(_, skill)| fingerprint::of_files(skill.resources())));
    let mut strings = tokens::NamesAndDescriptions::default();
    let data: Vec<TokenStream> = skills
        .iter()
        .enumerate()
        .map(|(index, (_, skill))| {
            tokens::skill(index, skill, fingerprints[index], &store, &mut strings)
        })
        .collect();
    let names = (0..skills.len()).map(tokens::skill_name);
    let value = match target {
        Target::One => quote!(skill(#(&#names)*)),
        Target::Set => {
            let count = skills.len();
            quote!({
                static SKILLS: [Skill; #count] = [#(skill(&#names)),*];
                skill_set(&SKILLS)
            })
        }
    };
    let (shared, strings) = (store.items(), strings.item());
    let embedding = tokens::embedding(
        &root.label,
        &args.options.exclude,
        &Vec::from_iter(skills.iter().map(|(_, skill)| skill.name())),
    );
    let baked = quote!(#watching #listing #embedding #shared #strings #(#data)* #value);

    let stamp = watch::stamp(&baked);
    let variable = root.variable.iter();
    let call =
        (&root.path, &root.label, matches!(target, Target::Set), format!("{:?}", args.options));
    let state =
        Vec::from_iter(skills.iter().map(|(reading, skill)| (&skill.source, warnings_of(reading))));
    let warnings = advice::kept_or(build.as_ref(), call, (state, fingerprints), &|| {
        read(args, root, target, Purpose::Embed)
            .unwrap_or_default()
            .iter()
            .flat_map(warnings_of)
            .collect()
    });
    let warnings = warnings.iter().map(|note| report::warning(note, path.span()));
    quote!({
        use #runtime::__private::*;
        #(const _: Option<&str> = ::core::option_env!(#variable);)*
        #stamp #(#warnings)* #baked
    })
}

fn warnings_of(reading: &Reading) -> Vec<String> {
    reading
        .diagnostics
        .iter()
        .filter(|found| report::should_warn(found))
        .map(report::message)
        .collect()
}
