//! A job that is set to go on without the rows on which an expression fails.

use std::sync::atomic::{AtomicBool, Ordering};

use ChangeKind::*;
use typed_table::prelude::*;
use typed_table::{FailedRows, LossKind, Summary};

use crate::changes::Folded;
use crate::support::{file, quietly, run};
use crate::trials::{Pushed, for_trials};

const BILLIONS: i32 = 2_000_000_000;

fn shown(failed: &mut FailedRows) -> Vec<String> {
    failed.try_iter().map(|row| row.change().to_string()).collect()
}

fn count(summary: &Summary) -> u64 {
    let failed = summary.losses().iter().filter(|loss| loss.kind() == LossKind::Failed);
    failed.map(|loss| loss.rows()).sum()
}

#[test]
fn a_script_goes_on_up_to_its_limit() {
    let _warnings = quietly();
    for workers in 1..=if cfg!(feature = "parallel") { 2 } else { 1 } {
        let outcome = |content: &str| {
            let (csv, mut results) = (file("rows.csv", content), Vec::new());
            let mut program = sql!(
                "SET 'table.exec.on-error' = 'set-aside';
                 SET 'table.exec.on-error.limit' = '4';
                 CREATE TABLE t (
                     second STRING, n INT, at AS TO_TIMESTAMP_LTZ(CAST(second AS INT), 0), WATERMARK FOR at AS at
                 ) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
                 INSERT INTO results
                 SELECT SUM(n * 2) FROM TUMBLE(TABLE t, DESCRIPTOR(at), INTERVAL '10' SECOND)
                 WHERE 10 / n >= 0 GROUP BY window_start, window_end",
                path: &std::path::Path = &csv.path,
                results: (Option<i32>,) = &mut results,
            );
            #[cfg(feature = "parallel")]
            {
                program = program.with_parallelism(workers);
            }
            let mut failed = program.failed_rows();
            let outcome = program.run_blocking();
            let mut reasons: Vec<_> =
                failed.try_iter().map(|row| row.error().reason()[..16].to_owned()).collect();
            reasons.sort();
            outcome.map(|summary| (results, reasons, count(&summary)))
        };
        let rows = "1,1\nsoon,1\n2,0\n3,2000000000\n4,2\n11,1000000000\n12,1000000000\n21,5\n";
        let (results, reasons, counted) = outcome(rows).unwrap();
        assert_eq!((results, counted), (vec![(Some(6),), (Some(10),)], 4), "on {workers}");
        assert_eq!(
            reasons,
            ["\"soon\" is no val", "SUM overflows IN", "division by zero", "the result overf"]
        );
        let error = outcome(&format!("{rows}22,0\n")).unwrap_err();
        assert!(error.reason().starts_with("more rows have failed than the 4"), "{error}");
    }
}

#[test]
fn half_an_update_becomes_a_deletion_or_an_insertion() {
    let _warnings = quietly();
    let mut query = sql!(
        "SELECT 12 / (COUNT(*) - 3) FROM t",
        t(n): (i32,) = [(0,); 5],
        SET "table.exec.on-error" = "set-aside",
    );
    let mut failed = query.failed_rows();
    assert_eq!(
        run(query).0,
        ["+I[-6]", "-U[-6]", "+U[-12]", "-D[-12]", "+I[12]", "-U[12]", "+U[6]"]
    );
    assert_eq!(shown(&mut failed), ["+U[3]", "-U[3]"]);
}

#[test]
fn the_result_is_that_of_the_rows_and_groups_that_do_not_fail() {
    type Entry = (i32, i8, i8);
    for_trials(|random| {
        let query = || {
            sql!(
                "SELECT k, SUM(a / b) FROM t GROUP BY k" => (i32, i8),
                t(k, a, b): Change<(i32, i8, i8)> = Vec::<Change<Entry>>::new(),
                SET "table.exec.on-error" = "set-aside",
            )
        };
        let (mut graph, mut input, mut output) =
            (Pushed::new(query), Folded::default(), Folded::default());
        for _ in 0..40 {
            let new_row =
                |random: &mut fastrand::Rng| (random.i32(0..2), random.i8(..), random.i8(-1..2));
            for change in input.change(random, new_row) {
                output.apply(graph.push::<0, _>(&change));
            }
            output.assert_is((0..2).filter_map(|key| {
                let group = input.rows().iter().filter(|row| row.0 == key);
                let quotients = group.filter_map(|(_, a, b)| a.checked_div(*b)).map(i32::from);
                Some((key, quotients.reduce(|sum, next| sum + next)?.try_into().ok()?))
            }));
        }
    });
}

sql! {
    struct Strict(t(n): (i32,)) = "SELECT MAX(n) AS most, SUM(DISTINCT n) AS total FROM t";
}

