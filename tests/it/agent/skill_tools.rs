//! The built-in tools, called as another framework would call them.

use embed_skill::{Skill, Tool, ToolContext};
use serde_json::{Value, json};

use crate::support::tree::PNG;
use crate::support::{assert_contains, demo};

async fn call(tool: &impl Tool, arguments: Value) -> Result<String, String> {
    let output = tool.call(arguments, ToolContext::default()).await;
    output.map(|output| output.text()).map_err(|error| error.to_string())
}

#[tokio::test]
async fn read_resource_returns_text_as_is_and_binary_files_without_copying() {
    let skill = demo(&[("a.toml", b"a = 1\r\n"), ("logo.png", PNG)]);
    let tool = skill.resources_tool().with_name("open").with_description("Opens.");
    assert_eq!((tool.name(), tool.description()), ("open", "Opens."));
    assert_eq!(tool.schema()["properties"]["path"]["enum"], json!(["a.toml", "logo.png"]));
    assert_eq!(
        call(&tool, json!({ "path": "./a.toml", "page": null })).await.unwrap(),
        "a = 1\r\n"
    );

    let output = tool.call(json!({ "path": "logo.png" }), ToolContext::default()).await.unwrap();
    let blob = output.content[0].as_blob().unwrap();
    assert_eq!(
        (blob.media_type(), blob.bytes(), blob.name()),
        ("image/png", PNG, Some("logo.png"))
    );
    assert_eq!(blob.bytes().as_ptr(), skill.resource("logo.png").unwrap().bytes().as_ptr());
}

#[tokio::test]
async fn a_missing_file_suggests_similar_paths_or_lists_all_files() {
    let tool = demo(&[("docs/api.md", b"")]).resources_tool();
    assert_contains(
        call(&tool, json!({ "path": "api.md" })).await.unwrap_err(),
        "did you mean \"docs/api.md\"?",
    );
    for path in ["unrelated.xlsx", "../../etc/passwd"] {
        assert_contains(
            call(&tool, json!({ "path": path })).await.unwrap_err(),
            "the files are [\"docs/api.md\"]",
        );
    }
}

#[test]
fn a_long_file_list_is_capped_and_counts_the_rest() {
    let builder = Skill::builder("demo", "d").resource("z.md", "");
    let skill = (0..79)
        .fold(builder, |builder, n| builder.resource(format!("a/b/{n}"), ""))
        .build()
        .unwrap();
    let path = &skill.resources_tool().schema()["properties"]["path"];
    assert_eq!(path.get("enum"), None);
    assert_contains(path["description"].as_str().unwrap(), "[\"z.md\",\"a/b/0\",");
    assert_contains(path["description"].as_str().unwrap(), "and 30 more");
    assert_contains(skill.activation(), "<unlisted count=\"30\"/>");
}

#[tokio::test]
async fn the_pages_of_a_long_file_add_up_to_the_whole_file() {
    for text in ["A line of text.\n".repeat(3500), "語".repeat(16_001)] {
        let tool = demo(&[("long.md", text.as_bytes())]).resources_tool();
        let mut joined = String::new();
        for (page, ending) in
            [(1, "with \"page\": 2.]"), (2, "with \"page\": 3.]"), (3, "This is the last.]")]
        {
            let output = call(&tool, json!({ "path": "long.md", "page": page })).await.unwrap();
            let (body, mark) = output.rsplit_once(&format!("\n[Page {page} of 3.")).unwrap();
            assert!(mark.ends_with(ending) && body.ends_with(['\n', '語']), "{mark}");
            joined += body;
        }
        assert_eq!(joined, text);
        for page in [0, 4, u64::MAX] {
            assert_contains(
                call(&tool, json!({ "path": "long.md", "page": page })).await.unwrap_err(),
                "pages 1 to 3",
            );
        }
    }
}

#[tokio::test]
async fn search_gives_file_line_and_page_within_bounds() {
    let long = "filler\n".repeat(4000) + "The Needle, the needle.\n";
    let wide = "é".repeat(5000) + "needle" + &"é".repeat(5000);
    let files = [
        ("a.md", &b"one\r\n\r\nneedle\r\n"[..]),
        ("b.bin", b"\0needle"),
        ("docs/long.md", long.as_bytes()),
        ("wide.txt", wide.as_bytes()),
    ];
    let tool = demo(&files).search_tool();

    let found = call(&tool, json!({ "pattern": "ne+dle" })).await.unwrap();
    let lines = Vec::from_iter(found.lines());
    assert_eq!(
        lines[..2],
        ["a.md:3: needle", "docs/long.md:4001 (page 2): The Needle, the needle."]
    );
    assert!(
        lines.len() == 3
            && lines[2].len() < 330
            && lines[2].contains("éneedleé")
            && lines[2].ends_with('…')
    );
    assert_eq!(
        call(&tool, json!({ "pattern": "^needle$", "path": "./a" })).await.unwrap(),
        "a.md:3: needle"
    );
    assert_eq!(call(&tool, json!({ "pattern": "absent" })).await.unwrap(), "No line matches.");

    for pattern in ["filler", "", "$"] {
        let found = call(&tool, json!({ "pattern": pattern })).await.unwrap();
        assert_eq!(found.lines().count(), 51);
        assert_contains(found, "Only the first 50");
    }
    assert_contains(call(&tool, json!({ "pattern": "(" })).await.unwrap_err(), "unclosed group");
    assert_contains(
        call(&tool, json!({ "pattern": "(\\w{100}){100}" })).await.unwrap_err(),
        "size limit",
    );
    assert_contains(
        call(&tool, json!({ "pattern": "x", "path": "nope" })).await.unwrap_err(),
        "no file's path",
    );
}
