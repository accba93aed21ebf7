//! A mock OpenAI Chat server on loopback that answers at once, with one write for each event.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};

/// Starts the server and returns its base URL. A turn has `steps` steps: all but the last call
/// `add`, and the last answers in `chunks` chunks.
pub fn start(steps: usize, chunks: usize) -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            thread::spawn(move || serve(&connection, steps, chunks));
        }
    });
    Ok(url)
}

fn serve(mut connection: &TcpStream, steps: usize, chunks: usize) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut requests = BufReader::new(connection);
    while let Some(body) = next_body(&mut requests)? {
        connection.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")?;
        let step = body.matches("tool_call_id").count() + 1;
        let call = json!({ "index": 0, "id": format!("call_{step}"), "type": "function", "function": { "name": "add", "arguments": r#"{"x":1,"y":2}"# } });
        let (delta, count, reason) = match step < steps {
            true => (json!({ "tool_calls": [call] }), 1, "tool_calls"),
            false => (json!({ "content": "word " }), chunks, "stop"),
        };
        let repeated = event(&delta, None);
        (0..count).try_for_each(|_| connection.write_all(repeated.as_bytes()))?;
        connection.write_all(
            (event(&json!({}), Some(reason)) + &chunk("data: [DONE]\n\n") + &chunk("")).as_bytes(),
        )?;
    }
    Ok(())
}

fn next_body(requests: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut length = None;
    for line in requests.by_ref().lines() {
        match line?.to_lowercase().split_once(':') {
            Some(("content-length", value)) => length = value.trim().parse().ok(),
            None if length.is_some() => break,
            _ => {}
        }
    }
    length.map(|length| io::read_to_string(requests.take(length))).transpose()
}

fn event(delta: &Value, reason: Option<&str>) -> String {
    let choice = json!({ "index": 0, "delta": delta, "logprobs": null, "finish_reason": reason });
    let event = json!({ "id": "chatcmpl-0123456789", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice] });
    chunk(&format!("data: {event}\n\n"))
}

fn chunk(text: &str) -> String {
    format!("{:x}\r\n{text}\r\n", text.len())
}
