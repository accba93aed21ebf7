use embed_skill::{Skill, embed_skill, resource};

static FAULTY: Skill = embed_skill!("skills/faulty");

// None of these uses adds an error.
fn main() {
    println!("{} {:?}", FAULTY.name(), resource!(FAULTY, "SKILL.md"));
    let absent = embed_skill!("skills/absent");
    println!("{}", absent.name());
}
