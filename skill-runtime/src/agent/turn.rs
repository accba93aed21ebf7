//! The loop: ask the model, run its tools, and ask again until it answers.

use std::sync::Arc;

use tracing::{Instrument, info_span};

use super::activation::Activation;
use super::conversation::Conversation;
use super::dispatch::Dispatch;
use super::event::Emitter;
use super::toolkit::Toolkit;
use super::{
    Agent, AgentError, BuildError, Finish, ModelErrorKind, Output, Part, Reply, Request, Response,
};
use crate::{Content, ToolContext};

/// One call, ready to run.
pub(super) struct Turn {
    pub(super) agent: Agent,
    pub(super) input: Arc<[Content]>,
    pub(super) thread: Arc<str>,
    pub(super) output: Option<Output>,
    pub(super) active: Vec<Activation>,
    pub(super) context: ToolContext,
}

impl Turn {
    pub(super) async fn run(self, emitter: Emitter) -> Result<Reply, AgentError> {
        let config = &*self.agent.0;
        self.output.iter().try_for_each(|output| config.model.check(output))?;
        let toolkit = config.toolkits.current().map_err(|error| match error {
            BuildError::UnknownSkill(name) => AgentError::UnknownSkill(name),
            other => AgentError::Rebuild(other),
        })?;
        let history = match &config.memory {
            Some(memory) => memory.load(&self.thread).await.map_err(AgentError::Memory)?,
            None => Vec::new(),
        };
        let mut conversation = Conversation::resume(history, &toolkit, &config.budget);
        conversation.start_turn(&self.active, Arc::clone(&self.input))?;

        let outcome = self.take_steps(&toolkit, &mut conversation, &emitter).await;

        if let Some(memory) = &config.memory
            && let Some(turn) = conversation.into_turn_to_store(outcome.is_ok())
        {
            if outcome.is_ok() {
                emitter.flush().await;
            }
            memory.append(&self.thread, turn).await.map_err(AgentError::Memory)?;
        }
        outcome
    }

    async fn take_steps(
        &self,
        toolkit: &Toolkit,
        conversation: &mut Conversation<'_>,
        emitter: &Emitter,
    ) -> Result<Reply, AgentError> {
        let config = &*self.agent.0;
        for step in 1..=config.max_steps {
            let span = info_span!("agent_step", agent = config.identity.name, step);
            let parts = self.ask(toolkit, conversation, emitter).instrument(span.clone()).await?;
            let calls = Vec::from_iter(parts.iter().filter_map(Part::as_tool_call));
            if calls.is_empty() {
                let (thread, usage) = (Arc::clone(&self.thread), emitter.meter.usage());
                let reply =
                    self.output().accept(Reply { thread, content: content(&parts), usage })?;
                conversation.add_answer(parts);
                return Ok(reply);
            }
            // On the last step the tools are not run, since the model would never see the results.
            if step < config.max_steps {
                let context = ToolContext { pins: conversation.unlocked(), ..self.context.clone() };
                let dispatch =
                    Dispatch { toolkit, policy: config.policy.as_ref(), context, emitter };
                let (results, has_run) = dispatch.run(&calls).instrument(span).await;
                conversation.add_step(parts, results, has_run);
            }
        }
        Err(AgentError::StepLimit(config.max_steps))
    }

    /// Sends one request to the model. On a context overflow, trims the request and retries.
    async fn ask(
        &self,
        toolkit: &Toolkit,
        conversation: &mut Conversation<'_>,
        emitter: &Emitter,
    ) -> Result<Arc<[Part]>, AgentError> {
        let (model, output) = (&self.agent.0.model, self.output());
        let instructions = output.instruct(&toolkit.instructions);
        loop {
            let (messages, tools) = (conversation.to_send(), &toolkit.specs);
            let request = Request { instructions: &instructions, messages, tools, output };
            let mut response = Response::new(emitter.clone());
            match model.respond(request, &mut response).await {
                Ok(Finish::Complete) => {
                    conversation.remember_budget();
                    return Ok(response.parts.into());
                }
                Ok(Finish::TokenLimit) => {
                    let partial = Content::join_text(&content(&response.parts));
                    return Err(AgentError::Truncated { partial });
                }
                Ok(Finish::Refused) => return Err(AgentError::Refused),
                Err(error) => {
                    let is_too_long = error.kind() == ModelErrorKind::ContextOverflow;
                    if !(is_too_long && response.is_empty() && conversation.shrink()) {
                        return Err(error.into());
                    }
                }
            }
        }
    }

    fn output(&self) -> &Output {
        self.output.as_ref().unwrap_or(&self.agent.0.output)
    }
}

/// The text and the files in `parts`. Text that was split by reasoning is joined again.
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
