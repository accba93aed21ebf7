//! SKILL.md files with their expected results. Both the loader and the macro are tested on them.

/// Ways to save the same skill.
pub(crate) const SAME_AS_CLEAN: &[(&str, &str)] = &[
    ("clean", "---\nname: demo\ndescription: Sorts the post.\n---\nOne\nTwo\n"),
    ("bom", "\u{feff}---\nname: demo\ndescription: Sorts the post.\n---\nOne\nTwo\n"),
    ("crlf", "---\r\nname: demo\r\ndescription: Sorts the post.\r\n---\r\nOne\r\nTwo\r\n"),
    (
        "mixed line ends",
        "\u{feff}---\r\nname: demo\ndescription: Sorts the post.\r\n---\nOne\r\nTwo",
    ),
    (
        "blank lines first",
        "\n \t\n---\nname: demo\ndescription: Sorts the post.\n---\n\n\nOne\nTwo\n\n",
    ),
    (
        "space after fences",
        "--- \t\nname: demo\ndescription: Sorts the post.\n---\u{a0}\nOne\nTwo\n",
    ),
    ("no final newline", "---\nname: demo\ndescription: Sorts the post.\n---\nOne\nTwo"),
    ("quoted", "---\n\"name\": 'demo'\ndescription: \" Sorts the\\x20post. \"\n---\nOne\nTwo\n"),
    ("wrapped", "---\nname: demo\ndescription: Sorts\n  the post.\n---\nOne\nTwo\n"),
    ("value below key", "---\nname: demo\ndescription:\n  Sorts the post.\n---\nOne\nTwo\n"),
    ("folded", "---\nname: demo\ndescription: >\n  Sorts\n  the post.\n---\nOne\nTwo\n"),
    (
        "literal",
        "---\r\nname: demo\r\ndescription: |+\r\n  Sorts the post.\r\n\r\n---\r\nOne\r\nTwo\r\n",
    ),
    ("flow", "---\n{name: demo, description: Sorts the post.}\n---\nOne\nTwo\n"),
    ("indented", "---\n  name: demo\n  description: Sorts the post.\n---\nOne\nTwo\n"),
    (
        "comments",
        "---\n#top\nname: demo #short\ndescription: Sorts the post. # see #12\n#end\n---\nOne\nTwo\n",
    ),
    (
        "empty optionals",
        "---\nname: demo\ndescription: Sorts the post.\nmetadata:\nlicense:\nallowed-tools: []\n---\nOne\nTwo\n",
    ),
];

/// Lines after `name: demo` that are valid, with a field or `meta()` key and its value.
pub(crate) const VALID: &[(&str, &str, &str)] = &[
    ("description: Cuts at --- lines.", "description", "Cuts at --- lines."),
    ("description: |\r\n  First.\r\n  ---\r\n  Last.", "description", "First.\n---\nLast."),
    ("description: Knows <b> & F# and $HOME {x}.", "description", "Knows <b> & F# and $HOME {x}."),
    ("description: 'Posts to #news.'", "description", "Posts to #news."),
    ("description: >\n  Posts to #news: daily.", "description", "Posts to #news: daily."),
    ("description: \"\\u202e \\\"); panic!(); //\"", "description", "\u{202e} \"); panic!(); //"),
    ("description: 2.50", "description", "2.50"),
    ("description: &d Same.\nlicense: *d", "license", "Same."),
    ("description: d\nlicense: 0BSD\nmetadata:\n  license: other", "license", "0BSD"),
    ("description: d\ncompatibility: Needs jq", "compatibility", "Needs jq"),
    ("description: d\nmetadata:\n  version: 2.10", "version", "2.10"),
    ("description: d\nmetadata:\n  mask: 0x1F", "mask", "0x1F"),
    ("description: d\nmetadata:\n  since: 2024-02-29", "since", "2024-02-29"),
    ("description: d\nmetadata:\n  draft: True", "draft", "True"),
    ("description: d\nmetadata:\n  draft: off", "draft", "off"),
    ("description: d\nmetadata:\n  404: ~", "404", "~"),
    ("description: d\nmetadata:\n  note:", "note", ""),
    ("description: d\nmetadata: {team: post}", "team", "post"),
    (
        "description: d\nallowed-tools: Bash(git log, git diff) Grep",
        "tools",
        "Bash(git log, git diff)|Grep",
    ),
    (
        "description: d\nallowed-tools: Bash(a (b) c),Grep , Read",
        "tools",
        "Bash(a (b) c)|Grep|Read",
    ),
    ("description: d\nallowed-tools:\n- Bash(git log)\n- Grep", "tools", "Bash(git log)|Grep"),
    ("description: d\nallowed-tools: [Grep, Read]", "allowed-tools", "Grep Read"),
];

