#![deny(warnings)]

fn main() {
    embed_skill::embed_skill!("skills/good");
}
