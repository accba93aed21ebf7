use embed_skill::{Discovery, Loader, Origin, Skill, SkillSet, embed_skills};

use crate::support::tree::{Tree, skill_md};
use crate::support::{assert_contains, codes};

static ALL: SkillSet = embed_skills!("skills");

fn names(set: &SkillSet) -> Vec<&str> {
    set.iter().map(Skill::name).collect()
}

fn failures(found: &Discovery) -> Vec<(&str, &str)> {
    found.failures.iter().map(|error| (error.skill(), error.diagnostics()[0].code())).collect()
}

#[test]
fn discover_finds_what_the_macro_embeds() {
    let found = Loader::new().discover("skills").unwrap();
    assert_eq!(names(&ALL), ["code-review", "incident-report", "release-notes"]);
    assert_eq!((found.skills, found.failures.len()), (ALL.clone(), 0));
}

#[test]
fn discovery_searches_subfolders_but_not_skills_or_caches() {
    let tree = Tree::new();
    for folder in [
        "z",
        "office/docs/a",
        ".curated/m",
        "z/templates/inner",
        "node_modules/n",
        "target/t",
        "drafts/d",
    ] {
        tree.skill(folder);
    }
    tree.write("target/CACHEDIR.TAG", "")
        .write("office/SKILLS.md", "an index")
        .write("shared/notes.md", "");
    let found = Loader::new().exclude("drafts/**").discover(tree.root()).unwrap();
    assert_eq!((names(&found.skills), failures(&found)), (vec!["a", "m", "z"], vec![]));
    assert_eq!(names(&Loader::new().discover(tree.path("z")).unwrap().skills), ["z"]);
}

#[test]
fn exclude_also_works_from_the_root_and_no_skill_is_taken_for_a_secret() {
    let tree = Tree::new();
    tree.skill("a")
        .write("a/internal/x.md", "")
        .skill("load.env")
        .write("load.env/internal/x.md", "");
    let skills =
        Loader::new().lenient().exclude("a/internal/**").discover(tree.root()).unwrap().skills;
    assert_eq!(Vec::from_iter(skills.iter().map(|skill| skill.resources().len())), [1, 2]);
}

#[test]
fn an_invalid_skill_is_reported_and_the_others_still_load() {
    let tree = Tree::new();
    tree.skill("a/same")
        .skill("b/same")
        .write("b/same/a.md", "")
        .skill("good")
        .write("empty/SKILL.md", "");
    tree.write("lower/skill.md", skill_md("lower")).write("typo/SKIL.md", skill_md("typo"));
    let found = Loader::new().discover(tree.root()).unwrap();
    assert_eq!(names(&found.skills), ["good"]);
    let expected = [
        ("same", "duplicate-name"),
        ("same", "duplicate-name"),
        ("empty", "missing-frontmatter"),
        ("lower", "file-name-case"),
        ("typo", "missing-skill-md"),
    ];
    assert_eq!(failures(&found), expected);
    assert_contains(&found.failures[0], "b/same`");
    assert_contains(&found.failures[1], "a/same`");
    assert_eq!(found.duplicate_names, ["same"]);
}

#[test]
fn identical_copies_are_one_skill_and_check_compares_their_contents() {
    let tree = Tree::new();
    let copies = [".backup/garden", "plugins/a/skills/garden", "skills/garden"];
    copies.iter().for_each(|folder| _ = tree.skill(folder).write(format!("{folder}/a.md"), "one"));
    let passes = || Loader::new().check(tree.root()).unwrap().iter().all(|report| report.passed());
    let found = Loader::new().discover(tree.root()).unwrap();
    assert_eq!(
        found.skills.get("garden").unwrap().origin(),
        &Origin::Folder(tree.path("skills/garden"))
    );
    assert!(found.failures.is_empty() && passes());

    tree.write(".backup/garden/a.md", "two");
    assert!(Loader::new().discover(tree.root()).unwrap().skills.is_empty() && !passes());
}

