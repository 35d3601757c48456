//! How long a job with much state stands still, by its own account and as its consumer sees it.

use std::time::{Duration, Instant};

use typed_table::{CheckpointStats, Checkpoints};

use crate::totals::{self, Driver};

const GROUPS: usize = 10_000_000;
const BUSY_FOR: Duration = Duration::from_secs(30);

pub fn measure() {
    let names = totals::names(GROUPS);
    while_changing(&names, 1_000);
    while_changing(&names, GROUPS);
}

/// Once all groups are saved, rows hit `changing` of them at random and at full speed.
fn while_changing(names: &[String], changing: usize) {
    let directory = totals::directory();
    let checkpoints = Checkpoints::new(directory.path()).interval(Duration::from_secs(1));
    let (mut rows, mut last, mut gap) = (0, None, Duration::ZERO);
    let on_count = |count| {
        // A count of one is from the filling.
        if count > 1 {
            let now = Instant::now();
            gap = gap.max(now - last.replace(now).unwrap_or(now));
            rows += 1;
        }
    };
    let taken = totals::run(names, checkpoints, on_count, |job| {
        job.save(0..GROUPS);
        let mut random = fastrand::Rng::with_seed(1);
        job.send(std::iter::repeat_with(move || random.usize(..changing) * (GROUPS / changing)));
        watch(job)
    });
    let pause = taken.iter().map(|taken| taken.pause).max().expect("a checkpoint has completed");
    println!(
        "{GROUPS} groups, of which {changing} change: {rows} rows and {} checkpoints in {BUSY_FOR:?}, \
         the longest pause {pause:.1?}, the longest gap between two rows {gap:.1?}",
        taken.len()
    );
}

/// The checkpoints that are taken and completed in the next `BUSY_FOR`.
fn watch(job: &Driver) -> Vec<CheckpointStats> {
    let (start, mut taken) = (Instant::now(), Vec::new());
    while start.elapsed() < BUSY_FOR {
        std::thread::sleep(Duration::from_millis(20));
        taken.extend(job.handle.stats().checkpoint.filter(|last| last.age() < start.elapsed()));
    }
    taken.dedup();
    taken
}
