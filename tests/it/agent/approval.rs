//! The policy that is asked before each tool.

use embed_skill::{Agent, FnTool, ScriptedModel, Scripts, Verdict};
use serde_json::json;

use super::{NoArgs, calls, results, says};
use crate::support::tree::Tree;
use crate::support::{assert_contains, demo};

struct Tenant(&'static str);

#[tokio::test]
async fn the_policy_and_the_tool_see_the_callers_data() {
    let refund = FnTool::with_context("refund", "Refunds.", |NoArgs {}, context| async move {
        Ok(format!("Refunded for {}.", context.data::<Tenant>().unwrap().0))
    });
    let model =
        ScriptedModel::new((0..3).flat_map(|_| [calls("refund", json!(null)), says("Done.")]));
    let builder =
        Agent::from_instructions("", model.clone()).tool(refund).approve(|request| async move {
            assert_eq!((request.thread(), &request.call.arguments), ("t", &json!({})));
            match request.data::<Tenant>().expect("a tenant") {
                Tenant("acme") => Verdict::Allow,
                _ => Verdict::deny("ask a manager"),
            }
        });
    let agent = builder.build().unwrap();
    for (tenant, outcome) in [
        (Some("acme"), "Refunded for acme."),
        (Some("trial"), "running \"refund\" was not approved: ask a manager"),
        (None, "the tool panicked: a tenant"),
    ] {
        tenant
            .into_iter()
            .fold(agent.call("Go").thread("t"), |call, name| call.data(Tenant(name)))
            .await
            .unwrap();
        assert_eq!(results(&model)[0].text(), outcome);
    }
}

#[tokio::test]
#[cfg_attr(not(unix), ignore = "it needs a shell")]
async fn scripts_approved_by_the_agent_need_an_approve_policy() {
    let (tree, skill) = (Tree::new(), demo(&[("go.sh", b"#!/bin/sh\necho sown")]));
    for (policy, outcome) in
        [(Some(true), "sown"), (Some(false), "not approved"), (None, "no `approve` policy")]
    {
        let model = ScriptedModel::new([
            calls("run_skill_script", json!({ "path": "go.sh" })),
            says("Done."),
        ]);
        let builder = Agent::from_skill(&skill, model.clone())
            .scripts(Scripts::approved_by_agent().cache_dir(tree.root()));
        let builder = policy
            .into_iter()
            .fold(builder, |builder, answer| builder.approve(move |_| async move { answer }));
        builder.build().unwrap().call("Go").await.unwrap();
        assert_contains(results(&model)[0].text(), outcome);
    }
}
