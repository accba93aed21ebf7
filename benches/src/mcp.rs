//! From a folder to a client that holds the whole `skills/list`.

use embed_skill::{Loader, McpServer};
use rmcp::handler::server::skill_catalog::SkillCatalog;
use rmcp::model::{ListSkillsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::Result;
use crate::inputs::Input;
use crate::table::{race, time};

struct Catalog(SkillCatalog);

impl ServerHandler for Catalog {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_resources().enable_skills().build())
    }

    async fn list_skills(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListSkillsResult, ErrorData> {
        Ok(self.0.list_skills())
    }
}

pub fn list(input: &Input) -> Result {
    let runtime = tokio::runtime::Runtime::new()?;
    let ours = || {
        time(|| {
            runtime.block_on(fetch(
                input,
                McpServer::new(&Loader::new().discover(&input.root)?.skills),
            ))
        })
    };
    let theirs =
        || time(|| runtime.block_on(fetch(input, Catalog(SkillCatalog::from_dir(&input.root)?))));
    race("Load, then list over MCP", &input.name, &ours, &[("rmcp", &theirs)])
}

async fn fetch(input: &Input, server: impl ServerHandler) -> Result<impl Sized> {
    let (near, far) = tokio::io::duplex(1 << 16);
    let (server, client) = futures::join!(server.serve(far), ().serve(near));
    let (server, client) = (server?, client?);
    let skills = client.list_all_skills().await?;
    input.expect_all("the MCP client", skills.len())?;
    Ok((skills, server, client))
}
