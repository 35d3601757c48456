//! A job warns of late rows while it runs, and its warnings are seen.

use std::process::Command;
use std::time::Duration;

use futures::channel::mpsc;
use typed_table::ManualClock;
use typed_table::prelude::*;

use super::ticks::{WORKERS, on_workers};
use crate::support::{ready, run, warnings};

sql! {
    struct Seconds(#[table(rowtime = at, delay = "1s")] clicks(at): (i64,)) =
        "SELECT COUNT(*) AS n FROM clicks GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)";
}

const CAUSE: &str = "the watermark of `clicks` is 1970-01-01 00:01:29.000, \
                     set by row 2, whose `at` is 1970-01-01 00:01:30.000";

#[test]
fn the_first_late_row_is_named_while_the_input_is_open() {
    for &workers in WORKERS {
        let (clicks, input) = mpsc::unbounded();
        let mut changes = on_workers(Seconds::query(input), workers).changelog();
        [100, 90_000, 200].into_iter().for_each(|at| clicks.unbounded_send((at,)).unwrap());
        let mut attempts = (0..6000).map(|_| {
            std::thread::sleep(Duration::from_millis(10));
            warnings(|| drop(ready(&mut changes)))
        });
        let log = attempts.find(|log| !log.is_empty()).unwrap();
        assert!(log.contains("has had 1 late row") && log.contains(CAUSE), "{log}");
    }
}

#[test]
fn later_warnings_come_at_growing_intervals_and_know_the_row_after_a_restart() {
    let (clock, mut first) = (ManualClock::default(), Seconds::by_hand().unwrap());
    [100, 90_000].into_iter().for_each(|at| first.push(Seconds::CLICKS, &(at,)).unwrap());
    let query = Seconds::by_hand().unwrap().with_clock(&clock);
    let mut query = query.restore(&first.snapshot().unwrap()).unwrap();
    let log = warnings(|| {
        for seconds in [0, 9, 1, 19, 1] {
            clock.advance(Duration::from_secs(seconds));
            query.push(Seconds::CLICKS, &(200,)).unwrap();
        }
    });
    assert_eq!(log.matches(CAUSE).count(), 3, "{log}");
    for (line, count) in log.lines().zip([1, 3, 5]) {
        assert!(line.contains(&format!("has had {count} late row")), "{line}");
    }
}

/// A global subscriber needs a process of its own. With the `env-filter` feature and no `RUST_LOG`,
/// `fmt::init()` takes only errors, as the second subscriber here does.
#[test]
fn losses_are_seen_under_the_usual_subscriber_without_rust_log() {
    const SUBSCRIBER: &str = "TYPED_TABLE_TEST_SUBSCRIBER";
    if let Ok(level) = std::env::var(SUBSCRIBER) {
        match level.as_str() {
            "WARN" => tracing_subscriber::fmt::init(),
            _ => tracing_subscriber::fmt().with_max_level(tracing::Level::ERROR).init(),
        }
        return run(Seconds::query([(100,), (90_000,), (200,)])).1.map(drop).unwrap();
    }
    for level in ["WARN", "ERROR"] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["losses_are_seen_under_the_usual_subscriber", "--nocapture"]);
        let output = child.env(SUBSCRIBER, level).env_remove("RUST_LOG").output().unwrap();
        let log = String::from_utf8(output.stdout).unwrap();
        let loss = log.lines().find(|line| line.contains("dropped 1 late row"));
        assert!(loss.is_some_and(|line| line.contains(level)), "{log}");
    }
}
