use embed_skill::embed_skill;

fn main() {
    embed_skill!(skills);
    embed_skill!("skills/good", lenent);
    embed_skill!("skills/good", allow = "broken-link");
    embed_skill!("skills/good", allow = ["broken-links"]);
    embed_skill!("skills/good", compress);
    embed_skill!("$NO_SUCH_VARIABLE/good");
    embed_skill!("skills/good", max_files = 1);
    embed_skill!("skills/good", deny = ["broken-link"]);
}
