use embed_skill::{SkillSet, embed_skills};

static TWINS: SkillSet = embed_skills!("skills/twins");
static NONE: SkillSet = embed_skills!("skills/none");

fn main() {
    println!("{}", TWINS.len() + NONE.len());
}
