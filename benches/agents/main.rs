// What both agents share. The arguments are the server's address, the calls to make at once, and
// the steps and the chunks of text that each must see.

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Sum {
    x: i32,
    y: i32,
}

static SUMS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);

fn add(Sum { x, y }: Sum) -> i32 {
    SUMS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    x + y
}

#[tokio::main]
async fn main() {
    let args: Vec<String> = std::env::args().collect();
    let [calls, steps, chunks] = [2, 3, 4].map(|index| args[index].parse::<usize>().unwrap());
    let agent = std::sync::Arc::new(agent(&args[1], steps));
    let start = |_| {
        let agent = agent.clone();
        tokio::spawn(async move { ask(&agent, steps).await })
    };
    for call in Vec::from_iter((0..calls).map(start)) {
        assert_eq!(call.await.unwrap(), "word ".repeat(chunks));
    }
    assert_eq!(SUMS.load(std::sync::atomic::Ordering::Relaxed), calls * (steps - 1));
}
