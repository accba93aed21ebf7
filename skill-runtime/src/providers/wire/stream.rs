//! From the bytes of a response to the parts of an answer, for any format.

use serde_json::Value;

use super::answer::{Answer, Ending};
use super::frames::{FrameKind, Framer};
use super::opaque::OpaqueData;
use super::{Decoder, Step};
use crate::providers::failure::{Failure, reports_error};
use crate::{Finish, Message, ModelErrorKind as Kind, Response};

/// How far an answer has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::providers) enum Progress {
    Open,
    /// The model has stopped. The token usage may still follow.
    Finished,
    /// The server has sent its last event.
    Closed,
}

pub(in crate::providers) struct Stream {
    framer: Framer,
    events: Events,
    /// Whether an empty answer is valid. After tools have run, a model may have nothing to add.
    may_be_empty: bool,
}

struct Events {
    decoder: Box<dyn Decoder>,
    answer: Answer,
    count: usize,
    /// The start of the first event, to quote in the error if the stream ends with no output.
    first: String,
}

impl Stream {
    /// `seed` seeds the random ids for tool calls that have no unique id.
    pub(in crate::providers) fn new(step: &Step<'_>, decoder: Box<dyn Decoder>, seed: u64) -> Self {
        let mut answer = Answer::new(step.provider.service.family(), seed);
        if step.fallbacks.no_reasoning {
            answer.add_opaque(&OpaqueData::EarlierReasoningRefused);
        }
        Self {
            framer: Framer::default(),
            events: Events { decoder, answer, count: 0, first: String::new() },
            may_be_empty: matches!(step.request.messages.last(), Some(Message::ToolResults(_))),
        }
    }

    pub(in crate::providers) fn progress(&self) -> Progress {
        match &self.events.answer {
            Answer { is_closed: true, .. } => Progress::Closed,
            Answer { ending: Some(_), .. } => Progress::Finished,
            Answer { .. } => Progress::Open,
        }
    }

    /// How many events have arrived. Keep-alives do not count.
    pub(in crate::providers) fn event_count(&self) -> usize {
        self.events.count
    }

    /// Takes the next bytes, and passes on what they add to the answer.
    pub(in crate::providers) fn push(
        &mut self,
        bytes: &[u8],
        response: &mut Response,
    ) -> Result<(), Failure> {
        let outcome = self.framer.push(bytes, &mut |kind, data| self.events.frame(kind, data));
        self.events.answer.deliver(response)?;
        outcome.inspect_err(|_| self.events.answer.report_usage(response))
    }

    /// Ends the answer. `broken` is the error that cut the body short, if there was one.
    pub(in crate::providers) fn end(
        mut self,
        broken: Option<Failure>,
        response: &mut Response,
    ) -> Result<Finish, Failure> {
        let outcome = self.conclude(broken);
        self.events.answer.deliver(response)?;
        self.events.answer.report_usage(response);
        outcome
    }

    fn conclude(&mut self, broken: Option<Failure>) -> Result<Finish, Failure> {
        let rest = self.framer.end(&mut |kind, data| self.events.frame(kind, data));
        let is_open = self.progress() == Progress::Open;
        match (rest, broken) {
            // Once the model has stopped, an interruption loses only the token usage, and is
            // ignored.
            (Err(failure), _) if failure.kind != Kind::Interrupted => return Err(failure),
            (_, Some(failure)) | (Err(failure), None) if is_open => return Err(failure),
            _ => {}
        }
        let Events { decoder, answer, first, .. } = &mut self.events;
        if is_open {
            let quote = if answer.has_output || first.is_empty() {
                String::new()
            } else {
                format!(" after {first}")
            };
            return Err(Failure::new(Kind::Interrupted, format!("the connection closed{quote}")));
        }
        let promises_calls = match answer.ending.take().unwrap_or(Ending::Answer) {
            Ending::Answer => false,
            Ending::Calls => true,
            Ending::ContextFull if !answer.has_output => {
                return Err(Failure::new(Kind::ContextOverflow, "there is no room for an answer"));
            }
            Ending::TokenLimit | Ending::ContextFull => return Ok(Finish::TokenLimit),
            Ending::Refused => return Ok(Finish::Refused),
            Ending::Other(reason) => {
                return Err(Failure::new(
                    Kind::Interrupted,
                    format!("the provider gave the reason {reason}"),
                ));
            }
        };
        decoder.end(answer)?;
        if promises_calls && !answer.has_calls() {
            return Err(Failure::transient("it said that it was calling tools, but sent no call"));
        }
        if !answer.has_output && !answer.has_calls() && !self.may_be_empty {
            return Err(Failure::transient("its answer is empty"));
        }
        answer.release();
        Ok(Finish::Complete)
    }
}

impl Events {
    fn frame(&mut self, kind: FrameKind, data: &[u8]) -> Result<(), Failure> {
        if self.answer.is_closed {
            return Ok(());
        }
        if data == b"[DONE]" {
            self.answer.is_closed = true;
            return Ok(());
        }
        self.count += 1;
        if self.count == 1 {
            self.first = quote(data);
        }
        let event = match serde_json::from_slice(data) {
            // When Gemini does not use server-sent events, it replies with an array of events.
            Ok(Value::Array(events)) => {
                return events.into_iter().try_for_each(|event| self.event(kind, event));
            }
            Ok(event) => event,
            Err(_) if kind == FrameKind::Error => quote(data).into(),
            Err(error) if error.is_eof() => {
                return Err(Failure::new(Kind::Interrupted, "an event is cut off"));
            }
            Err(_) if kind == FrameKind::Bare => {
                return Err(Failure::new(Kind::Other, format!("it sent {}", quote(data))));
            }
            Err(_) => {
                return Err(Failure::transient(format!("an event is damaged: {}", quote(data))));
            }
        };
        self.event(kind, event)
    }

    fn event(&mut self, kind: FrameKind, event: Value) -> Result<(), Failure> {
        if kind == FrameKind::Error || reports_error(&event) {
            return Err(Failure::reported(&event, kind != FrameKind::Bare));
        }
        self.decoder.event(event, &mut self.answer)
    }
}

/// The start of `data`, for an error message. It is longer than the message needs, so that a key is
/// still whole when it is redacted.
fn quote(data: &[u8]) -> String {
    String::from_utf8_lossy(&data[..data.len().min(2000)]).into_owned()
}
