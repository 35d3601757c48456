//! The limit of the memory backend.

use std::time::Duration;

use typed_table::prelude::*;
use typed_table::{ErrorKind, StateBackend};

use crate::checkpoints::{Scratch, numbered};
use crate::trials::backends;

const KEYS: i64 = 30_000;

#[test]
fn the_error_names_the_largest_operators_and_the_job_goes_on_from_its_checkpoint() {
    for cure in backends(1 << 20) {
        let scratch = Scratch::new();
        let run = |backend: StateBackend, stop_at: i64| {
            let query = sql!(
                "SELECT COUNT(*), SUM(n) FROM (SELECT id, COUNT(*) AS n FROM t GROUP BY id) GROUP BY n" => (i64, i64),
                t(id): (i64,) = numbered((0..KEYS).map(|id| (id,)).collect()),
            );
            let (handle, mut counts) = (query.handle(), Vec::new());
            let checkpoints = scratch.checkpoints().interval(Duration::MAX);
            let job = query.with_checkpoints(checkpoints).with_state_backend(backend).for_each(
                |change| {
                    if *counts.push_mut(change.row.0) == stop_at {
                        handle.stop();
                    }
                },
            );
            job.run_blocking().map(|_| (counts[0], counts[counts.len() - 1]))
        };
        let limited = || StateBackend::memory().memory_limit(512 << 10);
        let (_, saved) = run(limited(), 100).unwrap();
        for _ in 0..2 {
            let error = run(limited(), 0).unwrap_err();
            let lines: Vec<_> = error.reason().lines().collect();
            assert_eq!(error.kind(), ErrorKind::MemoryLimit);
            assert_eq!(lines[0], "the job's state has outgrown its memory limit of 512.0 KB:");
            assert!(lines[1].contains(" KB in GroupAggregate(by [id]"), "{error}");
            assert!(
                ["'state.memory-limit'", "'disk'", "'table.exec.state.ttl'"]
                    .iter()
                    .all(|cure| error.reason().contains(cure))
            );
        }
        assert_eq!(run(cure, 0).unwrap(), (saved, KEYS));
    }
}

#[test]
fn state_that_is_given_back_does_not_count() {
    let query = sql!(
        "SET 'state.memory-limit' = '256 kb';
         SELECT id, COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(`at`), INTERVAL '0.1' SECOND) GROUP BY id, window_start, window_end",
        #[table(rowtime = at)]
        t(at, id): (i64, i64) = (0..KEYS).map(|id| (id, id)),
    );
    assert_eq!(query.collect_blocking().unwrap().len(), KEYS as usize);
}

#[test]
fn each_kind_of_state_counts() {
    macro_rules! fails {
        ($($sql:literal $(in $mode:ident)?),+) => {$(
            let query = sql!(
                $sql,
                #[table(rowtime = at, delay = "1h")]
                t(at, id): (i64, i64) = (0..KEYS).map(|id| (id, id)),
                SET "state.memory-limit" = "256 kb",
                $($mode)?
            );
            let error = query.for_each(|_| {}).run_blocking().expect_err($sql);
            assert_eq!(error.kind(), ErrorKind::MemoryLimit, "{error}");
        )+};
    }
    fails!(
        "SELECT COUNT(DISTINCT id) FROM t",
        "SELECT a.id FROM t a JOIN t b ON a.id = b.id",
        "SELECT id FROM t ORDER BY `at`",
        "SELECT id, `at` FROM t ORDER BY id" in batch,
        "SELECT COUNT(*) FROM t GROUP BY id, TUMBLE(`at`, INTERVAL '1' SECOND)",
        "SELECT COUNT(*) FROM t GROUP BY id, SESSION(`at`, INTERVAL '1' SECOND)"
    );
}

#[test]
fn a_large_key_whose_size_stays_the_same_stays_within_the_limit() {
    let (scratch, (sender, changes)) = (Scratch::new(), typed_table::durable_channel());
    let query = sql!(
        "SET 'table.exec.state.ttl' = '1 d'; SELECT MAX(n) FROM t" => (Option<i64>,),
        t(n): Change<(i64,)> = changes,
    );
    let limited = StateBackend::memory().memory_limit(1 << 20);
    let (view, job) =
        query.with_checkpoints(scratch.checkpoints()).with_state_backend(limited).materialize();
    let change = |kind, n| Change::new(kind, (n,));
    crate::checkpoints::beside(job, async {
        sender.send_all((0..6000).map(|n| change(ChangeKind::Insert, n))).await.unwrap();
        for round in 0..300 {
            // The first rounds are small, which has the value paged.
            let moved = |n: i64| {
                [change(ChangeKind::Delete, n % 6000), change(ChangeKind::Insert, n % 6000)]
            };
            sender
                .send_all((round * 200..).take(if round < 5 { 1 } else { 200 }).flat_map(moved))
                .await
                .unwrap();
        }
    });
    assert_eq!(view.rows(), [(Some(5999),)]);
}
