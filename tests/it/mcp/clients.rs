//! What real clients need of the server.

use embed_skill::{FnTool, McpServer, Skill, SkillSet};
use rmcp::RoleClient;
use rmcp::model::{CallToolRequestParams, GetPromptRequestParams, ReadResourceRequestParams};
use rmcp::service::RunningService;
use serde_json::{Value, json};

use super::{connect, connect_to};
use crate::agent::NoArgs;
use crate::support::tree::{PNG, Tree, skill_md};
use crate::support::{assert_contains, demo};

pub(super) async fn call(
    client: &RunningService<RoleClient, ()>,
    tool: &'static str,
    arguments: Value,
) -> Value {
    let request =
        CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
    json!(client.call_tool(request).await.unwrap())["content"][0].take()
}

#[tokio::test]
async fn a_long_catalogue_moves_from_the_tool_description_into_the_schema() {
    let plot = |n| {
        Skill::builder(format!("plot-{n}"), format!("{} #{n}.", "Plans. ".repeat(60)))
            .build()
            .unwrap()
    };
    let tools = connect(&(0..17).map(plot).collect()).await.list_all_tools().await.unwrap();
    assert!(tools.iter().all(|tool| tool.description.as_ref().unwrap().len() <= 2048));
    (0..17).for_each(|n| assert_contains(json!(tools[0].input_schema), &format!("#{n}.")));
    assert_eq!(tools.last().unwrap().name, "search_skills");
}

#[tokio::test]
async fn a_manual_skill_is_a_prompt_and_then_its_files_can_be_read() {
    let deploy =
        Skill::builder("deploy", "Ships.").instructions("Ship $ARGUMENTS.").resource("a.md", "A");
    let deploy = deploy.meta("disable-model-invocation", "true").build().unwrap();
    let client = connect(&SkillSet::from_iter([deploy, demo(&[])])).await;

    let index =
        client.read_resource(ReadResourceRequestParams::new("skill://index.json")).await.unwrap();
    let index: Value =
        serde_json::from_str(json!(index)["contents"][0]["text"].as_str().unwrap()).unwrap();
    let entry = json!({
        "name": "demo",
        "type": "skill-md",
        "description": "Sorts the post.",
        "url": "skill://demo/SKILL.md",
    });
    assert_eq!(index["skills"], json!([entry]));

    let prompts = json!(client.list_all_prompts().await.unwrap());
    assert_eq!(
        (&prompts[1]["name"], &prompts[1]["arguments"][0]["name"]),
        (&json!("deploy"), &json!("arguments"))
    );
    let read = || call(&client, "read_resource", json!({ "skill": "deploy", "path": "a.md" }));
    assert_contains(read().await, "there is no skill");
    let arguments = json!({ "arguments": "web" }).as_object().unwrap().clone();
    let prompt =
        client.get_prompt(GetPromptRequestParams::new("deploy").with_arguments(arguments)).await;
    assert_contains(json!(prompt.unwrap()), "Ship web.");
    assert_eq!(read().await["text"], "A");
}

#[tokio::test]
async fn a_files_type_and_size_decide_its_content_block() {
    let huge = [PNG, &vec![0; 17 << 20]].concat();
    let skills =
        SkillSet::from(demo(&[("a.png", PNG), ("a.bmp", b"BM\0\xff"), ("huge.png", &huge)]));
    let client = connect(&skills).await;
    for (path, block) in [("a.png", "image"), ("a.bmp", "resource"), ("huge.png", "text")] {
        assert_eq!(
            call(&client, "read_resource", json!({ "skill": "demo", "path": path })).await["type"],
            block
        );
    }
    assert!(
        client
            .read_resource(ReadResourceRequestParams::new("skill://demo/huge.png"))
            .await
            .is_err()
    );
    assert_eq!(client.list_all_skills().await.unwrap(), []);
    assert_eq!(McpServer::new(&skills).unlisted().count(), 1);
}

