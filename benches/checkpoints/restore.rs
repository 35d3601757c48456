//! The time from the start of a job with much saved state to its first result.

use std::cell::OnceCell;
use std::env;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Instant;

use typed_table::Checkpoints;

use crate::totals;

const GROUPS: usize = 10_000_000;
const RESTARTS: i64 = 3;
const CHILD: &str = "--restore-child";

/// Each run is a process of its own, since a heap that has held the state once is not as a new one.
pub fn measure() {
    let directory = totals::directory();
    for earlier_runs in 0..=RESTARTS {
        let mut child = Command::new(env::current_exe().unwrap());
        child.arg(CHILD).arg(directory.path()).arg(earlier_runs.to_string());
        assert!(child.status().unwrap().success());
    }
}

pub fn run_if_child() -> bool {
    match &env::args().collect::<Vec<_>>()[..] {
        [_, flag, directory, earlier_runs] if flag == CHILD => {
            change_each_group(Path::new(directory), earlier_runs.parse().unwrap());
            true
        }
        _ => false,
    }
}

/// That shows that every group has come back, and leaves the next run old versions to skip.
fn change_each_group(directory: &Path, earlier_runs: i64) {
    let (names, saved) = (totals::names(GROUPS), bytes_in(directory));
    let (start, first_result, mut results) = (Instant::now(), &OnceCell::new(), 0);
    let (done, is_done) = mpsc::channel();
    let on_count = move |count| {
        assert_eq!(count, earlier_runs + 1, "the state has not come back");
        first_result.get_or_init(|| start.elapsed());
        results += 1;
        if results == GROUPS {
            done.send(()).unwrap();
        }
    };
    totals::run(&names, Checkpoints::new(directory), on_count, move |job| {
        job.send(0..GROUPS);
        is_done.recv().unwrap();
    });
    if earlier_runs > 0 {
        let (megabytes, time) = (saved / 1_000_000, first_result.get().unwrap());
        println!("{GROUPS} groups, restart {earlier_runs}: {megabytes} MB restored in {time:.2?}");
    }
}

fn bytes_in(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| bytes_in(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len(),
    }
}
