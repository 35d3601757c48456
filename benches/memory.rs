//! The peak memory of each query that time keeps bounded, on one million rows and on ten million.
//! Then that of a join whose output is far larger than its state.
//!
//! `cargo bench --bench memory --features parallel` prints them. See `docs/performance.md` for the method.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use typed_table::prelude::*;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Measuring;

// SAFETY: both methods pass their arguments on to the system's allocator.
unsafe impl GlobalAlloc for Measuring {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(HELD.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Measuring = Measuring;

#[derive(Table)]
struct Bid {
    #[table(rowtime, delay = "1s")]
    ts: i64,
    /// One of 1,000 at any time, and each is seen for only ten seconds.
    bidder: String,
    /// One of 1,000 throughout.
    auction: i64,
    price: i64,
}

/// One for each millisecond, up to half a second out of order.
fn bids(rows: i64, seed: u64) -> impl Iterator<Item = Bid> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..rows).map(move |row| Bid {
        ts: row + random.i64(0..500),
        bidder: format!("bidder-{:08}", row / 10 + random.i64(0..1000)),
        auction: random.i64(0..1000),
        price: random.i64(1..1000),
    })
}

/// The most bytes that the job has on the heap at once.
fn peak(query: Query<impl Plan>) -> usize {
    let (before, mut results) = (HELD.load(Relaxed), 0);
    PEAK.store(before, Relaxed);
    let summary = query.for_each(|_| results += 1).run_blocking().unwrap();
    assert!(results > 0 && summary.losses().is_empty());
    PEAK.load(Relaxed) - before
}

macro_rules! measure {
    ($name:literal, $sql:literal $(, $(#[$attribute:meta])* $second:ident)?) => {
        let [few, many] = [1_000_000, 10_000_000]
            .map(|rows| peak(sql!($sql, bids: Bid = bids(rows, 1) $(, $(#[$attribute])* $second: Bid = bids(rows, 2))?)));
        println!("{:<20}{:>9} kB{:>9} kB{:>8.3}x", $name, few / 1000, many / 1000, many as f64 / few as f64);
    };
}

/// Has a new process of this program print the large join, on this many workers.
const WORKERS: &str = "JOIN_WORKERS";

/// Prints 36 million rows, and then its figures on standard error.
fn print_large_join(workers: usize) {
    let side = || (0..6000).map(|id| (0, id));
    let program = sql!(
        "CREATE TABLE pairs (a BIGINT, b BIGINT) WITH ('connector' = 'print');
         INSERT INTO pairs SELECT a.id, b.id FROM a JOIN b ON a.k = b.k",
        a(k, id): (i64, i64) = side(),
        b(k, id): (i64, i64) = side(),
    );
    #[cfg(feature = "parallel")]
    let program = program.with_parallelism(workers);
    let start = Instant::now();
    program.run_blocking().unwrap();
    let (time, heap) = (start.elapsed(), PEAK.load(Relaxed) / 1000);
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let resident =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    eprintln!(
        "6,000 by 6,000 into print, parallelism {workers}: heap {heap} kB, resident {resident}, {time:.2?}"
    );
}

fn main() {
    if let Ok(workers) = std::env::var(WORKERS) {
        return print_large_join(workers.parse().unwrap());
    }
    println!("{:<20}{:>12}{:>12}", "", "1 million", "10 million");
    measure!(
        "TUMBLE",
        "SELECT SUM(price) FROM bids GROUP BY bidder, TUMBLE(ts, INTERVAL '10' SECOND)"
    );
    measure!(
        "HOP",
        "SELECT SUM(price), COUNT(DISTINCT auction) FROM bids GROUP BY bidder, HOP(ts, INTERVAL '2' SECOND, INTERVAL '10' SECOND)"
    );
    measure!(
        "CUMULATE",
        "SELECT SUM(price) FROM CUMULATE(TABLE bids, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)
         GROUP BY bidder, window_start, window_end"
    );
    measure!(
        "SESSION",
        "SELECT SUM(price) FROM bids GROUP BY bidder, SESSION(ts, INTERVAL '3' SECOND)"
    );
    measure!(
        "SESSION, its rows",
        "SELECT price, window_end FROM SESSION(TABLE bids PARTITION BY bidder, DESCRIPTOR(ts), INTERVAL '3' SECOND)"
    );
    measure!(
        "window Top-N",
        "SELECT price FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '10' SECOND)
         QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end, bidder ORDER BY price DESC) <= 3"
    );
    measure!(
        "window join",
        "SELECT l.price - r.price FROM TUMBLE(TABLE bids, DESCRIPTOR(ts), INTERVAL '2' SECOND) AS l
         FULL JOIN TUMBLE(TABLE asks, DESCRIPTOR(ts), INTERVAL '2' SECOND) AS r USING (window_start, window_end, bidder)",
        asks
    );
    measure!(
        "interval join",
        "SELECT l.price - r.price FROM bids AS l
         FULL JOIN asks AS r ON l.bidder = r.bidder AND r.ts BETWEEN l.ts AND l.ts + INTERVAL '2' SECOND",
        asks
    );
    measure!(
        "temporal join",
        "SELECT l.price - r.price FROM bids AS l JOIN asks FOR SYSTEM_TIME AS OF l.ts AS r ON l.auction = r.auction",
        #[table(primary_key(auction))]
        asks
    );
    measure!(
        "OVER a range",
        "SELECT SUM(price) OVER (PARTITION BY bidder ORDER BY ts RANGE INTERVAL '5' SECOND PRECEDING) FROM bids"
    );
    measure!(
        "OVER rows",
        "SELECT MAX(price) OVER (PARTITION BY auction ORDER BY ts ROWS 10 PRECEDING) FROM bids"
    );
    measure!("ORDER BY", "SELECT bidder FROM bids ORDER BY ts");
    for workers in 1..=if cfg!(feature = "parallel") { 2 } else { 1 } {
        let mut join = Command::new(std::env::current_exe().unwrap());
        assert!(
            join.env(WORKERS, workers.to_string())
                .stdout(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
    }
}