/// Lines after `name: demo` that only lenient mode accepts: the code, line, column, key and value.
pub(crate) const LENIENT: &[(&str, &str, usize, usize, &str, &str)] = &[
    (
        "description: Use when: it's late.",
        "unquoted-value",
        3,
        14,
        "description",
        "Use when: it's late.",
    ),
    (
        "description: Use when: late. # why",
        "unquoted-value",
        3,
        14,
        "description",
        "Use when: late.",
    ),
    ("description: Does this:", "unquoted-value", 3, 14, "description", "Does this:"),
    ("description: `sort` it.", "unquoted-value", 3, 14, "description", "`sort` it."),
    ("description: **Bold** start.", "unquoted-value", 3, 14, "description", "**Bold** start."),
    ("description: @team, read.", "unquoted-value", 3, 14, "description", "@team, read."),
    ("description: !important note.", "unquoted-value", 3, 14, "description", "!important note."),
    ("description: [Beta] Sorts.", "unquoted-value", 3, 14, "description", "[Beta] Sorts."),
    ("description: \"Deep\" sorting.", "unquoted-value", 3, 14, "description", "\"Deep\" sorting."),
    (
        "description: |\n  Keep: this: as is\nlicense: See: x",
        "unquoted-value",
        5,
        10,
        "description",
        "Keep: this: as is",
    ),
    ("description: d\nmetadata:\n  hint: [a] [b]", "unquoted-value", 5, 9, "hint", "[a] [b]"),
    (
        "description: Posts to #news daily.",
        "truncated-value",
        3,
        23,
        "description",
        "Posts to #news daily.",
    ),
    ("description: # why\n  # and\n  See #12.", "truncated-value", 5, 7, "description", "See #12."),
    ("description: &a See #12.", "truncated-value", 3, 21, "description", "See #12."),
    ("description: {x} and {y}", "unquoted-value", 3, 14, "description", "{x} and {y}"),
    ("description: d\nmetadata:\n  my key: a: b", "unquoted-value", 5, 11, "my key", "a: b"),
    ("description: & #a: b", "unquoted-value", 3, 14, "description", "& #a: b"),
    ("description: #1 sorter.", "truncated-value", 3, 14, "description", "#1 sorter."),
    (
        "description: Posts\r\n  to #news. # why",
        "truncated-value",
        4,
        6,
        "description",
        "Posts to #news.",
    ),
    ("description: d\ncompatability: jq", "unknown-field", 4, 1, "compatability", "jq"),
    ("description: d\nuser-invocable: false", "unknown-field", 4, 1, "user-invocable", "false"),
    ("description: d\ntags: [a, 1.50, no]", "unknown-field", 4, 1, "tags", "[\"a\",1.50,\"no\"]"),
    (
        "description: d\nmetadata:\n  needs: {bins: [\"j\\\"q\"]}",
        "field-type",
        5,
        3,
        "needs",
        "{\"bins\":[\"j\\\"q\"]}",
    ),
    ("description: d\nmetadata: text", "field-type", 4, 11, "metadata", "text"),
    ("description: [Sorts, things]", "field-type", 3, 1, "description", "[\"Sorts\",\"things\"]"),
    ("description: d\ncompatibility: ''", "field-length", 4, 16, "description", "d"),
];

/// Files that no mode accepts: the code, line, and a part of the message.
pub(crate) const REFUSED: &[(&[u8], &str, usize, &str)] = &[
    (b"", "missing-frontmatter", 1, "start the file with"),
    (b"\n# Title\n---\nname: demo\n---\n", "missing-frontmatter", 2, "start the file with"),
    (b" ---\nname: demo\n---\n", "missing-frontmatter", 1, "remove the spaces"),
    (b"---\rname: demo\rdescription: d\r---\r", "missing-frontmatter", 1, "CR alone"),
    (b"---\nname: demo\ndescription: d\n----\n", "unclosed-frontmatter", 1, "exactly `---`"),
    (b"---\nname: demo\ndescription: Gr\xfc\xdfe\n---\n", "not-utf8", 3, "0xFC"),
    (b"\xff\xfe-\0-\0-\0\n\0", "not-utf8", 1, "UTF-16"),
    (b"-\0-\0-\0\n\0", "not-utf8", 1, "UTF-16"),
    (b"---\nname: demo\ndescription: d\n---\n\0", "not-utf8", 5, "0x00"),
    (
        b"---\nname: demo\ndescription: d\nname: demo\n---\n",
        "invalid-yaml",
        4,
        "`name` is repeated",
    ),
    (b"---\nname: demo\nmetadata:\n  a: b\n  a: c\n---\n", "invalid-yaml", 5, "`a` is repeated"),
    (b"---\n- name\n---\n", "invalid-yaml", 2, "not a map"),
    (b"---\nname: demo\nmetadata:\n\ta: b\n---\n", "invalid-yaml", 4, "not tabs"),
    (b"---\nname: demo\ndescription:\xc2\xa0d\n---\n", "invalid-yaml", 3, "no-break"),
    (
        b"---\nname: demo\ndescription:d\nlicense: MIT\n---\n",
        "invalid-yaml",
        3,
        "space after the colon",
    ),
    (b"---\nname: demo\ndescription: \"Open\n---\n", "invalid-yaml", 3, "quote"),
    (b"---\nname: demo\ndescription: [open\n---\n", "invalid-yaml", 3, "invalid YAML"),
    (b"---\nname: demo\n  description: d\n---\n", "invalid-yaml", 3, "invalid YAML"),
    (b"---\nname: demo\ndescription: \"\x1b[2J\"\n---\n", "invalid-yaml", 3, "control characters"),
    (b"---\nname: demo\n---\n", "missing-field", 3, "`description` is missing"),
    (b"---\nname: demo\ndescription: ' '\n---\n", "missing-field", 3, "`description` is blank"),
    (b"---\nname:\ndescription: d\n---\n", "missing-field", 2, "`name` is blank"),
    (b"---\nname: a/b\ndescription: d\n---\n", "unsafe-name", 2, "could not be a folder's"),
    (b"---\nname: a\\b\ndescription: d\n---\n", "unsafe-name", 2, "could not be a folder's"),
    (b"---\nname: ..\ndescription: d\n---\n", "unsafe-name", 2, "could not be a folder's"),
    (b"---\nname: \"a\\nb\"\ndescription: d\n---\n", "unsafe-name", 2, "could not be a folder's"),
];

pub(crate) fn with_lines(lines: &str) -> String {
    format!("---\nname: demo\n{lines}\n---\nBody\n")
}
