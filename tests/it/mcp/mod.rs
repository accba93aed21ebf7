//! The MCP server, through rmcp's client.

mod clients;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use embed_skill::{Loader, McpServer, Skill, SkillSet, embed_skills};
use rmcp::model::{
    CallToolRequestParams, ErrorCode, GetSkillRequestParams, ReadResourceDirectoryRequestParams,
    ReadResourceRequestParams, ResourceContents, SkillResources, validate_skills,
};
use rmcp::service::RunningService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};

use crate::support::tree::{PNG, Tree};
use crate::support::{assert_contains, demo};

static EMBEDDED: SkillSet = embed_skills!("skills", compress);

fn skills() -> SkillSet {
    EMBEDDED.overlay(
        &demo(&[
            ("a b#?%é.md", b"odd"),
            ("img/deep/x.bin", b"\0"),
            ("img/deep/y.bin", b"\0"),
            ("img/logo.png", PNG),
        ])
        .into(),
    )
}

async fn connect(skills: &SkillSet) -> RunningService<RoleClient, ()> {
    connect_to(McpServer::new(skills)).await
}

async fn connect_to(server: McpServer) -> RunningService<RoleClient, ()> {
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move { server.serve(ours).await.unwrap().waiting().await });
    ().serve(theirs).await.unwrap()
}

#[track_caller]
fn assert_invalid<T: std::fmt::Debug>(result: Result<T, ServiceError>) {
    let Err(ServiceError::McpError(error)) = &result else { panic!("{result:?}") };
    assert_eq!(error.code, ErrorCode::INVALID_PARAMS, "{error:?}");
}

#[tokio::test]
async fn every_listed_file_is_read_with_its_digest_and_size() {
    let client = connect(&skills()).await;
    assert!(client.peer_info().unwrap().capabilities.supports_directory_read());
    let listed = client.list_all_skills().await.unwrap();
    validate_skills(&listed).unwrap();
    assert_eq!(listed.len(), 4);

    for (entry, skill) in listed.iter().zip(&skills()) {
        assert_eq!(entry.uri, format!("skill://{}/SKILL.md", skill.name()));
        assert_eq!(
            &client.get_skill(GetSkillRequestParams::new(&entry.uri)).await.unwrap().skill,
            entry
        );
        let SkillResources::Files(files) = &entry.resources else { panic!("{entry:?}") };
        assert_eq!(files.len(), skill.resources().len());
        for (file, resource) in files.iter().zip(skill.resources()) {
            let bytes = match client
                .read_resource(ReadResourceRequestParams::new(&file.uri))
                .await
                .unwrap()
                .contents
                .remove(0)
            {
                ResourceContents::TextResourceContents { text, .. } if resource.is_text() => {
                    text.into_bytes()
                }
                ResourceContents::BlobResourceContents { blob, .. } if !resource.is_text() => {
                    BASE64_STANDARD.decode(blob).unwrap()
                }
                other => panic!("{other:?}"),
            };
            file.verify(&bytes).unwrap();
            assert_eq!(bytes, resource.bytes());
        }
    }
    assert_invalid(client.get_skill(GetSkillRequestParams::new("skill://demo/img/logo.png")).await);
    for uri in ["skill://demo/%2E%2E/code-review/SKILL.md", "skill://demo/img", "file:///etc/hosts"]
    {
        assert!(client.read_resource(ReadResourceRequestParams::new(uri)).await.is_err(), "{uri}");
    }
}

#[tokio::test]
async fn folders_list_their_direct_children() {
    let client = connect(&skills()).await;
    let read = async |uri| {
        client.read_resource_directory(ReadResourceDirectoryRequestParams::new(uri)).await
    };
    let children = async |uri| {
        Vec::from_iter(
            read(uri)
                .await
                .unwrap()
                .resources
                .iter()
                .map(|child| format!("{} {}", child.uri, child.is_directory())),
        )
    };
    assert_eq!(
        children("skill://demo").await,
        [
            "skill://demo/SKILL.md false",
            "skill://demo/a%20b%23%3F%25%C3%A9.md false",
            "skill://demo/img true"
        ]
    );
    assert_eq!(
        children("skill://demo/img").await,
        ["skill://demo/img/deep true", "skill://demo/img/logo.png false"]
    );
    for uri in ["skill://demo/SKILL.md", "skill://demo/im", "skill://none"] {
        assert_invalid(read(uri).await);
    }
}

