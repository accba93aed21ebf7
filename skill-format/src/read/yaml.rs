//! Frontmatter as a tree whose scalars are kept as written, within limits.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, Visitor};

use super::Limits;
use super::source::span_of;

/// A YAML value. Text that the parser could borrow points into the source, which gives its position.
#[derive(Debug)]
pub(super) enum Node<'a> {
    Text(Cow<'a, str>),
    /// A scalar that YAML takes for something other than a string.
    Typed {
        written: Cow<'a, str>,
        json: String,
    },
    List(Vec<Node<'a>>),
    Map(Vec<(Cow<'a, str>, Node<'a>)>),
}

impl Node<'_> {
    /// The scalar as it was written.
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Typed { written: text, .. } => Some(text),
            Self::List(_) | Self::Map(_) => None,
        }
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Typed { json, .. } if json == "null")
    }
}

#[derive(Debug)]
pub(super) enum Error {
    TooDeep,
    /// Aliases expand to more than the limit allows.
    TooLarge,
    Invalid {
        message: String,
        offset: usize,
    },
}

pub(super) fn parse<'a>(yaml: &'a str, limits: &Limits) -> Result<Node<'a>, Error> {
    refuse_deep_nesting(yaml, limits)?;
    let first = Pass::new(limits);
    let shape = first.run(yaml, None)?;
    // Serde tells what a scalar is or how it was written, never both. Most skills have only
    // strings; the others are read again, now that it is known where their scalars are.
    if first.met_typed.get() { Pass::new(limits).run(yaml, Some(&shape)) } else { Ok(shape) }
}

/// The parser takes time proportional to length × bracket depth before it reports anything.
///
/// Counting brackets cannot tell nesting from quoted text, but it does bound that product. Each
/// time the bound grows large, the parser judges the text so far, which is still cheap.
fn refuse_deep_nesting(yaml: &str, limits: &Limits) -> Result<(), Error> {
    const AFFORDABLE: usize = 4 << 20;
    let (mut judged, mut brackets) = (0, 0);
    if yaml.len().saturating_mul(yaml.len()) <= AFFORDABLE {
        return Ok(());
    }
    for (offset, c) in yaml.char_indices() {
        brackets += usize::from(matches!(c, '[' | '{'));
        if brackets * (offset - judged) > AFFORDABLE {
            if let Err(Error::TooDeep) = Pass::new(limits).run(&yaml[..offset], None) {
                return Err(Error::TooDeep);
            }
            (judged, brackets) = (offset, 0);
        }
    }
    Ok(())
}

/// One run of the parser.
struct Pass {
    max_depth: u64,
    /// Nodes and bytes of text that may still be produced.
    budget: Cell<u64>,
    met_typed: Cell<bool>,
    refusal: Cell<Option<Error>>,
}

impl Pass {
    fn new(limits: &Limits) -> Self {
        Self {
            max_depth: limits.max_frontmatter_depth,
            budget: Cell::new(limits.max_frontmatter_bytes.saturating_mul(2)),
            met_typed: Cell::new(false),
            refusal: Cell::new(None),
        }
    }

    fn run<'a>(&self, yaml: &'a str, shape: Option<&Node<'_>>) -> Result<Node<'a>, Error> {
        Seed { pass: self, depth: 0, shape }
            .deserialize(serde_yaml::Deserializer::from_str(yaml))
            .map_err(|error| self.refusal.take().unwrap_or_else(|| translate(&error, yaml)))
    }

    fn refuse<E: de::Error>(&self, why: Error) -> E {
        self.refusal.set(Some(why));
        E::custom("over a limit")
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(bytes as u64 + 1);
        self.budget.set(left.ok_or_else(|| self.refuse(Error::TooLarge))?);
        Ok(())
    }
}

fn translate(error: &serde_yaml::Error, yaml: &str) -> Error {
    let full = error.to_string();
    if full.starts_with("repetition limit") {
        return Error::TooLarge;
    }
    if full.starts_with("recursion limit") {
        return Error::TooDeep;
    }
    // The parser counts lines from the frontmatter's start, so its own positions would mislead.
    let (message, position) = full.split_once(" at position ").unwrap_or((&full, ""));
    let message = message.split(" at line ").next().unwrap_or(message).to_owned();
    let noticed_at = error.location().map(|at| at.index());
    let offset = position.parse().ok().or(unfinished_at(&full, yaml)).or(noticed_at);
    Error::Invalid { message, offset: offset.unwrap_or(0) }
}

