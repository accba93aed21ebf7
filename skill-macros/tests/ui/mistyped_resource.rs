use embed_skill::{Skill, embed_skill, resource};

static GOOD: Skill = embed_skill!("skills/good", allow = ["broken-link"]);

fn main() {
    resource!(GOOD, "references/lsit.md");
}