#[tokio::test]
async fn a_slow_search_holds_up_no_other_request() {
    let lines = "a line of some words\n".repeat(400_000);
    let client = connect(&demo(&[("a.md", lines.as_bytes())]).into()).await;
    let search = call(&client, "search_resources", json!({ "skill": "demo", "pattern": r"\w+\d" }));
    tokio::select! {
        biased;
        _ = search => panic!("the search was answered first"),
        tools = client.list_all_tools() => assert_eq!(tools.unwrap().len(), 4),
    }
}

#[tokio::test]
async fn a_program_can_add_tools_and_say_where_the_files_are() {
    let tree = Tree::new();
    tree.write("demo/SKILL.md", skill_md("demo") + "Run {baseDir}/go.sh.");
    let skills = Skill::from_directory(tree.path("demo")).unwrap().into();
    let activate = json!({ "name": "demo" });
    assert_contains(
        call(&connect(&skills).await, "activate_skill", activate.clone()).await,
        "Run {baseDir}/go.sh.",
    );

    let clock = FnTool::new("clock", "Tells the time.", |NoArgs {}| async { Ok("noon") });
    let client = connect_to(McpServer::new(&skills).tool(clock).local_files()).await;
    assert_eq!(call(&client, "clock", json!({})).await["text"], "noon");
    assert_eq!(client.list_all_tools().await.unwrap().last().unwrap().annotations, None);
    let text = call(&client, "activate_skill", activate).await["text"].take();
    assert_contains(text.as_str().unwrap(), &format!("Run {}/go.sh.", tree.path("demo").display()));
}

#[tokio::test]
async fn a_client_is_told_when_a_live_set_changes() {
    use rmcp::ServiceExt;

    struct Listener(tokio::sync::mpsc::UnboundedSender<()>);
    impl rmcp::ClientHandler for Listener {
        async fn on_tool_list_changed(&self, _: rmcp::service::NotificationContext<RoleClient>) {
            self.0.send(()).unwrap();
        }
    }
    let tree = Tree::new();
    let server = McpServer::live(
        &embed_skill::Loader::new().watch(tree.root(), &SkillSet::default()).unwrap(),
    );
    let ((ours, theirs), (sender, mut changes)) =
        (tokio::io::duplex(1 << 16), tokio::sync::mpsc::unbounded_channel());
    tokio::spawn(async move { server.serve(ours).await.unwrap().waiting().await });
    let client = Listener(sender).serve(theirs).await.unwrap();
    assert_eq!(client.list_all_tools().await.unwrap(), []);

    tree.skill("demo");
    tokio::time::timeout(std::time::Duration::from_secs(30), changes.recv()).await.unwrap();
    assert_eq!(client.list_all_prompts().await.unwrap()[0].name, "demo");
}

#[tokio::test]
async fn a_client_without_a_session_can_subscribe_to_live_set_changes() {
    use rmcp::ServiceExt;
    use rmcp::model::{ProtocolVersion, ServerNotification, SubscriptionFilter};
    use rmcp::service::{ClientLifecycleMode, serve_client_with_lifecycle};

    let tree = Tree::new();
    let live = embed_skill::Loader::new().watch(tree.root(), &SkillSet::default()).unwrap();
    let (server, (ours, theirs)) = (McpServer::live(&live), tokio::io::duplex(1 << 16));
    tokio::spawn(async move { server.serve(ours).await.unwrap().waiting().await });
    let mode = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
    let client = serve_client_with_lifecycle((), theirs, mode).await.unwrap();
    let mut filter = SubscriptionFilter::default();
    filter.prompts_list_changed = Some(true);
    let mut subscription = client.listen(filter).await.unwrap();

    tree.skill("demo");
    let told = tokio::time::timeout(std::time::Duration::from_secs(30), subscription.next()).await;
    let told = told.unwrap().unwrap();
    assert!(matches!(told, Some(ServerNotification::PromptListChangedNotification(_))), "{told:?}");
    assert_eq!(client.list_all_prompts().await.unwrap()[0].name, "demo");
}
