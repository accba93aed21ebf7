//! Writing indented JSON. Each function takes JSON, and returns JSON.
//!
//! `serde_json` would add a quarter to the time that the feature `clap` takes to build.

use embed_skill_format::data::quote;

pub(crate) fn object(members: &[(&str, String)]) -> String {
    nest('{', &mut members.iter().map(|(key, value)| format!("{}: {value}", quote(key))), '}')
}

pub(crate) fn array(items: &mut dyn Iterator<Item = String>) -> String {
    nest('[', items, ']')
}

pub(crate) fn strings(items: &[String]) -> String {
    array(&mut items.iter().map(|item| quote(item)))
}

pub(crate) fn string_or_null(text: Option<&str>) -> String {
    text.map_or_else(|| "null".to_owned(), quote)
}

fn nest(open: char, items: &mut dyn Iterator<Item = String>, close: char) -> String {
    let mut json = String::from(open);
    for item in items {
        // Strings escape their line feeds, so each line feed here is layout.
        for line in item.split('\n') {
            json.extend(["\n  ", line]);
        }
        json.push(',');
    }
    if json.ends_with(',') {
        json.replace_range(json.len() - 1.., "\n");
    }
    json.push(close);
    json
}
