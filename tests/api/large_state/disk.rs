//! What is particular to the disk backend.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures::executor::block_on;
use typed_table::prelude::*;
use typed_table::{ErrorKind, StateBackend};

use crate::checkpoints::{Scratch, numbered};
use crate::support::{printed, run};

const KEYS: i64 = 20_000;

/// Each key comes twice, with all others in between.
fn counts() -> Query<impl PlanOf<(i64, i64)>> {
    sql!(
        "SELECT id, COUNT(*) FROM t GROUP BY id" => (i64, i64),
        t(id): (i64,) = numbered((0..2 * KEYS).map(|row| (row % KEYS,)).collect()),
    )
}

fn small(directory: &Path) -> StateBackend {
    StateBackend::disk().memory_limit(256 << 10).directory(directory)
}

fn entries(directory: &Path) -> usize {
    fs::read_dir(directory).unwrap().count()
}

#[test]
fn state_stays_within_the_limit_and_its_files_go_with_the_job() {
    let scratch = Scratch::new();
    let query = counts().with_state_backend(small(&scratch.path("state")));
    let (handle, mut second_counts) = (query.handle(), 0);
    query.for_each(|change| second_counts += i64::from(change.row.1 == 2)).run_blocking().unwrap();

    let stats = handle.stats();
    let groups = stats
        .operators
        .iter()
        .find(|operator| operator.name.starts_with("GroupAggregate"))
        .unwrap();
    assert_eq!((second_counts, groups.state_entries), (KEYS, KEYS as u64));
    assert!(groups.state_bytes < 256 << 10 && stats.state_disk_bytes > 100_000, "{stats:?}");
    assert_eq!(entries(&scratch.path("state")), 0);
}

#[test]
fn a_script_chooses_the_disk() {
    let query = sql!(
        "SET 'state.backend.type' = 'disk'; SET 'state.memory-limit' = '64 kb'; SELECT DISTINCT id FROM t",
        t(id): (i64,) = (0..2 * KEYS).map(|row| (row % KEYS,)),
    );
    let handle = query.handle();
    assert_eq!(printed(query).len(), KEYS as usize);
    assert!(handle.stats().state_disk_bytes > 0);
}

#[test]
fn keys_are_the_same_on_disk_as_in_memory() {
    let long = "x".repeat(70_000);
    let texts = [String::new(), "\0".to_owned(), "é".repeat(32), long.clone() + "a", long + "b"];
    let floats = [None, Some(0.0), Some(-0.0), Some(f64::NAN), Some(-f64::NAN), Some(1.0)];
    let random = &mut fastrand::Rng::with_seed(1);
    let rows: Vec<_> = (0..150)
        .map(|_| {
            (random.choice(&texts).unwrap().clone(), random.choice(floats).unwrap(), random.bool())
        })
        .collect();
    let changes = |backend| {
        let query = sql!(
            "SELECT COUNT(*) FROM t GROUP BY s, x
             UNION ALL SELECT COUNT(*) FROM t GROUP BY ARRAY[x], CASE WHEN b THEN MAP[1, x, 2, 0e0] ELSE MAP[2, 0e0, 1, x] END",
            t(s, x, b): (String, Option<f64>, bool) = &rows,
        );
        printed(query.with_state_backend(backend))
    };
    assert_eq!(changes(StateBackend::disk().memory_limit(100)), changes(StateBackend::memory()));
}

#[test]
fn state_on_disk_expires() {
    sql! {
        struct Counts(t(id): (i64,), SET "table.exec.state.ttl" = "10 s") = "SELECT COUNT(*) AS n FROM t GROUP BY id";
    }
    let (scratch, clock) = (Scratch::new(), typed_table::ManualClock::default());
    let mut query =
        Counts::by_hand().unwrap().with_clock(&clock).with_state_backend(small(&scratch.path("")));
    for (ids, seconds, held) in [(0..KEYS, 6, KEYS), (0..100, 6, 100), (0..0, 6, 0)] {
        ids.for_each(|id| query.push(Counts::T, &(id,)).unwrap());
        clock.advance(std::time::Duration::from_secs(seconds));
        query.changes().unwrap().for_each(drop);
        assert_eq!(query.summary().state_entries(), held as u64);
    }
}

