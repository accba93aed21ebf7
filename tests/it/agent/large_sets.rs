//! More skills than a prompt has room for.

use embed_skill::{Agent, ScriptedModel, Skill, SkillSet, Tool, ToolContext};
use serde_json::json;

use super::{calls, results, says, tool_names};
use crate::support::assert_contains;

fn many_skills(count: usize) -> SkillSet {
    let skill = |n| {
        Skill::builder(format!("plot-{n}"), "Plans a <bed> & more. ".repeat(14)).build().unwrap()
    };
    (0..count).map(skill).collect()
}

#[test]
fn a_large_catalogue_drops_descriptions_and_then_names() {
    // Each row: the number of skills, whether the catalogue is cut, and how many descriptions and
    // names it lists.
    for (count, is_cut, descriptions, names) in
        [(10, false, 10, 10), (100, true, 100, 100), (400, true, 0, 400), (2000, true, 0, 420)]
    {
        let (set, prompt) = (many_skills(count), many_skills(count).prompt());
        let xml = &prompt[prompt.find("<available_skills>").unwrap()..];
        assert!(xml.len() <= 16_000, "{count}: {}", xml.len());
        let catalogue = roxmltree::Document::parse(xml).unwrap();
        let found = |tag| catalogue.descendants().filter(|node| node.has_tag_name(tag)).count();
        assert_eq!((found("description"), found("name")), (descriptions, names), "{count}");
        assert_eq!(set.tools().iter().any(|tool| tool.name() == "search_skills"), is_cut);
        assert_eq!(prompt.contains("search_skills"), is_cut);
        assert_eq!(set.activation_tool().schema().to_string().contains("enum"), names == count);
    }
    let unlimited = many_skills(100).with_catalog_budget(usize::MAX).overlay(&SkillSet::default());
    assert!(unlimited.prompt().ends_with(&unlimited.catalog()));
}

#[tokio::test]
async fn an_unlisted_skill_is_found_and_activated_without_changing_the_tools() {
    let quince = Skill::builder("zz-orchard", "Grows quince.")
        .instructions("Prune in winter.")
        .build()
        .unwrap();
    let model = ScriptedModel::new([
        calls("search_skills", json!({ "query": "Growing quinces" })),
        calls("activate_skill", json!({ "name": "zz-orchard" })),
        says("Done."),
    ]);
    let builder = Agent::from_skills(&many_skills(20).overlay(&quince.into()), model.clone());
    builder.catalog_budget(300).build().unwrap().call("Go").await.unwrap();

    let (requests, results) = (model.requests(), results(&model));
    assert!(!requests[0].instructions.contains("zz-orchard"));
    assert!(results[0].text().starts_with("<available_skills>\n<skill><name>zz-orchard</name>"));
    assert_eq!(results[0].text().matches("<skill>").count(), 5);
    assert_contains(results[1].text(), "Prune in winter.");
    assert_eq!(tool_names(&model).last().unwrap(), "search_skills");
    assert_eq!(
        (&requests[0].instructions, &requests[0].tools),
        (&requests[2].instructions, &requests[2].tools)
    );
}

#[tokio::test]
async fn the_search_reads_instructions_and_text_without_spaces() {
    let skill = |name: &str, description: &str, body: &str| {
        Skill::builder(name, description).instructions(body)
    };
    let set = SkillSet::from_iter(
        [
            skill("receipts", "レシートの画像を読み取る", ""),
            skill("taxes", "所得税を計算する", "Mentions invoices once."),
            skill("bills", "Sends an invoice.", ""),
            skill("thai", "แปลภาษาไทย", ""),
            skill("manual", "Sends invoices by hand.", "").meta("disable-model-invocation", "true"),
        ]
        .map(|builder| builder.build().unwrap()),
    );
    let search = set.skill_search_tool();
    let names = |query| Vec::from_iter(search.find(query).into_iter().map(Skill::name));
    assert_eq!(names("INVOICING"), ["bills", "taxes"]);
    assert_eq!(names("今年の所得税はいくら")[0], "taxes");
    assert_eq!(names("ภาษา"), ["thai"]);

    let nothing = search.call(json!({ "query": "" }), ToolContext::default()).await.unwrap().text();
    assert_contains(&nothing, "None of these");
    assert!(!nothing.contains("manual"));
}
