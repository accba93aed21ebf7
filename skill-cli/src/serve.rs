//! `serve`: MCP on standard input and output. Nothing else may be written to standard output.

use embed_skill::McpServer;

use crate::args::Serve;
use crate::failure::Failure;
use crate::skills;
use crate::terminal::{self, WARNING, count};

pub(crate) async fn serve(Serve { source, local_files }: &Serve) -> Result<(), Failure> {
    let (live, _) = skills::watch(&source.path, &source.rules)?;
    let server = McpServer::live(&live);
    let server = if *local_files { server.local_files() } else { server };
    for skill in server.unlisted() {
        let name = skill.name();
        terminal::err(format_args!(
            "{WARNING}warning{WARNING:#}: the Skills extension does not accept {name:?} because of \
             its name or size; it is served as resources, a prompt and tools only\n"
        ));
    }
    terminal::err(format_args!(
        "serving {} on standard input and output\n",
        count(live.current().len(), "skill")
    ));
    Ok(server.serve_stdio().await?)
}
