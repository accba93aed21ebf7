//! What a provider needs back in later requests: the data of a [`Part::Opaque`](crate::Part).
//!
//! Users store this data, so variants may be added, but none may be changed or removed.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OpaqueData {
    /// A block or an item that is sent back whole, such as signed reasoning.
    Block(Value),
    /// Fields of the message, such as `reasoning_content`.
    MessageFields(Map<String, Value>),
    /// Fields of the next text or call, or of the previous one if none follows.
    PartFields(Map<String, Value>),
    /// The fingerprint of the request that Claude's thinking in this message is bound to.
    Prefix(String),
    /// The server refused the reasoning before this message, so it is not sent again.
    EarlierReasoningRefused,
    /// Written by version 0.1: the text of reasoning.
    Text(String),
    /// Written by version 0.1: signed or encrypted reasoning. Claude's text follows it.
    Signature(String),
    /// Written by version 0.1: the signatures of the call that follows.
    CallSignatures(Vec<String>),
}

impl OpaqueData {
    pub(super) fn part_field(key: &str, value: Value) -> Self {
        Self::PartFields(super::fields(vec![(key, value)]))
    }
}
