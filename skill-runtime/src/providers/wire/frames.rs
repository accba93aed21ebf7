//! Splitting a response body into events, wherever its chunks begin and end.
//!
//! One framer reads server-sent events, lines of JSON and a plain JSON reply. Servers mix them: an
//! error in the middle of a stream is often a bare line, and the content type is often wrong.

use serde::de::IgnoredAny;

use crate::providers::failure::Failure;

const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    /// A server-sent event.
    Event,
    /// A server-sent event that is named `error`.
    Error,
    /// JSON, or anything else, outside any event.
    Bare,
}

pub(super) type Visit<'a> = &'a mut dyn FnMut(FrameKind, &[u8]) -> Result<(), Failure>;

#[derive(Default)]
pub(super) struct Framer {
    /// The start of a line whose end has not arrived.
    partial: Vec<u8>,
    /// Whether the last byte was a CR, so that a following LF is part of the same line ending.
    is_after_cr: bool,
    name: Vec<u8>,
    data: Vec<u8>,
    data_lines: usize,
    /// Lines that are not fields of an event, such as those of an indented reply.
    bare: Vec<u8>,
    has_events: bool,
}

impl Framer {
    pub(super) fn push(&mut self, mut bytes: &[u8], visit: Visit<'_>) -> Result<(), Failure> {
        while let [first, rest @ ..] = bytes {
            if std::mem::take(&mut self.is_after_cr) && *first == b'\n' {
                bytes = rest;
                continue;
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) else { break };
            if self.partial.is_empty() {
                self.line(&bytes[..end], visit)?;
            } else {
                self.partial.extend_from_slice(&bytes[..end]);
                let line = std::mem::take(&mut self.partial);
                self.line(&line, visit)?;
            }
            self.is_after_cr = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
        }
        self.partial.extend_from_slice(bytes);
        Ok(())
    }

    /// Visits what is left when the body ends.
    pub(super) fn end(&mut self, visit: Visit<'_>) -> Result<(), Failure> {
        let line = std::mem::take(&mut self.partial);
        self.line(&line, visit)?;
        self.dispatch(visit)?;
        self.dispatch_bare(visit)
    }

    /// Emits the buffered lines that are outside any event. In an event stream, lines with no
    /// braces are taken for unknown fields, and ignored.
    fn dispatch_bare(&mut self, visit: Visit<'_>) -> Result<(), Failure> {
        let bare = std::mem::take(&mut self.bare);
        let is_stray = self.has_events && !bare.contains(&b'{') && !bare.contains(&b'}');
        if bare.is_empty() || is_stray { Ok(()) } else { visit(FrameKind::Bare, bare.trim_ascii()) }
    }

    fn line(&mut self, line: &[u8], visit: Visit<'_>) -> Result<(), Failure> {
        let line = line.strip_prefix(BOM).unwrap_or(line);
        let (field, value) = match line.iter().take(6).position(|byte| *byte == b':') {
            Some(colon) => (&line[..colon], line[colon + 1..].trim_ascii()),
            None if line.trim_ascii().is_empty() => return self.dispatch(visit),
            None => (line, &[][..]),
        };
        match field {
            // llama.cpp reports errors in an `error:` field.
            b"data" | b"error" => {
                self.has_events = true;
                self.dispatch_bare(visit)?;
                self.dispatch_if_whole(visit)?;
                if field == b"error" {
                    self.name = field.to_vec();
                }
                self.data.extend_from_slice(value);
                self.data.push(b'\n');
                self.data_lines += 1;
            }
            b"event" => {
                if !self.name.is_empty() {
                    self.dispatch_if_whole(visit)?;
                }
                value.clone_into(&mut self.name);
            }
            b"" | b"id" | b"retry" => {}
            _ if self.bare.is_empty() && matches!(line.trim_ascii(), [b'{', .., b'}']) => {
                self.dispatch(visit)?;
                visit(FrameKind::Bare, line)?;
            }
            _ => self.bare.extend(line.iter().chain(b"\n")),
        }
        Ok(())
    }

    /// Emits the pending event if it is complete JSON. Some servers omit the blank line after it.
    fn dispatch_if_whole(&mut self, visit: Visit<'_>) -> Result<(), Failure> {
        let is_whole =
            self.data_lines == 1 && serde_json::from_slice::<IgnoredAny>(&self.data).is_ok();
        if is_whole { self.dispatch(visit) } else { Ok(()) }
    }

    fn dispatch(&mut self, visit: Visit<'_>) -> Result<(), Failure> {
        let outcome = match (&*self.name, self.data.trim_ascii()) {
            (b"error", data) => visit(FrameKind::Error, data),
            (b"ping" | b"keepalive" | b"keep-alive" | b"heartbeat", _) | (_, b"") => Ok(()),
            (_, data) => visit(FrameKind::Event, data),
        };
        self.name.clear();
        self.data.clear();
        self.data_lines = 0;
        outcome
    }
}
