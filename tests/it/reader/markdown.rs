//! The scanner finds the links and the code that a CommonMark parser does.

use embed_skill_format::markdown::{Piece, scan};
use proptest::string::string_regex;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::support::property::check;

/// Each link's target, each code span and each line of code, without white space.
#[derive(Debug, Default, PartialEq)]
struct Found([Vec<String>; 3]);

impl Found {
    fn add(&mut self, kind: usize, text: &str) {
        let text = String::from_iter(text.split([' ', '\n', '>']));
        if kind == 0 || !text.is_empty() {
            self.0[kind].push(text);
            self.0[kind].sort();
        }
    }
}

fn ours(markdown: &str) -> Found {
    let mut found = Found::default();
    scan(markdown, &mut |piece| match piece {
        Piece::Link { target, .. } => found.add(0, &markdown[target]),
        Piece::CodeSpan(text) => found.add(1, &markdown[text]),
        Piece::CodeLine { text, .. } => found.add(2, &markdown[text]),
        Piece::Prose(_) => {}
    });
    found
}

fn theirs(markdown: &str) -> Found {
    let (mut found, mut is_in_code) = (Found::default(), false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                found.add(0, &dest_url)
            }
            Event::Code(text) => found.add(1, &text),
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(text) if is_in_code => text.lines().for_each(|line| found.add(2, line)),
            _ => {}
        }
    }
    found
}

#[test]
fn the_scanner_agrees_with_pulldown_cmark() {
    let lead = r"(|||  |   |    |      |> |- |1\. |  - |# )";
    let inline = r#"(a |`|``|`b` |\\`a|\[a\]\(b\.md\) |!\[a\]\(<c d> "t"\) |\[a\]\(e\(f\)\) |\[a\] \(b\) |\\\[a\]\(g\) )"#;
    let line = format!("({lead}(a {inline}{{0,4}}|```|```sh|~~~|````)|)\n");
    check(5000, string_regex(&format!("({line}){{1,7}}")).unwrap(), |markdown| {
        assert_eq!(ours(&markdown), theirs(&markdown));
    });
}

#[test]
fn a_very_long_run_of_backticks_does_not_hide_later_code() {
    let ticks = "`".repeat(8);
    let markdown = format!("a {ticks}` b {ticks}c{ticks}");
    assert_eq!(ours(&markdown), theirs(&markdown));
}

#[test]
fn any_text_gives_ranges_that_can_be_sliced() {
    check(5000, "(\n|\r|\t| |é|\\\\|`|~~~|<!--|-->|[-*>#|1.:!\"<\\[\\]()]){0,24}", |markdown| {
        scan(&markdown, &mut |piece| {
            let (Piece::CodeLine { text, .. }
            | Piece::CodeSpan(text)
            | Piece::Prose(text)
            | Piece::Link { target: text, .. }) = piece;
            assert!(markdown.get(text).is_some());
        });
    });
}