/// Where the key, string or list began that the parser gave up on, perhaps many lines later.
fn unfinished_at(message: &str, yaml: &str) -> Option<usize> {
    let (_, context) = message.rsplit_once(", while ")?;
    ["simple key", "quoted scalar", "flow"].iter().find(|kind| context.contains(**kind))?;
    let mut numbers = context.split(' ').filter_map(|word| word.parse::<usize>().ok());
    let (line, column) = (numbers.next().unwrap_or(1), numbers.next().unwrap_or(1));
    let line = yaml.lines().nth(line.saturating_sub(1))?;
    Some(span_of(line, yaml).start + line.char_indices().nth(column.saturating_sub(1))?.0)
}

#[derive(Clone, Copy)]
struct Seed<'p> {
    pass: &'p Pass,
    depth: u64,
    /// What an earlier pass found at this place.
    shape: Option<&'p Node<'p>>,
}

impl Seed<'_> {
    fn enter<E: de::Error>(self) -> Result<Self, E> {
        if self.depth >= self.pass.max_depth {
            return Err(self.pass.refuse(Error::TooDeep));
        }
        self.pass.spend(0)?;
        Ok(Self { depth: self.depth + 1, ..self })
    }

    fn child(self, index: usize) -> Self {
        let shape = match self.shape {
            Some(Node::List(items)) => items.get(index),
            Some(Node::Map(entries)) => entries.get(index).map(|(_, value)| value),
            _ => None,
        };
        Self { shape, ..self }
    }

    fn typed<'a, E: de::Error>(self, json: impl ToString) -> Result<Node<'a>, E> {
        self.pass.spend(0)?;
        // An empty document is null too, but has no scalar to read again.
        self.pass.met_typed.set(self.depth > 0);
        Ok(Node::Typed { written: "".into(), json: json.to_string() })
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node<'de>, D::Error> {
        let Some(Node::Typed { json, .. }) = self.shape else {
            return deserializer.deserialize_any(self);
        };
        let written = deserializer.deserialize_str(Written { pass: self.pass, keys: None })?;
        Ok(Node::Typed { written, json: json.clone() })
    }
}

macro_rules! visit_typed {
    ($($method:ident $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Node<'de>, E> {
            self.typed(value)
        }
    )*};
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit_typed!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128);

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node<'de>, E> {
        // JSON has no infinity or NaN.
        self.typed(if value.is_finite() { format!("{value:?}") } else { format!("\"{value}\"") })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node<'de>, E> {
        self.typed("null")
    }

    fn visit_none<E: de::Error>(self) -> Result<Node<'de>, E> {
        self.visit_unit()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node<'de>, E> {
        self.pass.spend(text.len()).map(|()| Node::Text(text.to_owned().into()))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node<'de>, E> {
        self.pass.spend(text.len()).map(|()| Node::Text(text.into()))
    }

    /// `!word` at the start of a value is a tag, which would silently vanish from the text.
    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Node<'de>, A::Error> {
        Err(de::Error::custom("a value cannot start with `!`"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node<'de>, A::Error> {
        let inner = self.enter()?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(inner.child(items.len()))? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node<'de>, A::Error> {
        let inner = self.enter()?;
        let mut entries = Vec::new();
        let mut keys = BTreeSet::new();
        while let Some(key) = map.next_key_seed(Written { pass: self.pass, keys: Some(&keys) })? {
            keys.insert(key.clone());
            entries.push((key, map.next_value_seed(inner.child(entries.len()))?));
        }
        Ok(Node::Map(entries))
    }
}

/// Reads any scalar as it was written. A key must not be among the `keys` before it.
struct Written<'p, 'de> {
    pass: &'p Pass,
    keys: Option<&'p BTreeSet<Cow<'de, str>>>,
}

impl<'de> Written<'_, 'de> {
    fn accept<E: de::Error>(self, text: Cow<'de, str>) -> Result<Cow<'de, str>, E> {
        if self.keys.is_some_and(|keys| keys.contains(&text)) {
            return Err(E::custom(format_args!("the key `{text}` is repeated")));
        }
        self.pass.spend(text.len()).map(|()| text)
    }
}

impl<'de> DeserializeSeed<'de> for Written<'_, 'de> {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Written<'_, 'de> {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text as a key")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        self.accept(text.to_owned().into())
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        self.accept(text.into())
    }
}
