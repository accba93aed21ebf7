//! Running the tool calls of one step. An error or a panic becomes that call's result.

use std::any::Any;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tracing::{Instrument, info_span};

use super::event::Emitter;
use super::toolkit::Toolkit;
use super::{Event, ToolCall, ToolResult};
use crate::tools::approval::{Policy, Verdict, denial};
use crate::tools::guarded;
use crate::{BoxError, ToolContext, ToolOutput};

/// A tool call that is about to run, for [`approve`](crate::AgentBuilder::approve) to judge.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolRequest {
    /// The tool's name, and the arguments that it will get.
    pub call: ToolCall,
    /// The context that the tool will get.
    pub context: ToolContext,
}

impl ToolRequest {
    /// The conversation that the call is part of.
    pub fn thread(&self) -> &str {
        self.context.thread().unwrap_or_default()
    }

    /// The value of type `T` that the caller attached with [`Call::data`](crate::Call::data).
    pub fn data<T: Any>(&self) -> Option<&T> {
        self.context.data()
    }
}

pub(super) struct Dispatch<'a> {
    pub(super) toolkit: &'a Toolkit,
    pub(super) policy: Option<&'a Policy<ToolRequest>>,
    pub(super) context: ToolContext,
    pub(super) emitter: &'a Emitter,
}

impl Dispatch<'_> {
    /// Runs `calls` concurrently. Returns their results in order, and whether any tool ran.
    pub(super) async fn run(&self, calls: &[&ToolCall]) -> (Vec<ToolResult>, bool) {
        for &call in calls {
            self.emitter.emit(|| Event::ToolStarted(call.clone()));
        }
        self.emitter.flush().await;
        let running = Vec::from_iter(calls.iter().map(|call| self.run_one(call)));
        let (results, have_run): (_, Vec<bool>) = join_all(running).await.into_iter().unzip();
        self.emitter.flush().await;
        (results, have_run.contains(&true))
    }

    async fn run_one(&self, call: &ToolCall) -> (ToolResult, bool) {
        let mut has_run = false;
        let mut result = ToolResult::new(call, guarded::run(self.invoke(call, &mut has_run)).await);
        self.toolkit.namespace_pin(&mut result);
        self.emitter.emit(|| Event::ToolFinished(result.clone()));
        (result, has_run)
    }

    async fn invoke(&self, call: &ToolCall, has_run: &mut bool) -> Result<ToolOutput, BoxError> {
        let tools = &self.toolkit.tools;
        let Some(tool) = tools.iter().find(|tool| tool.name() == call.name) else {
            let names = Vec::from_iter(tools.iter().map(|tool| tool.name()));
            return Err(format!(
                "there is no tool {:?}; the tools are {}",
                call.name,
                json!(names)
            )
            .into());
        };
        let arguments = match &call.arguments {
            Value::Object(_) => call.arguments.clone(),
            // Some providers write "no arguments" as null or as an empty string.
            Value::Null => json!({}),
            Value::String(text) if text.trim().is_empty() => json!({}),
            _ => return Err("invalid arguments: they are not a JSON object".into()),
        };
        let mut context = self.context_for(call);
        if let Some(policy) = self.policy {
            let call = ToolCall::new(&call.id, &call.name, arguments.clone());
            match policy(ToolRequest { call, context: context.clone() }).await {
                Verdict::Allow => context.is_approved = true,
                Verdict::Deny(reason) => return Err(denial(tool.name(), &reason).into()),
            }
        }
        *has_run = true;
        tool.call(arguments, context).instrument(info_span!("tool_call", tool = tool.name())).await
    }

    fn context_for(&self, call: &ToolCall) -> ToolContext {
        let mut context = self.context.clone().with_call_id(&call.id);
        context.emitter = Some(self.emitter.clone());
        if !self.emitter.is_streaming() {
            return context;
        }
        let (emitter, id) = (self.emitter.clone(), call.id.clone());
        context.on_progress(move |message| {
            emitter.emit(|| Event::Progress { id: id.clone(), message })
        })
    }
}
