//! The loop: ask the model, run its tools, and ask again until it answers.

use std::sync::Arc;

use tracing::{Instrument, info_span};

use super::activation::Activation;
use super::event::Emitter;
use super::pins::Pins;
use super::{
    Agent, AgentError, Finish, Message, Output, Part, Reply, Request, Response, Usage, dispatch,
};
use crate::{Content, ToolContext};

/// One call, ready to run.
pub(super) struct Turn {
    pub(super) agent: Agent,
    pub(super) input: Vec<Content>,
    pub(super) thread: Arc<str>,
    pub(super) output: Option<Output>,
    pub(super) active: Vec<Activation>,
}

impl Turn {
    pub(super) async fn run(self, emitter: Emitter) -> Result<Reply, AgentError> {
        let config = &*self.agent.0;
        let output = self.output.as_ref().unwrap_or(&config.output);
        if self.output.is_some() {
            config.model.check(output)?;
        }
        let instructions = output.instruct(&config.toolkit.instructions);

        let mut pins = config.toolkit.pins.clone();
        let mut messages = match &config.memory {
            Some(memory) => memory.load(&self.thread).await.map_err(AgentError::Memory)?,
            None => Vec::new(),
        };
        messages.retain_mut(|message| pins.admit(message));
        let remembered = messages.len();
        messages.extend(self.activations(&mut pins)?);
        messages.push(Message::User(self.input.into()));

        let mut usage = Usage::default();
        for step in 1..=config.max_steps {
            let span = info_span!("agent_step", agent = config.identity.name, step);
            let request = Request {
                instructions: &instructions,
                messages: &messages,
                tools: &config.toolkit.specs,
                output,
            };
            let mut response = Response::new(emitter.clone());
            let finish =
                config.model.respond(request, &mut response).instrument(span.clone()).await?;
            usage += response.usage;
            let parts: Arc<[Part]> = response.parts.into();
            match finish {
                Finish::Complete => messages.push(Message::Assistant(parts.clone())),
                Finish::TokenLimit => {
                    return Err(AgentError::Truncated {
                        partial: Content::join_text(&content(&parts)),
                    });
                }
                Finish::Refused => return Err(AgentError::Refused),
            }

            if !parts.iter().any(|part| matches!(part, Part::ToolCall(_))) {
                let reply = output.accept(Reply {
                    thread: self.thread.clone(),
                    content: content(&parts),
                    usage,
                })?;
                if let Some(memory) = &config.memory {
                    emitter.settle().await;
                    memory
                        .append(&self.thread, messages.split_off(remembered))
                        .await
                        .map_err(AgentError::Memory)?;
                }
                return Ok(reply);
            }
            // After the last step, nobody would read the results.
            if step < config.max_steps {
                let context = ToolContext {
                    thread: Some(self.thread.clone()),
                    pins: pins.keys(),
                    ..ToolContext::default()
                };
                let results = dispatch::run(&config.toolkit.tools, &parts, context, &emitter)
                    .instrument(span)
                    .await;
                let mut message = Message::ToolResults(results.into());
                pins.admit(&mut message);
                messages.push(message);
            }
        }
        Err(AgentError::StepLimit(config.max_steps))
    }

    /// The instructions of the skills that the caller activates, unless the model has them already.
    fn activations(&self, pins: &mut Pins) -> Result<Vec<Message>, AgentError> {
        let mut messages = Vec::new();
        for activation in &self.active {
            let content = activation.content(&self.agent.0.toolkit.skills);
            let content =
                content.ok_or_else(|| AgentError::UnknownSkill(activation.name.clone()))?;
            messages.push(Message::Pinned { key: activation.key(), content });
        }
        messages.retain_mut(|message| pins.admit(message));
        Ok(messages)
    }
}

/// The text and the files. Text that reasoning interrupted is joined again.
fn content(parts: &[Part]) -> Vec<Content> {
    let mut content = Vec::new();
    for part in parts {
        match (part, content.last_mut()) {
            (Part::Content(Content::Text(more)), Some(Content::Text(text))) => text.push_str(more),
            (Part::Content(other), _) => content.push(other.clone()),
            _ => {}
        }
    }
    content
}