sql! {
    struct Lenient(t(n): (i32,), SET "table.exec.on-error" = "set-aside") =
        "SELECT MAX(n) AS most, SUM(DISTINCT n) AS total FROM t";
}

#[test]
fn a_job_that_a_row_has_stopped_resumes_without_it() {
    let _warnings = quietly();
    let mut stopped = Strict::by_hand().unwrap();
    stopped.push(Strict::T, &(BILLIONS,)).unwrap();
    let saved = stopped.snapshot().unwrap();
    stopped.push(Strict::T, &(BILLIONS + 1,)).unwrap_err();

    let mut resumed = Lenient::by_hand().unwrap().restore(&saved).unwrap();
    let mut failed = resumed.failed_rows();
    for n in [BILLIONS + 1, BILLIONS, 7] {
        resumed.push(Lenient::T, &(n,)).unwrap();
    }
    let last = resumed.changes().unwrap().last().unwrap();
    assert_eq!(
        (last.kind, last.row.most, last.row.total),
        (UpdateAfter, Some(BILLIONS), Some(BILLIONS + 7))
    );
    assert_eq!(
        failed.try_iter().map(|row| row.row()["n"].to_string()).collect::<Vec<_>>(),
        ["2000000001"]
    );

    let again = Lenient::by_hand().unwrap().restore(&resumed.snapshot().unwrap()).unwrap();
    assert_eq!(count(&again.summary()), 1);
}

#[typed_table::function]
fn digits(text: &str) -> Result<impl Iterator<Item = i32>, std::num::ParseIntError> {
    text.parse::<i32>().map(|number| [number / 10, number % 10].into_iter())
}

#[test]
fn table_functions_join_conditions_and_over_in_batch_mode() {
    let _warnings = quietly();
    let mut query = sql!(
        "SELECT digit, SUM(n) OVER (ORDER BY digit), ROW_NUMBER() OVER (ORDER BY digit)
         FROM (SELECT digit FROM texts, LATERAL TABLE(digits(text)) AS d (digit))
         JOIN weights ON digit = id AND n / (digit - 1) <> 0",
        texts(text): (&str,) = [("12",), ("x",), ("34",)],
        weights(id, n): (i32, i32) = [(1, 1), (2, BILLIONS), (3, BILLIONS), (4, -BILLIONS)],
        fn digits,
        batch,
        SET "table.exec.on-error" = "set-aside",
    );
    let mut failed = query.failed_rows();
    let (rows, summary) = run(query);
    assert_eq!(rows, ["+I[2, 2000000000, 1]", "+I[4, 2000000000, 3]"]);
    let mut failed = shown(&mut failed);
    failed.sort();
    assert_eq!(failed, ["+I[1, 1]", "+I[3, null, 2]", "+I[x]"]);
    assert_eq!(count(&summary.unwrap()), 3);
}

#[test]
fn a_group_that_fails_leaves_a_top_n() {
    let _warnings = quietly();
    let query = sql!(
        "SELECT k, n, 6 / (3 - n) AS share FROM (SELECT k, COUNT(*) AS n FROM t GROUP BY k) ORDER BY n DESC LIMIT 1"
            => (i32, i64, i64),
        t(k): (i32,) = [1, 2, 2, 2].map(|k| (k,)),
        SET "table.exec.on-error" = "set-aside",
    );
    let (view, job) = query.materialize();
    job.run_blocking().unwrap();
    assert_eq!(view.rows(), [(1, 1, 3)]);
}

#[typed_table::function(volatile)]
fn flaky(n: i32) -> Result<i32, &'static str> {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    if HAS_FAILED.swap(true, Ordering::Relaxed) { Ok(n) } else { Err("not now") }
}

#[test]
fn a_row_that_a_volatile_function_has_failed_on_is_not_retracted() {
    let _warnings = quietly();
    let changes = [(Insert, 1), (UpdateBefore, 1), (UpdateAfter, 2)];
    let query = sql!(
        "SELECT flaky(n) FROM t",
        t(n): Change<(i32,)> = changes.map(|(kind, n)| Change::new(kind, (n,))),
        fn flaky,
        SET "table.exec.on-error" = "set-aside",
    );
    assert_eq!(run(query).0, ["+I[2]"]);
}

#[test]
fn the_error_of_a_consumer_is_not_set_aside() {
    let query = sql!("SELECT 10 / n FROM t", t(n): (i32,) = [(1,)], SET "table.exec.on-error" = "set-aside");
    let error = query.try_for_each(|_| Err("the disk is full")).run_blocking().unwrap_err();
    assert_eq!(error.kind(), typed_table::ErrorKind::Output);
}
