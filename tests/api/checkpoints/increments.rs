//! A checkpoint costs what has changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use futures::future;
use typed_table::prelude::*;
use typed_table::{Checkpoints, DurableSender, StateBackend, durable_channel};

use super::Scratch;
use super::channel::beside;
use crate::trials::backends;

/// Runs a job with a view until `drive` is done, and drops it as a crash would.
pub fn with_totals<T>(
    checkpoints: Checkpoints,
    backend: StateBackend,
    drive: impl AsyncFnOnce(&DurableSender<(i32,)>, &dyn Fn() -> Vec<(i32, i64)>) -> T,
) -> T {
    let (sender, keys) = durable_channel();
    let query = sql!("SELECT k, COUNT(*) FROM t GROUP BY k" => (i32, i64), t(k): (i32,) = keys);
    let (view, job) = query.with_checkpoints(checkpoints).with_state_backend(backend).materialize();
    beside(job, drive(&sender, &|| view.rows()))
}

fn sizes(scratch: &Scratch) -> BTreeMap<PathBuf, u64> {
    // A merge may remove a file meanwhile.
    scratch
        .saved()
        .into_iter()
        .filter_map(|path| Some((path.clone(), fs::metadata(path).ok()?.len())))
        .collect()
}

fn counting_steps(checkpoints: Checkpoints) -> (Checkpoints, Arc<Mutex<Vec<String>>>) {
    let steps = Arc::new(Mutex::new(Vec::new()));
    let log = steps.clone();
    let fault = move |step: &str| {
        log.lock().unwrap().push(step.to_owned());
        Ok(())
    };
    (checkpoints.with_faults(fault), steps)
}

#[test]
fn a_few_changes_write_a_few_bytes_and_sync_once_also_after_a_restart() {
    for backend in backends(256 << 10) {
        let scratch = Scratch::new();
        with_totals(scratch.checkpoints(), backend.clone(), async |keys, _| {
            keys.send_all((0..30_000).map(|key| (key,))).await.unwrap();
        });
        let (checkpoints, steps) = counting_steps(scratch.checkpoints());
        with_totals(checkpoints, backend, async |keys, rows| {
            keys.send((0,)).await.unwrap();
            let before = sizes(&scratch);
            steps.lock().unwrap().clear();
            for key in 1..=10 {
                keys.send((key * 2000,)).await.unwrap();
            }
            let new = sizes(&scratch).into_iter().filter(|(path, _)| !before.contains_key(path));
            let (held, written) =
                (before.values().sum::<u64>(), new.map(|(_, size)| size).sum::<u64>());
            assert!(held > 300_000 && written < 20_000, "{written} bytes beside {held}");
            assert_eq!(
                steps.lock().unwrap().iter().filter(|step| step.starts_with("sync")).count(),
                10
            );
            assert_eq!(rows().iter().map(|row| row.1).sum::<i64>(), 30_011);
        });
    }
}

#[test]
fn senders_at_the_same_time_share_a_sync() {
    let scratch = Scratch::new();
    let (checkpoints, steps) = counting_steps(scratch.checkpoints());
    with_totals(checkpoints, StateBackend::memory(), async |keys, _| {
        keys.send((0,)).await.unwrap();
        steps.lock().unwrap().clear();
        future::try_join_all((0..100).map(|key| keys.send((key,)))).await.unwrap();
        assert!(steps.lock().unwrap().iter().filter(|step| step.starts_with("sync")).count() <= 2);
    });
}

#[test]
fn old_pieces_are_merged_away() {
    const KEYS: i32 = 8000;
    for backend in backends(256 << 10) {
        let (scratch, mut first) = (Scratch::new(), None);
        for run in 1..=3 {
            with_totals(scratch.checkpoints(), backend.clone(), async |keys, rows| {
                for _ in 0..12 {
                    keys.send_all((0..KEYS).map(|key| (key,))).await.unwrap();
                    let size: u64 = sizes(&scratch).values().sum();
                    // Without merges it would grow to 36 times the first.
                    assert!(size < *first.get_or_insert(size) * 12, "{size} bytes after {first:?}");
                }
                assert_eq!(rows(), (0..KEYS).map(|key| (key, 12 * run)).collect::<Vec<_>>());
            });
        }
    }
}

