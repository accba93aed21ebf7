//! Every example, copied to an empty folder and run there.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Once;

use embed_skill::Loader;

use crate::providers::formats::Format::Chat;
use crate::support::assert_contains;
use crate::support::consumer::{WORKSPACE, needs_cargo, stdout};
use crate::support::server::Server;
use crate::support::tree::Tree;

fn example(name: &str, tree: &Tree) -> Command {
    // `cargo test` has built them, but `cargo test --test it` has not.
    static BUILD: Once = Once::new();
    let profile = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    BUILD.call_once(|| {
        let mut cargo = Command::new(env!("CARGO"));
        // Some build scripts watch the variables that Cargo set for this test.
        for (name, _) in std::env::vars().filter(|(name, _)| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
        stdout(
            cargo
                .args(["build", "--examples"])
                .args(profile.ends_with("release").then_some("--release"))
                .current_dir(WORKSPACE),
        );
    });
    let mut command = Command::new(profile.join("examples").join(name));
    command
        .current_dir(tree.root())
        .env("HOME", tree.root())
        .env("USERPROFILE", tree.root())
        .env("XDG_CACHE_HOME", tree.path("cache"));
    crate::support::without_agents(&mut command);
    command
}

#[test]
fn every_example_has_a_test() {
    let files = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    for name in files
        .filter(|file| file.is_file())
        .map(|file| file.file_stem().unwrap().to_str().unwrap().to_owned())
    {
        assert!(include_str!("examples.rs").contains(&format!("example({name:?}")), "{name}");
    }
}

#[test]
fn tour() {
    needs_cargo!();
    let tree = Tree::new();
    let tour = |tree: &Tree| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "run",
            "--quiet",
            "-p",
            "tour",
            "--manifest-path",
            &format!("{WORKSPACE}/Cargo.toml"),
        ]);
        cargo.current_dir(tree.root());
        cargo
    };
    let shown = stdout(&mut tour(&tree));
    assert_contains(&shown, "from embedded:../../skills/code-review");
    assert_contains(&shown, "Would a test fail");
    assert_contains(
        stdout(&mut tour(tree.skill("overrides/code-review"))),
        "from overrides/code-review",
    );

    let broken = tour(tree.write("overrides/code-review/SKILL.md", "oops")).output().unwrap();
    assert!(!broken.status.success());
    assert_contains(String::from_utf8(broken.stderr).unwrap(), "error[missing-frontmatter]");
}

#[tokio::test(flavor = "multi_thread")]
async fn ask() {
    needs_cargo!();
    let server =
        Server::start([Chat.reads("references/severity.md"), Chat.says("Data loss.")]).await;
    assert_eq!(
        stdout(example("ask", &Tree::new()).args(["openai::m", "What blocks?", &server.url])),
        "Data loss."
    );
    assert_contains(&server.received()[1].body, "Must be fixed");
}

