//! Memory use stays proportional to the size of the input.

use embed_skill::Loader;

use crate::support::codes;
use crate::support::tree::{Tree, skill_md};

#[test]
fn a_long_skill_md_is_checked_to_its_end_in_little_memory() {
    let tree = Tree::new();
    let (unclosed, code) =
        ("[a](".repeat(200_000), "```\n[a](in-code.md)\n\n[a](in-code.md)\n```\n\n".repeat(9000));
    tree.write("demo/SKILL.md", format!("{}\n{unclosed}\n\n{code}[b](gone.md)", skill_md("demo")));
    let counted = allocation_counter::measure(|| {
        let reports = Loader::new().check(tree.path("demo")).unwrap();
        assert_eq!(codes(reports[0].diagnostics()), ["broken-link"]);
    });
    assert!(counted.bytes_max < 8 << 20, "{}", counted.bytes_max);
}

#[cfg(unix)]
#[test]
fn many_links_to_one_skill_read_it_once() {
    let tree = Tree::demo();
    tree.write("demo/data.bin", vec![0; 1 << 20]);
    for number in 0..200 {
        tree.link(format!("set/{number}"), "../demo");
    }
    let counted = allocation_counter::measure(|| {
        assert_eq!(Loader::new().discover(tree.path("set")).unwrap().skills.len(), 1);
    });
    assert!(counted.bytes_total < 3 << 20, "{}", counted.bytes_total);
}