#[test]
fn an_executors_thread_leaves_the_disk_to_others() {
    let (scratch, threads) = (Scratch::new(), Arc::new(Mutex::new(HashSet::new())));
    let seen = threads.clone();
    let checkpoints = scratch.checkpoints().with_faults(move |step| {
        seen.lock().unwrap().insert((std::thread::current().id(), step.to_owned()));
        Ok(())
    });
    let query =
        counts().with_checkpoints(checkpoints).with_state_backend(small(&scratch.path("state")));
    block_on(query.for_each(|_| {})).unwrap();

    let threads = threads.lock().unwrap();
    assert!(threads.iter().any(|(_, step)| step == "open the state on disk"));
    let own = threads.iter().filter(|(thread, _)| *thread == std::thread::current().id());
    // The job tries its directory before it starts.
    assert!(
        own.clone().all(|(_, step)| step == "keep state in this directory"),
        "{:?}",
        own.collect::<Vec<_>>()
    );
}

#[test]
fn a_directory_that_cannot_be_used_is_refused_at_the_start() {
    let scratch = Scratch::new();
    fs::write(scratch.path("file"), "").unwrap();
    let (changes, outcome) = run(counts().with_state_backend(small(&scratch.path("file/state"))));
    let error = outcome.unwrap_err();
    assert_eq!((changes.len(), error.kind()), (0, ErrorKind::Io));
    assert!(error.to_string().contains("file/state"), "{error}");
}

#[test]
fn a_damaged_file_of_a_running_job_is_an_error_that_names_its_directory() {
    fn damage(path: &Path) {
        match fs::read_dir(path) {
            Ok(entries) => entries.for_each(|entry| damage(&entry.unwrap().path())),
            // A compaction may have removed it meanwhile.
            Err(_) => _ = fs::read(path).and_then(|bytes| fs::write(path, vec![0x55; bytes.len()])),
        }
    }
    let scratch = Scratch::new();
    let query = counts().with_state_backend(small(&scratch.path("state")));
    let job = query.for_each(|change| {
        if change.row == (KEYS - 1, 1) {
            damage(&scratch.path("state"));
        }
    });
    let error = job.run_blocking().unwrap_err();
    assert!(
        error.kind() == ErrorKind::Io && error.file().unwrap().starts_with(scratch.path("state")),
        "{error}"
    );
}

#[test]
fn a_value_that_cannot_be_split_has_a_limit() {
    let query = sql!(
        "SELECT LISTAGG(s) FROM t GROUP BY k",
        t(k, s): (i32, String) = (0..40).map(|_| (0, "x".repeat(1 << 20))),
        batch,
    );
    let error = query
        .with_state_backend(StateBackend::disk().memory_limit(1 << 20))
        .collect_blocking()
        .err()
        .unwrap();
    assert!(
        error.kind() == ErrorKind::MemoryLimit && error.reason().starts_with("one key of "),
        "{error}"
    );
}

#[test]
fn an_aggregate_that_cannot_be_saved_is_refused() {
    #[derive(Default, Clone)]
    struct Last(i32);

    #[typed_table::aggregate]
    impl typed_table::Aggregate<i32> for Last {
        type Output = i32;

        fn add(&mut self, value: i32) {
            self.0 = value;
        }

        fn result(&self) -> i32 {
            self.0
        }
    }
    let query = sql!("SELECT newest(n) FROM t", t(n): (i32,) = [(1,)], fn Last as newest);
    let error = run(query.with_state_backend(StateBackend::disk())).1.unwrap_err();
    assert!(error.reason().contains("cannot be kept on disk; add `fn save`"), "{error}");
}
