//! `new`, `show` and `completions`.

use crate::Place;

#[test]
fn a_new_skill_passes_and_is_never_overwritten() {
    let place = Place::new();
    for folder in ["skills/notes", "null", "404/"] {
        place.run(&format!("new {folder}")).expect(0, &["created"]);
        place.run(&format!("check {folder}")).expect(0, &["0 errors, 0 warnings"]);
    }
    place.write("mine/skill.md", "mine").run("new mine").expect(1, &["already exists"]);
    assert_eq!(place.read("mine/skill.md").unwrap(), "mine");

    place.run("new notes\t").expect(2, &["did you mean `notes`?"]);
    place.run("new My_Skill").expect(2, &["did you mean `my-skill`?"]);
    assert!(!place.0.path().join("My_Skill").exists());
}

#[test]
fn show_lists_what_is_in_and_what_is_out() {
    let place = Place::new();
    place.skill("all/demo", "description: Shows.\nlicense: MIT").write("all/demo/run", "#!/bin/sh");
    place.write("all/demo/.env", "").write("all/demo/.git/HEAD", "").write("all/demo/a.log", "");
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
    assert_eq!(place.run("show all/demo --exclude *.log").expect(0, &[]).stdout, expected);
    place
        .skill("all/bad", "")
        .skill("all/more", "description: d")
        .run("show all")
        .expect(1, &["error[missing-field]", "2 skills, 4 files"]);
}

#[test]
fn completions() {
    Place::new().run("completions bash").expect(0, &["complete -F", "--allow-scripts"]);
    Place::new().run("completions nonesuch").expect(2, &["possible values"]);
}