#[tokio::test]
async fn the_frontmatter_is_as_written_and_a_forbidden_name_is_not_listed() {
    let tree = Tree::new();
    let fields = "description: >\n  Folded.\nallowed-tools: [Read]\nhooks: {on: 2, off: true}";
    tree.write("a/SKILL.md", format!("---\nname: a\n{fields}\n---\n"));
    let skills = Loader::new().lenient().discover(tree.skill("Bad_Name").root()).unwrap().skills;
    assert_eq!(Vec::from_iter(McpServer::new(&skills).unlisted().map(Skill::name)), ["Bad_Name"]);

    let client = connect(&skills).await;
    let [entry] = client.list_all_skills().await.unwrap().try_into().unwrap();
    let expected = json!({
        "name": "a",
        "description": "Folded.\n",
        "allowed-tools": ["Read"],
        "hooks": { "on": 2, "off": true },
    });
    assert_eq!(json!(entry.frontmatter), expected);
    assert_eq!(client.list_all_resources().await.unwrap().len(), 2);
}

#[tokio::test]
async fn long_listings_come_in_pages() {
    let skill = |n| {
        (0..7)
            .fold(Skill::builder(format!("s{n}"), "d"), |skill, file| {
                skill.resource(format!("{file}"), "")
            })
            .build()
            .unwrap()
    };
    let client = connect(&(0..300).map(skill).collect()).await;
    assert!(client.list_skills(None).await.unwrap().next_cursor.is_some());
    assert_eq!(client.list_all_skills().await.unwrap().len(), 300);
    assert_eq!(client.list_all_resources().await.unwrap().len(), 2400);
    assert_invalid(
        client.list_skills(Some(serde_json::from_value(json!({ "cursor": "300" })).unwrap())).await,
    );
}

#[tokio::test]
async fn a_client_that_limits_its_pages_can_list_a_very_large_set() {
    let skill = |n| Skill::builder(format!("s{n}"), "d").build().unwrap();
    let client = connect(&(0..6500).map(skill).collect()).await;
    assert_eq!(client.list_all_skills().await.unwrap().len(), 6500);
}

#[tokio::test]
async fn a_client_without_the_extension_has_resources_and_tools() {
    let client = connect(&skills()).await;
    let first = client.list_all_resources().await.unwrap().remove(0);
    assert_eq!((&*first.name, first.mime_type.as_deref()), ("code-review", Some("text/markdown")));
    let tools = client.list_all_tools().await.unwrap();
    assert_eq!(
        Vec::from_iter(tools.iter().map(|tool| &*tool.name)),
        ["activate_skill", "read_resource", "search_resources", "search_skills"]
    );
    assert_contains(tools[0].description.as_ref().unwrap(), &skills().catalog());

    let call = async |name: &'static str, arguments: Value| {
        let request =
            CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone());
        client.call_tool(request).await.map(|result| json!(result))
    };
    let read =
        async |path| call("read_resource", json!({ "skill": "demo", "path": path })).await.unwrap();
    assert_contains(
        call("activate_skill", json!({ "name": "demo" })).await.unwrap(),
        "Sort it by street.",
    );
    assert_eq!(read("img/logo.png").await["content"][0]["data"], BASE64_STANDARD.encode(PNG));
    assert_eq!(
        read("img/deep/x.bin").await["content"][0]["resource"]["uri"],
        "skill://demo/img/deep/x.bin"
    );
    assert_eq!(read("absent").await["isError"], true);
    assert_invalid(call("run_skill_script", json!({})).await);
}

#[tokio::test]
async fn the_server_can_be_mounted_on_http() {
    let server = McpServer::new(&skills());
    let sessions = LocalSessionManager::default().into();
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        sessions,
        StreamableHttpServerConfig::default(),
    );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).into_future(),
    );

    let client =
        ().serve(rmcp::transport::StreamableHttpClientTransport::from_uri(url)).await.unwrap();
    assert_eq!(client.list_all_skills().await.unwrap().len(), 4);
}
