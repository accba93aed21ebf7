//! Assembling tool calls from the deltas of a Chat stream.
//!
//! In the specification, `index` tells the calls apart. Real servers omit it, reuse it or count
//! from any number, and do the same with `id`. So both are only hints, and a call ends when its
//! arguments form a complete JSON object.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::answer::Answer;
use super::opaque::OpaqueData;
use super::{fields, take, take_text};
use crate::providers::failure::Failure;

/// The fields of a call that hold a signature.
const SIGNATURE_FIELDS: [&str; 2] = ["extra_content", "thought_signature"];

#[derive(Default)]
pub(super) struct Calls {
    calls: Vec<Call>,
    /// The position of the latest call with each index, and with each id.
    by_index: HashMap<String, usize>,
    by_id: HashMap<String, usize>,
}

/// A tool call, or one delta of it. Fields that the server omitted are empty.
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
        let signatures = SIGNATURE_FIELDS.map(|key| (key, take(&mut piece, key)));
        let new = Call {
            index: piece
                .get("index")
                .filter(|index| !index.is_null())
                .map(Value::to_string)
                .unwrap_or_default(),
            id: take_text(&mut piece, "id"),
            name: take_text(&mut function, "name"),
            arguments: Arguments::default(),
            fields: fields(signatures.into()),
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
        // An object after complete arguments is a duplicate, and is dropped. Other text is kept, so
        // that the model is told its arguments are invalid.
        if !(call.arguments.is_whole && (starts_object(&text) || text.trim().is_empty())) {
            call.arguments.push(&text);
        }
    }

    /// The position of the call that `piece`, with the argument text `text`, continues. `None` if
    /// it starts a new call.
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
            // Some servers send a new id with every delta, so a new id alone does not start a call.
            Some(_)
                if has_other_id
                    && (is_middle || (piece.name.is_empty() && !piece.index.is_empty())) =>
            {
                by_id.or(by_index)
            }
            Some(_) if has_other_id => by_id,
            Some(_) => by_index,
            None if !piece.name.is_empty() => None,
            // Nor does a new index alone, for the same reason.
            None if piece.id.is_empty() => last,
            None => by_id,
        }?;
        // A name may be split across deltas, but only before the arguments begin.
        let call = &self.calls[found];
        let is_same_name = piece.name.is_empty() || call.name.is_empty() || call.name == piece.name;
        (is_same_name || (call.arguments.text.is_empty() && !piece.index.is_empty()))
            .then_some(found)
    }

    /// Handles a delta that starts a new object when the call's arguments are already complete.
    /// Returns the position of the call that the delta belongs to, which may be a new one.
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
                answer.add_opaque(&OpaqueData::PartFields(fields));
            }
            answer.call(id, name, arguments.into_text().into())?;
        }
        Ok(())
    }
}

fn starts_object(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// JSON text that tracks whether it is complete, without being parsed again for each delta.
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

    /// The final text. A few servers resend all the arguments so far in each delta, and then only
    /// the last delta is used.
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
