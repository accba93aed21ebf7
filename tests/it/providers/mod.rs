//! Providers over real HTTP, against a server on loopback.

mod decoding;
mod faults;
pub(crate) mod formats;
mod live;
mod output;
mod reasoning;
mod requests;
mod settings;

use embed_skill::{Agent, AgentError, ModelError, Provider};

use crate::support::server::Server;

const KEY: &str = "sk-test-0123456789";

fn provider(model: &str, server: &Server) -> Provider {
    Provider::new(model).unwrap().base_url(&server.url).api_key(KEY)
}

fn bare_agent(provider: Provider) -> Agent {
    Agent::from_instructions("", provider).build().unwrap()
}

async fn model_error(provider: Provider) -> ModelError {
    match bare_agent(provider).call("Hi").await {
        Err(AgentError::Model(error)) => error,
        other => panic!("{other:?}"),
    }
}
