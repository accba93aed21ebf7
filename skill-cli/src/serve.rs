//! `serve`: MCP on standard input and output. Nothing else may be written to the latter.

use embed_skill::McpServer;

use crate::args::Source;
use crate::failure::Failure;
use crate::skills;
use crate::terminal::{self, WARNING, count};

pub(crate) async fn serve(args: &Source) -> Result<(), Failure> {
    let skills = skills::load(&args.path, &args.rules)?.skills;
    let server = McpServer::new(&skills);
    for skill in server.unlisted() {
        let name = skill.name();
        terminal::err(format_args!(
            "{WARNING}warning{WARNING:#}: the Skills extension forbids the name {name:?}; it is served as resources and tools only\n"
        ));
    }
    terminal::err(format_args!(
        "serving {} on standard input and output\n",
        count(skills.len(), "skill")
    ));
    Ok(server.serve_stdio().await?)
}
