//! Parsing the arguments of the macros.

use embed_skill_format::suggest::nearest;
use embed_skill_format::{Limit, Options};
use proc_macro2::{Ident, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitInt, LitStr, Result, Token, bracketed};

const NAMES: [&str; 9] = [
    "lenient",
    "follow_links",
    "compress",
    "allow",
    "deny",
    "exclude",
    "include",
    "dialect",
    "fields",
];

pub(crate) struct Args {
    /// `$crate`: the runtime crate, under whatever name the caller knows it.
    pub(crate) runtime: TokenTree,
    pub(crate) path: LitStr,
    pub(crate) options: Options,
    pub(crate) compress: bool,
}

impl Parse for Args {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let runtime = input.parse()?;
        let path = input.parse().map_err(|error| {
            Error::new(
                error.span(),
                "expected a path from the crate's root, like \"skills/code-review\"",
            )
        })?;
        let mut args = Self { runtime, path, options: Options::default(), compress: false };
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                args.option(&input.parse()?, input)?;
            }
        }
        Ok(args)
    }
}

impl Args {
    fn option(&mut self, name: &Ident, input: ParseStream<'_>) -> Result<()> {
        let options = &mut self.options;
        match &*name.to_string() {
            "lenient" => options.lenient = true,
            "follow_links" => options.follow_links = true,
            "compress" if cfg!(feature = "compress") => self.compress = true,
            "compress" => {
                return Err(Error::new(
                    name.span(),
                    "this needs the `compress` feature of embed-skill",
                ));
            }
            "allow" => options.allow.extend(list(input)?),
            "deny" => options.deny.extend(list(input)?),
            "exclude" => options.exclude.extend(list(input)?),
            "include" => options.include.extend(list(input)?),
            "fields" => options.fields.extend(list(input)?),
            "dialect" => {
                input.parse::<Token![=]>()?;
                options.dialect = Some(input.parse::<LitStr>()?.value());
            }
            other => {
                let Some(limit) = Limit::ALL.iter().find(|limit| limit.name == other) else {
                    let known = NAMES.into_iter().chain(Limit::ALL.iter().map(|limit| limit.name));
                    let help = match nearest(other, known).first() {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => format!(
                            "expected `{}`, or a limit such as `max_files`",
                            NAMES.join("`, `")
                        ),
                    };
                    return Err(Error::new(
                        name.span(),
                        format!("unknown option `{other}`: {help}"),
                    ));
                };
                input.parse::<Token![=]>()?;
                options.limits.set(limit, input.parse::<LitInt>()?.base10_parse()?);
            }
        }
        Ok(())
    }
}

/// Parses `= ["a", "b"]`.
fn list(input: ParseStream<'_>) -> Result<Vec<String>> {
    input.parse::<Token![=]>()?;
    let items;
    bracketed!(items in input);
    let items = items.parse_terminated(<LitStr as Parse>::parse, Token![,])?;
    Ok(items.iter().map(LitStr::value).collect())
}
