//! `install`, `uninstall` and `serve`.

use rmcp::ServiceExt;
use rmcp::model::ReadResourceRequestParams;
use rmcp::transport::TokioChildProcess;

use crate::Place;

#[test]
fn install_and_uninstall() {
    let place = Place::new();
    place.skill("src/demo", "description: d");
    place.run("install src --dry-run").expect(0, &["demo: installed", "nothing was changed"]);
    assert_eq!(place.read(".agents/skills/demo/SKILL.md"), None);
    place.run("install src").expect(0, &["demo: installed"]);
    assert_eq!(place.read(".agents/skills/demo/SKILL.md"), place.read("src/demo/SKILL.md"));

    place
        .write(".agents/skills/demo/SKILL.md", "edited")
        .run("install src --project")
        .expect(1, &["edited by the user"]);
    place.run("uninstall src --force").expect(0, &["demo: removed"]);

    place
        .skill("src/bad", "")
        .run("install src other")
        .expect(1, &["error[missing-field]", "demo: installed"]);
    assert!(place.read("other/demo/SKILL.md").is_some());
}

#[tokio::test]
async fn serve_speaks_mcp_on_standard_streams() {
    let place = Place::new();
    place.skill("all/demo", "description: d").write("all/demo/a.md", "notes").skill("all/bad", "");
    let server =
        TokioChildProcess::builder(tokio::process::Command::from(place.command("serve all")));
    let client =
        ().serve(server.stderr(std::process::Stdio::null()).spawn().unwrap().0).await.unwrap();
    assert_eq!(client.list_all_skills().await.unwrap()[0].name(), "demo");
    let read =
        client.read_resource(ReadResourceRequestParams::new("skill://demo/a.md")).await.unwrap();
    assert_eq!(serde_json::json!(read)["contents"][0]["text"], "notes");

    assert_eq!(
        place.run("serve all").expect(0, &["error[missing-field]", "serving 1 skill"]).stdout,
        ""
    );
    place.run("serve absent").expect(1, &["error[not-a-directory]"]);
}