#[test]
fn a_stale_copy_does_not_stand_in_for_a_broken_skill() {
    let tree = Tree::new();
    let found = Loader::new()
        .discover(tree.skill("examples/a").write("skills/a/SKILL.md", "").root())
        .unwrap();
    assert_eq!(failures(&found), [("a", "duplicate-name"), ("a", "missing-frontmatter")]);
}

#[cfg(unix)]
#[test]
fn linked_folders_are_found_once_and_loops_end() {
    let tree = Tree::new();
    tree.skill("root/own")
        .skill("store/linked")
        .skill("pack/inner")
        .skill("beside")
        .write("note.md", "");
    tree.link("root/linked", "../store/linked")
        .link("root/pack", "../pack")
        .link("root/alias", "own");
    tree.link("root/self", ".").link("root/up", "..").link("pack/again", "../pack");
    tree.link("root/note.md", "../note.md").link("root/gone", "nowhere");
    let found = Loader::new().discover(tree.path("root")).unwrap();
    assert_eq!(names(&found.skills), ["inner", "linked", "own"]);
    assert_eq!(failures(&found), [("gone", "not-a-directory")]);
}

#[test]
fn discovery_reports_reaching_a_limit() {
    let tree = Tree::new();
    tree.skill("top").skill("a/b/deep");
    for loader in [Loader::new().max_depth(2), Loader::new().max_search_folders(4)] {
        let found = loader.discover(tree.root()).unwrap();
        assert_eq!(names(&found.skills), ["top"]);
        assert_eq!(codes(found.failures[0].diagnostics()), ["limit-exceeded"]);
    }
}

#[test]
fn an_absent_root_is_empty_and_a_file_is_an_error() {
    let tree = Tree::new();
    let found = Loader::new().discover(tree.path("absent")).unwrap();
    assert!(found.skills.is_empty() && found.failures.is_empty());
    let error = Loader::new().discover(tree.write("file", "").path("file")).unwrap_err();
    assert_eq!(codes(error.diagnostics()), ["not-a-directory"]);
}

#[test]
fn an_overlay_wins_and_shows_what_it_shadowed() {
    let tree = Tree::new();
    let mine =
        Loader::new().discover(tree.skill("code-review").skill("extra").root()).unwrap().skills;
    let merged = ALL.overlay(&mine);
    assert_eq!(names(&merged), ["code-review", "extra", "incident-report", "release-notes"]);
    assert_eq!(merged.get("code-review"), mine.get("code-review"));
    assert_eq!(merged.shadowed(), [ALL.get("code-review").unwrap().clone()]);
    assert_eq!(merged.overlay(&ALL).shadowed().len(), 4);
    assert_eq!(merged.get("absent"), None);
}

#[test]
fn the_catalogue_is_sorted_escaped_and_without_opted_out_skills() {
    let skill = |name, description| Skill::builder(name, description);
    let hidden = skill("hidden", "d").meta("disable-model-invocation", "true").build().unwrap();
    let set = SkillSet::from_iter([
        skill("z", "</description> & \"so on\"").build().unwrap(),
        hidden.clone(),
        skill("a", "First.").build().unwrap(),
    ]);
    let expected = "<available_skills>\n\
        <skill><name>a</name><description>First.</description></skill>\n\
        <skill><name>z</name><description>&lt;/description&gt; &amp; &quot;so on&quot;</description></skill>\n\
        </available_skills>";
    assert_eq!(set.catalog(), expected);
    assert_eq!(SkillSet::from(hidden).catalog(), "");
    assert_eq!(SkillSet::default().catalog(), "");
}

#[test]
fn user_and_project_skills_are_in_dot_agents_skills() {
    assert!(embed_skill::user_skills_dir().unwrap().ends_with(".agents/skills"));
    assert_eq!(
        embed_skill::project_skills_dir("repo"),
        std::path::Path::new("repo/.agents/skills")
    );
}

#[test]
fn a_namesake_that_is_no_skill_does_not_block_a_skill() {
    let tree = Tree::new();
    tree.skill("skills/garden").write("docs/garden/skill.md", "# About the skill");
    #[cfg(unix)]
    tree.link(".claude/skills/garden", "gone");
    assert!(Loader::new().discover(tree.root()).unwrap().skills.get("garden").is_some());
}
