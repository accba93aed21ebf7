use std::sync::mpsc::{self, Receiver};

use axum::Json;
use serde_json::{Value, json};

use crate::{Place, finish};

/// Serves an OpenAI Chat model that gives `deltas`, one a request, and then never answers.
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
    json!({ "tool_calls": [{ "index": 0, "id": "1", "function": { "name": name, "arguments": arguments.to_string() } }] })
}

fn texts(request: &Value) -> Vec<&str> {
    request["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["content"].as_str().unwrap())
        .collect()
}

fn place() -> Place {
    let place = Place::new();
    place
        .skill("all/demo", "description: d")
        .write("all/demo/a.md", "notes")
        .write("all/demo/a.sh", "touch ran; echo done");
    place
}

#[test]
fn the_answer_goes_to_standard_output_and_the_tools_to_standard_error() {
    let (options, requests) =
        model(vec![calls("read_resource", json!({ "path": "a.md" })), says("Red\u{1b}[31m")]);
    let ran = finish(
        place().command(&format!("run all/demo Why? {options}")).env("CLICOLOR_FORCE", "1"),
        "piped\ninput\n",
    );
    assert_eq!(
        ran.expect(0, &["→ read_resource {\"path\":\"a.md\"}", "← read_resource done"]).stdout,
        "Red␛[31m\n"
    );
    assert_eq!(
        texts(&requests.iter().nth(1).unwrap()),
        ["Steps of demo.", "Why?\n\npiped\ninput", "", "notes"]
    );
}

#[test]
fn a_chat_remembers_and_a_folder_of_skills_is_a_catalogue() {
    let (options, requests) = model(vec![says("one"), says("two")]);
    assert_eq!(
        finish(&mut place().command(&format!("run all --chat {options}")), "a\n\nb\n")
            .expect(0, &[])
            .stdout,
        "one\ntwo\n"
    );
    let second = requests.iter().nth(1).unwrap();
    assert!(texts(&second)[0].contains("<available_skills>"));
    assert_eq!(texts(&second)[1..], ["a", "one", "b"]);
}

#[test]
fn misuse_says_what_to_set() {
    place().run("run all Hi --model gpt-5.5").expect(2, &["set OPENAI_API_KEY"]);
    place().run("run all Hi --model nonesuch").expect(2, &["provider::name"]);
    place().run(&format!("run all {}", model(vec![]).0)).expect(2, &["there is no question"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it_cleanly() {
    let (options, requests) = model(vec![]);
    let place = place();
    let mut child = place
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
        let place = place();
        let mut command = std::process::Command::new(wrapper[0]);
        command
            .args(&wrapper[1..])
            .arg(line)
            .current_dir(place.0.path())
            .env("XDG_CACHE_HOME", place.0.path());
        let piped = std::process::Stdio::piped;
        finish(command.stdin(piped()).stdout(piped()).stderr(piped()), typed)
            .expect(0, &[expected]);
        place.read("ran").is_some()
    };
    let (terminal, none) = (["script", "-qe", "/dev/null", "-c"], ["setsid", "-w", "sh", "-c"]);
    assert!(!attempt(&terminal, "", "y\n", "there is no tool"));
    assert!(!attempt(&terminal, "--allow-scripts", "n\n", "was not approved"));
    assert!(!attempt(&none, "--allow-scripts", "y\n", "no terminal to ask on"));
    assert!(attempt(&terminal, "--allow-scripts", "y\n", "[y/N]"));
}

#[test]
fn a_thread_goes_on_after_a_restart() {
    let (place, (model, requests)) =
        (Place::new(), model(vec![says("One."), says("Two."), says("Three.")]));
    place.skill("plan", "description: Plans.");
    for (question, thread) in [("First", "a"), ("Other", "b"), ("Second", "a")] {
        place.run(&format!("run plan {question} --thread {thread} {model}")).expect(0, &[]);
    }
    assert_eq!(texts(&requests.try_iter().last().unwrap())[1..], ["First", "One.", "Second"]);
    place
        .run(&format!("run plan Go --allow-scripts --env NO_SUCH_NAME {model}"))
        .expect(2, &["not set"]);
}
