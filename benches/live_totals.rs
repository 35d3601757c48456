//! How long the `live_totals` example takes to answer a POST while it holds a million products:
//! `cargo bench --bench live_totals`. See `docs/performance.md` for the method.

#[path = "../examples/live_totals/routes.rs"]
mod routes;
#[path = "../examples/live_totals/tables.rs"]
mod tables;

use std::fs::File;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use typed_table::View;

use tables::{Line, Sale};

const PRODUCTS: usize = 1_000_000;
const PRODUCTS_IN_A_SEND: usize = 100_000;
const POSTING_FOR: Duration = Duration::from_secs(10);

fn main() {
    // The system's temporary files may be in memory, where a sync costs nothing.
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let runtime = Runtime::new().unwrap();
    let (address, view) = runtime.block_on(start_filled(&directory.path().join("checkpoints")));
    let mut sales = PRODUCTS;
    for clients in [1, 32] {
        report("an append and its sync", syncs(&directory.path().join("appended")));
        let times: Vec<_> = thread::scope(|threads| {
            let running: Vec<_> =
                (0..clients).map(|client| threads.spawn(move || posts(address, client))).collect();
            running.into_iter().flat_map(|client| client.join().unwrap()).collect()
        });
        sales += times.len();
        assert_eq!(counted_sales(&view), sales as u64, "each answered sale counts once");
        report(&format!("a POST, {clients} at a time, with {PRODUCTS} products"), times);
    }
}

/// Starts the example's job, sells each product once, and then starts its server.
async fn start_filled(checkpoints: &Path) -> (SocketAddr, View<Line>) {
    let (sales, view, job) = tables::start(checkpoints);
    tokio::spawn(async { job.await.unwrap() });
    let mut random = fastrand::Rng::with_seed(u64::MAX);
    for first in (0..PRODUCTS).step_by(PRODUCTS_IN_A_SEND) {
        let batch = (first..first + PRODUCTS_IN_A_SEND).map(|product| sale(product, &mut random));
        sales.send_all(batch).await.unwrap();
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, routes::router(sales, view.clone())).into_future());
    (address, view)
}

fn sale(product: usize, random: &mut fastrand::Rng) -> Sale {
    Sale { product: format!("product {product}"), amount: random.u32(1..1000) }
}

/// Posts sales of random products on one connection, each once the last is answered.
fn posts(address: SocketAddr, seed: u64) -> Vec<Duration> {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_nodelay(true).unwrap();
    let mut random = fastrand::Rng::with_seed(seed);
    time_repeatedly(POSTING_FOR, || {
        let Sale { product, amount } = sale(random.usize(..PRODUCTS), &mut random);
        let body = format!(r#"{{"product": "{product}", "amount": {amount}}}"#);
        let headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
        let request = format!("POST /sales HTTP/1.1\r\nHost: {address}\r\n{headers}\r\n\r\n{body}");
        socket.write_all(request.as_bytes()).unwrap();
        let (mut response, mut buffer) = (String::new(), [0; 512]);
        // Each answer of this route is one line of text.
        while !response.split_once("\r\n\r\n").is_some_and(|(_, body)| body.ends_with('\n')) {
            let length = socket.read(&mut buffer).unwrap();
            assert!(length > 0, "the server has closed the connection");
            response.push_str(str::from_utf8(&buffer[..length]).unwrap());
        }
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    })
}

/// The least that a durable answer can cost on this disk.
fn syncs(path: &Path) -> Vec<Duration> {
    let mut file = File::options().create(true).append(true).open(path).unwrap();
    time_repeatedly(Duration::from_secs(2), || {
        file.write_all(&[b'x'; 100]).unwrap();
        file.sync_data().unwrap();
    })
}

fn counted_sales(view: &View<Line>) -> u64 {
    let lines = view.rows().into_iter().map(|line| serde_json::to_value(line).unwrap());
    let minutes = lines.filter(|line| line["board"] == "minutes");
    minutes.map(|line| line["sales"].as_u64().unwrap()).sum()
}

fn time_repeatedly(span: Duration, mut work: impl FnMut()) -> Vec<Duration> {
    let (end, mut times) = (Instant::now() + span, Vec::new());
    while let start = Instant::now()
        && start < end
    {
        work();
        times.push(start.elapsed());
    }
    times
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let [median, high] = [50, 99].map(|percent| times[times.len() * percent / 100]);
    println!("{what}: median {median:.2?}, 99th percentile {high:.2?}, of {}", times.len());
}
