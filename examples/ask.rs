//! Sends a question and an embedded skill to a real model, and streams the answer.
//!
//! ```sh
//! cargo run --example ask -- gpt-5.5 "What makes a finding a blocker?"
//! cargo run --example ask -- openai::qwen3 "What is a blocker?" http://127.0.0.1:8080/v1/
//! ```

use std::io::Write;
use std::process::ExitCode;

use embed_skill::{Agent, BoxError, Event, Provider, Skill, embed_skill, printable};

static REVIEW: Skill = embed_skill!("skills/code-review");

#[tokio::main]
async fn main() -> ExitCode {
    match ask().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn ask() -> Result<(), BoxError> {
    let mut args = std::env::args().skip(1);
    let (Some(name), Some(question)) = (args.next(), args.next()) else {
        return Err("usage: ask MODEL QUESTION [BASE_URL]".into());
    };
    let mut model = Provider::new(name)?;
    if let Some(base_url) = args.next() {
        model = model.base_url(base_url);
    }

    let agent = Agent::from_skill(&REVIEW, model).build()?;
    let mut events = agent.call(question).stream();
    while let Some(event) = events.next().await {
        match event? {
            Event::Text(text) => print!("{}", printable(&text)),
            Event::ToolStarted(call) => {
                eprintln!("{}", printable(&format!("[{} {}]", call.name, call.arguments)))
            }
            Event::Finished(_) => println!(),
            _ => {}
        }
        std::io::stdout().flush()?;
    }
    Ok(())
}
