//! Parsing YAML, within limits, into a tree that keeps positions and scalars as written.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StrInput};

use crate::Limits;

/// Expanding aliases may copy at most this many times `max_frontmatter_bytes`.
const MAX_EXPANSION: u64 = 16;
/// The cost of copying a node, on top of the length of its text.
const NODE_COST: u64 = 8;

#[derive(Clone, Debug)]
pub(super) struct Node<'a> {
    pub(super) span: Range<usize>,
    pub(super) value: Value<'a>,
}

#[derive(Clone, Debug)]
pub(super) enum Value<'a> {
    /// Text in quotes or in a block.
    Text(Cow<'a, str>),
    /// A bare scalar, which YAML may take for a number, a boolean or null.
    Plain(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Map(Vec<Entry<'a>>),
}

#[derive(Clone, Debug)]
pub(super) struct Entry<'a> {
    pub(super) key: Cow<'a, str>,
    pub(super) key_span: Range<usize>,
    pub(super) node: Node<'a>,
}

impl Value<'_> {
    /// The scalar as it was written.
    #[inline]
    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Plain(text) => Some(text),
            Self::List(_) | Self::Map(_) => None,
        }
    }

    #[inline]
    pub(super) fn is_null(&self) -> bool {
        matches!(self, Self::Plain(text) if matches!(&**text, "" | "~" | "null" | "Null" | "NULL"))
    }
}

#[derive(Debug)]
pub(super) enum Error {
    TooDeep,
    /// An alias is inside the node that it names.
    AliasOfItself,
    /// Aliases expand to more than the limit allows.
    TooLarge,
    RepeatedKey {
        key: String,
        span: Range<usize>,
    },
    Invalid {
        message: String,
        span: Range<usize>,
    },
}

impl From<ScanError> for Error {
    #[inline]
    fn from(error: ScanError) -> Self {
        let offset = error.marker().byte_offset().unwrap_or(0);
        match error.kind() {
            ErrorKind::RecursionLimitExceeded => Self::TooDeep,
            _ => invalid(&error.info(), offset..offset),
        }
    }
}

#[inline]
fn invalid(message: &str, span: Range<usize>) -> Error {
    Error::Invalid { message: message.to_owned(), span }
}

/// Parses the single document in `yaml`. If there is no document, the result is null.
#[inline]
pub(super) fn parse<'a>(yaml: &'a str, limits: &Limits) -> Result<Value<'a>, Error> {
    let mut tree = Tree {
        events: Parser::new_from_str(yaml),
        anchors: Vec::new(),
        budget: limits.max_frontmatter_bytes.saturating_mul(MAX_EXPANSION),
    };
    let mut root = None;
    while let Some((event, span)) = tree.events.next().transpose()? {
        match event {
            Event::DocumentStart { .. } if root.is_some() => {
                return Err(invalid("a second document starts here", range(span)));
            }
            Event::DocumentStart { .. } => root = tree.next(limits.max_frontmatter_depth)?,
            _ => {}
        }
    }
    Ok(root.map_or(Value::Plain("".into()), |root| root.value))
}

#[inline]
fn range(span: Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}

struct Tree<'a> {
    events: Parser<'a, StrInput<'a>>,
    /// The anchored nodes, indexed by anchor id. The parser counts ids up from 1.
    anchors: Vec<Option<Node<'a>>>,
    /// The budget left for copying anchored nodes. Everything else is bounded by the input's size.
    budget: u64,
}

impl<'a> Tree<'a> {
    /// The next node, with at most `levels` of nesting. `None` at the end of a list or a map.
    #[inline]
    fn next(&mut self, levels: u64) -> Result<Option<Node<'a>>, Error> {
        let Some((event, span)) = self.events.next().transpose()? else { return Ok(None) };
        let (span, anchor) = (range(span), event.anchor_id());
        // `!word` at the start of a value is a tag, which would silently vanish from the text.
        if event.tag().is_some_and(|tag| !tag.is_yaml_core_schema()) {
            return Err(invalid("a value cannot start with `!`", span));
        }
        let is_string = event.tag().is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
        let value = match event {
            Event::Scalar { style: ScalarStyle::Plain { implicit: true, .. }, .. } => {
                Value::Plain("".into())
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if !is_string => {
                Value::Plain(value)
            }
            Event::Scalar { value, .. } => Value::Text(value),
            Event::SequenceStart { .. } => Value::List(self.items(descend(levels)?)?),
            Event::MappingStart { .. } => Value::Map(self.entries(descend(levels)?)?),
            Event::Alias { anchor_id, .. } => {
                let Some(Some(original)) = self.anchors.get(anchor_id) else {
                    return Err(Error::AliasOfItself);
                };
                charge(&original.value, levels, &mut self.budget)?;
                original.value.clone()
            }
            _ => return Ok(None),
        };
        let node = Node { span, value };
        if let Some(anchor) = anchor {
            charge(&node.value, levels, &mut self.budget)?;
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(node.clone());
        }
        Ok(Some(node))
    }

    #[inline]
    fn items(&mut self, levels: u64) -> Result<Vec<Node<'a>>, Error> {
        let mut items = Vec::new();
        while let Some(item) = self.next(levels)? {
            items.push(item);
        }
        Ok(items)
    }

    #[inline]
    fn entries(&mut self, levels: u64) -> Result<Vec<Entry<'a>>, Error> {
        let mut entries = Vec::new();
        while let Some(Node { span: key_span, value: key }) = self.next(levels)? {
            let (Value::Text(key) | Value::Plain(key), Some(node)) = (key, self.next(levels)?)
            else {
                return Err(invalid("a key must be text", key_span));
            };
            entries.push(Entry { key, key_span, node });
        }
        let mut keys: Vec<(&str, usize)> =
            entries.iter().map(|entry| (&*entry.key, entry.key_span.start)).collect();
        crate::sort_by(&mut keys, &Ord::cmp);
        match keys.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]) {
            Some((key, start)) => {
                Err(Error::RepeatedKey { key: key.to_owned(), span: start..start + key.len() })
            }
            None => Ok(entries),
        }
    }
}

#[inline]
fn descend(levels: u64) -> Result<u64, Error> {
    levels.checked_sub(1).ok_or(Error::TooDeep)
}

/// Deducts the cost of copying `value` from `budget`. Fails if `value` nests deeper than `levels`.
#[inline]
fn charge(value: &Value<'_>, levels: u64, budget: &mut u64) -> Result<(), Error> {
    let mut cost = NODE_COST;
    match value {
        Value::Text(text) | Value::Plain(text) => cost += text.len() as u64,
        Value::List(items) => {
            for item in items {
                charge(&item.value, descend(levels)?, budget)?;
            }
        }
        Value::Map(entries) => {
            for Entry { key, node, .. } in entries {
                cost += key.len() as u64;
                charge(&node.value, descend(levels)?, budget)?;
            }
        }
    }
    *budget = budget.checked_sub(cost).ok_or(Error::TooLarge)?;
    Ok(())
}