#[test]
fn tool() {
    needs_cargo!();
    let tree = Tree::new();
    let tool = |args: &str| {
        let output = example("tool", &tree).args(args.split(' ')).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    assert_eq!(tool("greet Ada --shout"), (0, "Hello, ADA!\n".into()));
    assert_contains(tool("skill list").1, "greeting: Greets people");
    assert_eq!(
        tool("skill show greeting").1,
        include_str!("../../examples/tool-skills/greeting/SKILL.md")
    );
    assert_contains(tool("skill show greting").1, "did you mean \"greeting\"?");
    assert_eq!((tool("skill status").0, tree.root().read_dir().unwrap().count()), (1, 0));

    tree.write(".claude/settings.json", "{}");
    assert_contains(tool("skill install").1, "skills (claude-code)\n  greeting: installed");
    let (code, status) = tool("skill status --json");
    let status: serde_json::Value = serde_json::from_str(&status).unwrap();
    assert_eq!((code, &status["folders"][1]["skills"][0]["status"]), (0, &"current".into()));
    assert_eq!(tool("skill uninstall").1.matches("greeting: removed").count(), 2);

    let guide = tool("skill show greeting-guide --full").1;
    assert_contains(&guide, concat!("Explains version ", env!("CARGO_PKG_VERSION")));
    assert_contains(&guide, "\n==> references/commands.md <==\n# Command-Line Help");
    let guide: serde_json::Value =
        serde_json::from_str(&tool("skill show greeting-guide --full --json").1).unwrap();
    assert_eq!(guide["files"][0]["path"], "references/commands.md");
    assert_contains(tool("skill show").1, "there are 2 skills");
    assert_eq!(tool("skill install --agent cluade-code").0, 2);
}

#[test]
fn tool_tells_an_agent_that_lacks_its_skill() {
    needs_cargo!();
    let home = Tree::new();
    home.write("work/.git", "");
    let tool = |args: &str, variable: &str| {
        let mut command = example("tool", &home);
        command.env_clear().envs([("HOME", home.root()), ("USERPROFILE", home.root())]);
        let output = command.envs(variable.split_once('=')).args(args.split(' ')).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    let agents = [
        "CLAUDECODE=1",
        "AI_AGENT=claude-code_2-1-0_agent",
        "CODEX_THREAD_ID=7",
        "AI_AGENT=unheard-of",
    ];
    let told = |args| agents.map(|variable| tool(args, variable).contains("`tool skill install`"));
    assert_eq!([tool("greet Ada", ""), tool("greet Ada", "CLAUDECODE=")], ["", ""]);
    assert_eq!(told("greet Ada"), [true; 4]);
    tool("skill install --agent codex", "");
    assert_eq!(told("greet Ada"), [true, true, false, false]);
    tool("skill install", "AI_AGENT=kiro");
    assert_eq!(tool("greet Ada", "AI_AGENT=kiro"), "");
    let work = home.path("work").display().to_string();
    tool(&format!("-C {work} skill install --project --agent claude-code"), "");
    assert_eq!(told(&format!("greet Ada -C {work}")), [false; 4]);
}

#[test]
fn toolbox() {
    needs_cargo!();
    let tree = Tree::new();
    let toolbox = |args: &str, input: &str| {
        let mut command = example("toolbox", &tree);
        let mut child = command
            .args(args.split(' '))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert_eq!(toolbox("list", "").lines().count(), 3);

    tree.skill("toolbox-skills/code-review");
    assert_contains(toolbox("list", ""), "code-review: Sorts the post.");
    assert_contains(toolbox("list", ""), "the built-in code-review is overridden");

    let script = "run release-notes scripts/next-version.sh 1.4.2 minor";
    assert_contains(toolbox(script, "n\n"), "Denied");
    assert!(!tree.path("cache").exists());
    #[cfg(unix)]
    assert_contains(toolbox(script, "y\n"), "Standard output:\n1.5.0");

    assert_contains(toolbox("install agents", ""), "incident-report: installed");
    assert_contains(toolbox("install agents", ""), "release-notes: current");
    assert_eq!(Loader::new().discover(tree.path("agents")).unwrap().skills.len(), 3);

    let hello = r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"}}}"#;
    assert_contains(toolbox("serve", &(hello.replace('\n', "") + "\n")), r#""name":"toolbox""#);
}

/// Two processes take 1,000 turns at once, and one is killed among them.
#[tokio::test(flavor = "multi_thread")]
async fn service() {
    use std::io::{BufRead, BufReader};

    use futures::StreamExt;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    needs_cargo!();
    async fn ask(address: &str, turn: usize) -> Option<usize> {
        let head =
            format!("POST /acme/{} HTTP/1.0\r\ncontent-length: 4\r\n\r\n{turn:04}", turn % 25);
        let (mut stream, mut reply) =
            (tokio::net::TcpStream::connect(address).await.ok()?, String::new());
        stream.write_all(head.as_bytes()).await.ok()?;
        stream.read_to_string(&mut reply).await.ok()?;
        assert!(!reply.contains("502 Bad"), "{reply}");
        reply.contains("I was sent").then_some(turn)
    }

    #[cfg(unix)]
    {
        use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
        let most = getrlimit(Nofile).maximum;
        setrlimit(Nofile, Rlimit { current: Some(most.unwrap_or(8192).min(8192)), maximum: most })
            .unwrap();
    }
    let tree = Tree::new();
    for url in crate::support::databases::fresh(&tree, "service").await {
        let start = |()| {
            example("service", &tree)
                .args([&url, "127.0.0.1:0"])
                .stdout(Stdio::piped())
                .spawn()
                .unwrap()
        };
        let mut processes = [(), ()].map(start);
        let addresses = processes.each_mut().map(|process| {
            let line = BufReader::new(process.stdout.take().unwrap()).lines().next();
            line.unwrap().unwrap().replace("listening on ", "")
        });

        let mut turns = futures::stream::FuturesUnordered::from_iter(
            (0..1000).map(|turn| ask(&addresses[turn % 2], turn)),
        );
        let mut finished = Vec::new();
        while let Some(turn) = turns.next().await {
            finished.extend(turn);
            if turn.is_some_and(|turn| turn % 2 == 0)
                && finished.iter().filter(|turn| *turn % 2 == 0).count() == 100
            {
                processes[0].kill().unwrap();
            }
        }
        processes.iter_mut().for_each(|process| drop(process.kill().and_then(|()| process.wait())));
        assert_eq!(finished.iter().filter(|turn| *turn % 2 == 1).count(), 500);

        let (memory, mut stored) =
            (embed_skill::SqlMemory::connect(&url).await.unwrap(), Vec::new());
        for thread in 0..25 {
            for turn in memory.history(&format!("\"acme\" {thread}")).await.unwrap().chunks(2) {
                let [embed_skill::Message::User(question), embed_skill::Message::Assistant(_)] =
                    turn
                else {
                    panic!("{turn:?}")
                };
                stored.push(question[0].as_text().unwrap().parse::<usize>().unwrap());
            }
        }
        assert!(finished.iter().all(|turn| stored.contains(turn)), "{url}");
    }
}