#[test]
fn one_more_value_of_a_large_key_does_not_write_the_others() {
    for backend in backends(256 << 10) {
        let (scratch, (sender, ids)) = (Scratch::new(), durable_channel());
        let query = sql!("SELECT COUNT(DISTINCT id) FROM t" => (i64,), t(id): (i64,) = ids);
        let (view, job) =
            query.with_checkpoints(scratch.checkpoints()).with_state_backend(backend).materialize();
        beside(job, async {
            sender.send_all((0..60_000).map(|id| (id << 20,))).await.unwrap();
            // These tell the memory backend that the key has become quiet.
            for id in 1..=4 {
                sender.send((id,)).await.unwrap();
            }
            let before = sizes(&scratch);
            sender.send((5,)).await.unwrap();
            let is_new_blob = |(path, _): &(PathBuf, u64)| {
                !before.contains_key(path) && path.to_str().unwrap().contains("blob-")
            };
            assert_eq!(sizes(&scratch).into_iter().filter(is_new_blob).collect::<Vec<_>>(), []);
        });
        assert_eq!(view.rows(), [(60_005,)]);
    }
}

#[test]
fn state_that_has_been_dropped_is_saved_again() {
    /// It cannot restore a total of 1.
    #[derive(Default, Clone)]
    struct Total(i32);

    #[typed_table::aggregate]
    impl typed_table::Aggregate<i32> for Total {
        type Output = i32;

        fn add(&mut self, value: i32) {
            self.0 += value;
        }

        fn result(&self) -> i32 {
            self.0
        }

        fn save(&self) -> Option<Vec<u8>> {
            Some(self.0.to_le_bytes().into())
        }

        fn restore(bytes: &[u8]) -> Option<Self> {
            Some(Self(i32::from_le_bytes(bytes.try_into().ok()?))).filter(|total| total.0 != 1)
        }
    }
    let (scratch, _warnings) = (Scratch::new(), crate::support::quietly());
    let one_row = |checkpoints| {
        let query = sql!("SELECT total(amount) FROM t GROUP BY name", t: crate::support::Sale = super::four_sales(), fn Total);
        super::run_with(checkpoints, query, 1).map(|mut changes| changes.pop().unwrap())
    };
    assert_eq!(one_row(scratch.checkpoints()).unwrap(), "+I[1]");
    let refusal = one_row(scratch.checkpoints()).unwrap_err();
    assert_eq!(
        one_row(scratch.checkpoints().drop_state(super::refused_ids(&refusal))).unwrap(),
        "+I[2]"
    );
    assert_eq!(one_row(scratch.checkpoints()).unwrap(), "+U[5]");
}

/// So many are indexed on another thread. Their texts are short, long, or long only together.
#[test]
fn each_of_many_restored_groups_is_found_again() {
    const GROUPS: usize = 70_000;
    let key = |number: usize| {
        let second = (!number.is_multiple_of(3)).then(|| "é".repeat(number % 23));
        (format!("{number:0width$}", width = number % 41), second)
    };
    let scratch = Scratch::new();
    for run in 1..=2 {
        let (sender, keys) = durable_channel();
        let query = sql!(
            "SELECT a, b, COUNT(*) FROM t GROUP BY a, b" => (String, Option<String>, i64),
            t(a, b): (String, Option<String>) = keys,
        );
        let (view, job) = query.with_checkpoints(scratch.checkpoints()).materialize();
        let mut rows = beside(job, async {
            sender.send_all((0..GROUPS).map(key)).await.unwrap();
            view.rows()
        });
        let mut expected: Vec<_> = (0..GROUPS).map(key).map(|(a, b)| (a, b, run)).collect();
        rows.sort();
        expected.sort();
        assert!(rows == expected, "run {run}");
    }
}
