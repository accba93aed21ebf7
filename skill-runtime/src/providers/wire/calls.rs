//! Putting tool calls together from the pieces of a Chat stream.
//!
//! The format says that `index` tells the calls apart. Real servers leave it out, share it or
//! count from anywhere, and do the same with `id`. So both are hints, and a call is over when its
//! arguments are a whole object.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::answer::Answer;
use super::kept::Kept;
use super::{fields, take, take_text};
use crate::providers::failure::Failure;

/// The fields of a call that hold a signature.
const KEPT_FIELDS: [&str; 2] = ["extra_content", "thought_signature"];

#[derive(Default)]
pub(super) struct Calls {
    calls: Vec<Call>,
    /// The position of the latest call with each index, and with each id.
    by_index: HashMap<String, usize>,
    by_id: HashMap<String, usize>,
}

/// A call, or one piece of one. What the server left out is empty.
#[derive(Default)]
struct Call {
    index: String,
    id: String,
    name: String,
    arguments: Arguments,
    fields: Map<String, Value>,
}

impl Calls {
    pub(super) fn add(&mut self, mut piece: Value) {
        let mut function = take(&mut piece, "function");
        let text = match take(&mut function, "arguments") {
            Value::Null => String::new(),
            Value::String(text) => text,
            object => object.to_string(),
        };
        let kept = KEPT_FIELDS.map(|key| (key, take(&mut piece, key)));
        let new = Call {
            index: piece
                .get("index")
                .filter(|index| !index.is_null())
                .map(Value::to_string)
                .unwrap_or_default(),
            id: take_text(&mut piece, "id"),
            name: take_text(&mut function, "name"),
            arguments: Arguments::default(),
            fields: fields(kept.into()),
        };
        let position = self.continued_by(&new, &text).unwrap_or_else(|| {
            self.calls.push(Call { index: new.index.clone(), ..Call::default() });
            self.calls.len() - 1
        });
        let position = self.split_if_whole(position, &new, &text);
        for (known, key) in [(&mut self.by_index, &new.index), (&mut self.by_id, &new.id)] {
            if !key.is_empty() {
                known.insert(key.clone(), position);
            }
        }
        let call = &mut self.calls[position];
        call.fields.extend(new.fields);
        if call.id.is_empty() {
            call.id = new.id;
        }
        if call.name != new.name {
            call.name += &new.name;
        }
        // What follows whole arguments is a copy of them, or else damage that the model should hear of.
        if !(call.arguments.is_whole && (starts_object(&text) || text.trim().is_empty())) {
            call.arguments.push(&text);
        }
    }

    /// The call that a piece with the arguments `text` belongs to, or `None` if it starts one.
    fn continued_by(&self, piece: &Call, text: &str) -> Option<usize> {
        let by_id = self.by_id.get(&piece.id).copied();
        let last = self.calls.len().checked_sub(1);
        let by_index =
            if piece.index.is_empty() { last } else { self.by_index.get(&piece.index).copied() };
        let has_other_id = !piece.id.is_empty()
            && by_index
                .is_some_and(|at| !self.calls[at].id.is_empty() && self.calls[at].id != piece.id);
        let is_middle = !text.is_empty() && !starts_object(text);
        let found = match by_index {
            // An id that is new with each piece means nothing.
            Some(_)
                if has_other_id
                    && (is_middle || (piece.name.is_empty() && !piece.index.is_empty())) =>
            {
                by_id.or(by_index)
            }
            Some(_) if has_other_id => by_id,
            Some(_) => by_index,
            None if !piece.name.is_empty() => None,
            // So does an index that is new with each piece.
            None if piece.id.is_empty() => last,
            None => by_id,
        }?;
        // Before its arguments begin, a name may come in pieces.
        let call = &self.calls[found];
        let is_same_name = piece.name.is_empty() || call.name.is_empty() || call.name == piece.name;
        (is_same_name || (call.arguments.text.is_empty() && !piece.index.is_empty()))
            .then_some(found)
    }

    /// Deals with a new object of arguments for a call that has a whole one. Gives the call that takes it.
    fn split_if_whole(&mut self, position: usize, piece: &Call, text: &str) -> usize {
        let call = &mut self.calls[position];
        if !call.arguments.is_whole || !starts_object(text) {
            return position;
        }
        let is_resent =
            call.arguments.text == text && (!piece.id.is_empty() || piece.name.is_empty());
        if is_resent {
            return position;
        }
        // Some servers open a call with `{}`, and then stream its real arguments.
        if call.arguments.text == "{}" && piece.name.is_empty() {
            call.arguments = Arguments::default();
            return position;
        }
        let next = Call { index: piece.index.clone(), name: call.name.clone(), ..Call::default() };
        self.calls.push(next);
        self.calls.len() - 1
    }

    pub(super) fn end(&mut self, answer: &mut Answer) -> Result<(), Failure> {
        for Call { id, name, arguments, fields, .. } in self.calls.drain(..) {
            if name.is_empty() && id.is_empty() && arguments.text.is_empty() {
                continue;
            }
            if !fields.is_empty() {
                answer.keep(&Kept::PartFields(fields));
            }
            answer.call(id, name, arguments.into_text().into())?;
        }
        Ok(())
    }
}

fn starts_object(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// JSON text that knows when it is whole, without being parsed again for each piece.
#[derive(Default)]
struct Arguments {
    text: String,
    /// The length of the first piece, and the start of the last.
    first_length: usize,
    last_start: usize,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    is_whole: bool,
}

impl Arguments {
    fn push(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }
        self.last_start = self.text.len();
        if self.text.is_empty() {
            self.first_length = piece.len();
        }
        self.text.push_str(piece);
        for byte in piece.bytes() {
            match byte {
                _ if std::mem::take(&mut self.is_escaped) => {}
                b'\\' => self.is_escaped = true,
                b'"' => self.is_in_string = !self.is_in_string,
                b'{' if !self.is_in_string => self.depth += 1,
                b'}' if !self.is_in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.is_whole = self.depth == 0 && !self.is_in_string && piece.trim_end().ends_with('}');
    }

    /// A few servers send all of the arguments so far in each piece. Then the last piece is all of them.
    fn into_text(mut self) -> String {
        let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        let last = &self.text[self.last_start..];
        if self.last_start > 0
            && last.starts_with(&self.text[..self.first_length])
            && !is_json(&self.text)
            && is_json(last)
        {
            return self.text.split_off(self.last_start);
        }
        self.text
    }
}
