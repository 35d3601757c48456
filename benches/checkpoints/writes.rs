//! The bytes that a few changes write while much state is held.

use std::time::Duration;

use typed_table::Checkpoints;

use crate::totals;

const GROUPS: usize = 1_000_000;
const CHANGES: usize = 10;

pub fn measure() {
    let (names, directory) = (totals::names(GROUPS), totals::directory());
    let checkpoints = Checkpoints::new(directory.path()).interval(Duration::from_millis(100));
    let before = totals::run(&names, checkpoints, drop, |job| {
        job.save(0..GROUPS);
        // A merge that the filling has set off is no cost of the changes.
        std::thread::sleep(Duration::from_secs(2));
        let before = bytes_written();
        for group in (0..GROUPS).step_by(GROUPS / CHANGES) {
            job.save(std::iter::once(group));
        }
        before
    });
    let bytes = bytes_written() - before;
    println!(
        "{GROUPS} groups: {CHANGES} rows, each in a checkpoint, and a stop write {bytes} bytes"
    );
}

/// What all threads of this process have handed to the kernel.
fn bytes_written() -> u64 {
    let counters = std::fs::read_to_string("/proc/self/io").expect("this is Linux");
    counters.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap()
}
