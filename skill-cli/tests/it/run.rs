use std::sync::mpsc::{self, Receiver};

use axum::Json;
use serde_json::{Value, json};

use crate::{TestDir, execute};

/// Serves an OpenAI Chat model that sends one of `deltas` per request, and then hangs.
/// Returns the options that select the model, and the requests that it receives.
fn model(deltas: Vec<Value>) -> (String, Receiver<Value>) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let options = format!("--model openai::m --base-url http://{}", listener.local_addr().unwrap());
    let (log, requests) = mpsc::channel();
    let deltas = std::sync::Arc::new(std::sync::Mutex::new(deltas.into_iter()));
    let handler = move |Json(request): Json<Value>| {
        let _ = log.send(request);
        let delta = deltas.lock().unwrap().next();
        async move {
            let Some(delta) = delta else { return std::future::pending().await };
            let event = json!({ "choices": [{ "delta": delta, "finish_reason": "stop" }] });
            format!("data: {event}\n\ndata: [DONE]\n\n")
        }
    };
    listener.set_nonblocking(true).unwrap();
    let serve = async {
        let router = axum::Router::new().fallback(handler);
        axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).await
    };
    std::thread::spawn(|| tokio::runtime::Runtime::new().unwrap().block_on(serve));
    (options, requests)
}

fn says(text: &str) -> Value {
    json!({ "content": text })
}

fn calls(name: &str, arguments: Value) -> Value {
    let function = json!({ "name": name, "arguments": arguments.to_string() });
    json!({ "tool_calls": [{ "index": 0, "id": "1", "function": function }] })
}

fn texts(request: &Value) -> Vec<&str> {
    request["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["content"].as_str().unwrap())
        .collect()
}

fn fixture() -> TestDir {
    let dir = TestDir::new();
    dir.skill("all/demo", "description: d")
        .write("all/demo/a.md", "notes")
        .write("all/demo/a.sh", "touch ran; echo done");
    dir
}

#[test]
fn the_answer_goes_to_standard_output_and_the_tools_to_standard_error() {
    let (options, requests) =
        model(vec![calls("read_resource", json!({ "path": "a.md" })), says("Red\u{1b}[31m")]);
    let outcome = execute(
        fixture().command(&format!("run all/demo Why? {options}")).env("CLICOLOR_FORCE", "1"),
        "piped\ninput\n",
    );
    assert_eq!(
        outcome.expect(0, &["→ read_resource {\"path\":\"a.md\"}", "← read_resource done"]).stdout,
        "Red␛[31m\n"
    );
    assert_eq!(
        texts(&requests.iter().nth(1).unwrap()),
        ["Steps of demo.", "Why?\n\npiped\ninput", "", "notes"]
    );
}

#[test]
fn chat_keeps_history_and_a_folder_of_skills_is_sent_as_a_catalogue() {
    let (options, requests) = model(vec![says("one"), says("two")]);
    assert_eq!(
        execute(&mut fixture().command(&format!("run all --chat {options}")), "a\n\nb\n")
            .expect(0, &[])
            .stdout,
        "one\ntwo\n"
    );
    let second = requests.iter().nth(1).unwrap();
    assert!(texts(&second)[0].contains("<available_skills>"));
    assert_eq!(texts(&second)[1..], ["a", "one", "b"]);
}

#[test]
fn a_usage_error_says_what_to_set() {
    fixture().run("run all Hi --model gpt-5.5").expect(2, &["set OPENAI_API_KEY"]);
    fixture().run("run all Hi --model nonesuch").expect(2, &["provider::name"]);
    fixture().run(&format!("run all {}", model(vec![]).0)).expect(2, &["there is no question"]);
    let line = format!("run all/demo Hi --activate other {}", model(vec![]).0);
    fixture().run(&line).expect(2, &["there is no skill \"other\""]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_exits_with_code_130() {
    let (options, requests) = model(vec![]);
    let dir = fixture();
    let mut child = dir
        .command(&format!("run all/demo Hi {options}"))
        .stdin(std::process::Stdio::null())
        .spawn()
        .unwrap();
    requests.recv().unwrap();
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

/// `script` gives the command a terminal of its own, and `setsid` takes away any that it has.
#[cfg(target_os = "linux")]
#[test]
fn a_script_needs_the_flag_and_a_yes_on_a_terminal() {
    let attempt = |wrapper: &[&str], flag: &str, typed: &str, expected: &str| {
        let (options, _requests) =
            model(vec![calls("run_skill_script", json!({ "path": "a.sh" })), says("ok")]);
        let line =
            format!("'{}' run all/demo Go {options} {flag}", env!("CARGO_BIN_EXE_embed-skill"));
        let dir = fixture();
        let mut command = std::process::Command::new(wrapper[0]);
        command
            .args(&wrapper[1..])
            .arg(line)
            .current_dir(dir.0.path())
            .env("XDG_CACHE_HOME", dir.0.path());
        let piped = std::process::Stdio::piped;
        execute(command.stdin(piped()).stdout(piped()).stderr(piped()), typed)
            .expect(0, &[expected]);
        dir.read("ran").is_some()
    };
    let (terminal, none) = (["script", "-qe", "/dev/null", "-c"], ["setsid", "-w", "sh", "-c"]);
    assert!(!attempt(&terminal, "", "y\n", "there is no tool"));
    assert!(!attempt(&terminal, "--allow-scripts", "n\n", "was not approved"));
    assert!(!attempt(&none, "--allow-scripts", "y\n", "no terminal to ask on"));
    assert!(attempt(&terminal, "--allow-scripts", "y\n", "[y/N]"));
}

#[test]
fn a_thread_continues_after_a_restart() {
    let (dir, (model, requests)) =
        (TestDir::new(), model(vec![says("One."), says("Two."), says("Three.")]));
    dir.skill("plan", "description: Plans.");
    for (question, thread) in [("First", "a"), ("Other", "b"), ("Second", "a")] {
        dir.run(&format!("run plan {question} --thread {thread} {model}")).expect(0, &[]);
    }
    assert_eq!(texts(&requests.try_iter().last().unwrap())[1..], ["First", "One.", "Second"]);
    dir.run(&format!("run plan Go --allow-scripts --env NO_SUCH_NAME {model}"))
        .expect(2, &["not set"]);
}
