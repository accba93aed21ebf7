//! `new`, `show` and `completions`.

use crate::TestDir;

#[test]
fn new_creates_a_valid_skill_and_never_overwrites_one() {
    let dir = TestDir::new();
    for folder in ["skills/notes", "null", "404/"] {
        dir.run(&format!("new {folder}")).expect(0, &["created"]);
        dir.run(&format!("check {folder}")).expect(0, &["0 errors, 0 warnings"]);
    }
    dir.write("mine/skill.md", "mine").run("new mine").expect(1, &["already exists"]);
    assert_eq!(dir.read("mine/skill.md").unwrap(), "mine");

    dir.run("new notes\t").expect(2, &["did you mean `notes`?"]);
    dir.run("new My_Skill").expect(2, &["did you mean `my-skill`?"]);
    assert!(!dir.0.path().join("My_Skill").exists());
}

#[test]
fn show_lists_included_and_left_out_files() {
    let dir = TestDir::new();
    dir.skill("all/demo", "description: Shows.\nlicense: MIT").write("all/demo/run", "#!/bin/sh");
    dir.write("all/demo/.env", "").write("all/demo/.git/HEAD", "").write("all/demo/a.log", "");
    let expected = "demo
  description: Shows.
  license: MIT
  skill_source: all/demo
  tokens: about 2 in the description, and 4 in the instructions

          67  text/markdown  SKILL.md
           9  text/plain     run (executable)
    left out  .env: it looks like a secret
    left out  .git: it is a cache, editor or version-control file
    left out  a.log: it is excluded
       total  2 files, 76 B
";
    assert_eq!(dir.run("show all/demo --exclude *.log").expect(0, &[]).stdout, expected);
    dir.skill("all/bad", "")
        .skill("all/more", "description: d")
        .run("show all")
        .expect(1, &["error[missing-field]", "2 skills, 4 files"]);
}

#[test]
fn completions_are_printed_for_known_shells_only() {
    TestDir::new().run("completions bash").expect(0, &["complete -F", "--allow-scripts"]);
    TestDir::new().run("completions nonesuch").expect(2, &["possible values"]);
}
