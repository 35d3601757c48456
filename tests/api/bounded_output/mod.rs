//! Memory follows state, and not what a row or a batch emits.
//!
//! Each test runs in a process of its own, and has a job emit some 200 MB from a small input.

mod consumers;
#[cfg(feature = "parallel")]
mod workers;

use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use typed_table::prelude::*;

const CHILD: &str = "TYPED_TABLE_TEST_CHILD";
const LIMIT_MB: usize = 64;
/// The rows of one side of a join.
const SIDE: i64 = 320;
const PAIRS: usize = (SIDE * SIDE) as usize;

#[derive(Table, Clone)]
struct Wide {
    k: i64,
    id: i64,
    text: String,
}

/// Rows of 2 kB, which share their key.
fn wide(count: i64) -> Vec<Wide> {
    (0..count).map(|id| Wide { k: 0, id, text: format!("{id:x<2000}") }).collect()
}

/// The command that runs the current test in a new process, or `None` in that process.
fn child() -> Option<Command> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
    command.env(CHILD, "").stdout(Stdio::piped());
    std::env::var_os(CHILD).is_none().then_some(command)
}

/// The memory that this process has resident, but for mapped files. The kernel's own peak would count the
/// pages of the test binary, which are some 60 MB more or less by the state of the page cache.
fn resident_mb() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    resident.trim_end_matches("kB").trim().parse::<usize>().unwrap() / 1000
}

fn assert_stays_small(test: impl FnOnce()) {
    let (before, (running, end)) = (resident_mb(), mpsc::channel::<()>());
    let sampler = std::thread::spawn(move || {
        let mut peak = before;
        while end.recv_timeout(Duration::from_millis(2)) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(resident_mb());
        }
        peak
    });
    test();
    drop(running);
    let growth = sampler.join().unwrap() - before;
    assert!(growth < LIMIT_MB, "the peak has grown by {growth} MB");
}

fn assert_passes(child: &mut Command) {
    let output = child.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("1 passed"), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Runs the test in a new process, whose memory must stay small.
fn bounded(test: impl FnOnce()) {
    match child() {
        Some(mut command) => assert_passes(&mut command),
        None => assert_stays_small(test),
    }
}
