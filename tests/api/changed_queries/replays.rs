//! State that does not fit is rebuilt from the inputs, if those give the same rows again.

use std::fs;

use futures::executor::block_on_stream;
use futures::{FutureExt, StreamExt, stream};
use typed_table::prelude::*;
use typed_table::{Error, Resumable, durable_channel};

use super::{Feed, files, sorted};
use crate::checkpoints::{Scratch, beside};

/// The time in milliseconds, and the units.
const USAGE: [(i64, i32); 6] = [(0, 1), (500, 2), (1200, 4), (2100, 8), (2600, 16), (4000, 32)];

macro_rules! run {
    ($scratch:expr, $rows:expr, $sql:literal) => {{
        let feed = Feed::of($rows);
        let query = sql!(
            $sql,
            #[table(rowtime = at)] t(at, units): (i64, i32) = feed.rows(),
            SET "execution.state-recovery.on-change" = "replay",
        );
        feed.run(query, $scratch.checkpoints())
    }};
}

fn with_two_windows_given() -> Scratch {
    let scratch = Scratch::new();
    let given = run!(
        scratch,
        &USAGE[..4],
        "SELECT SUM(units) FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)"
    );
    assert_eq!(given.unwrap(), ["+I[3]", "+I[4]"]);
    scratch
}

fn least_of(scratch: &Scratch, rows: &[(i64, i32)]) -> Result<Vec<String>, Error> {
    run!(
        scratch,
        rows,
        "SELECT SUM(units), MIN(units) FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)"
    )
}

#[test]
fn rows_that_were_appended_are_not_written_again() {
    assert_eq!(least_of(&with_two_windows_given(), &USAGE).unwrap(), ["+I[24, 8]"]);
}

#[test]
fn other_windows_for_such_an_output_are_refused() {
    let scratch = with_two_windows_given();
    let outcome = run!(
        scratch,
        &USAGE,
        "SELECT SUM(units) FROM t GROUP BY TUMBLE(`at`, INTERVAL '0.5' SECOND)"
    );
    assert!(outcome.unwrap_err().reason().contains("other tables, watermarks or windows"));
}

#[test]
fn an_input_with_other_rows_is_refused_and_the_checkpoint_stays_whole() {
    let (scratch, mut other) = (with_two_windows_given(), USAGE);
    let before = files(&scratch);
    other[1].1 = 3;
    let refusal = least_of(&scratch, &other).unwrap_err();
    assert!(
        refusal.reason().contains("from `t`, since its column `units` has other values"),
        "{refusal}"
    );
    assert!(files(&scratch) == before);
    assert_eq!(least_of(&scratch, &USAGE).unwrap(), ["+I[24, 8]"]);
}

#[test]
fn a_stop_or_a_kill_in_a_replay_loses_nothing() {
    let scratch = with_two_windows_given();
    let before = files(&scratch);
    // This feed stops the job before it has given as much as before.
    assert_eq!(least_of(&scratch, &USAGE[..3]).unwrap(), [""; 0]);
    let (has_read, read) = futures::channel::oneshot::channel();
    let rows = Resumable::new(|_: Option<u64>| {
        let stall = stream::once(async { has_read.send(()) }).flat_map(|_| stream::pending());
        stream::iter((1..).zip(USAGE).take(2)).chain(stall)
    });
    let query = sql!(
        "SELECT MIN(units) FROM t GROUP BY TUMBLE(`at`, INTERVAL '1' SECOND)",
        #[table(rowtime = at)] t(at, units): (i64, i32) = rows,
    );
    let checkpoints = scratch.checkpoints().interval(std::time::Duration::ZERO).replay_on_change();
    beside(
        query.with_checkpoints(checkpoints).for_each(|_| panic!("a row is given")).boxed_local(),
        read,
    )
    .unwrap();
    assert!(files(&scratch) == before);
    assert_eq!(least_of(&scratch, &USAGE).unwrap(), ["+I[24, 8]"]);
}

#[test]
fn a_durable_channel_cannot_be_replayed() {
    let (scratch, (sender, rows)) = (Scratch::new(), durable_channel());
    let query =
        sql!("SELECT SUM(f0) FROM t", t: (i32,) = rows).with_checkpoints(scratch.checkpoints());
    beside(query.materialize().1, sender.send((1,))).unwrap();
    let query = sql!("SELECT MIN(f0) FROM t", t: (i32,) = durable_channel::<(i32,)>().1);
    let job = query.with_checkpoints(scratch.checkpoints().replay_on_change()).materialize().1;
    assert!(job.run_blocking().unwrap_err().reason().contains("cannot be read again"));
}

#[test]
fn files_are_read_again_unless_they_have_changed() {
    let scratch = Scratch::new();
    let directory = scratch.path("in");
    fs::create_dir(&directory).unwrap();
    let write = |name, text| fs::write(directory.join(name), text).unwrap();
    macro_rules! run {
        ($sql:literal, $changes:expr) => {{
            let query = sql!(
                $sql => (String, i32),
                directory: &std::path::Path = &directory,
            );
            let (handle, checkpoints) = (query.handle(), scratch.checkpoints().replay_on_change());
            let changes = block_on_stream(query.with_checkpoints(checkpoints).assume_stored().changelog());
            let counted = changes.zip(1..).inspect(|(_, count)| {
                if *count == $changes {
                    handle.stop()
                }
            });
            let shown = |Change { kind, row }| format!("{kind} {row:?}");
            counted.map(|(change, _)| change.map(shown)).collect::<Result<Vec<_>, _>>()
        }};
    }
    write("1.csv", "a,1\nb,2\n");
    write("2.csv", "a,4\n");
    run!(
        "CREATE TABLE t (k STRING NOT NULL, v INT NOT NULL) WITH ('connector' = 'filesystem', 'path' = :directory,
           'format' = 'csv', 'source.monitor-interval' = '10 ms');
         SELECT k, SUM(v) FROM t GROUP BY k",
        4
    )
    .unwrap();
    let least = || {
        run!(
            "CREATE TABLE t (k STRING NOT NULL, v INT NOT NULL) WITH ('connector' = 'filesystem', 'path' = :directory,
               'format' = 'csv', 'source.monitor-interval' = '10 ms');
             SELECT k, MIN(v) FROM t GROUP BY k",
            3
        )
    };
    write("1.csv", "a,7\nb,2\n\n");
    assert!(least().unwrap_err().reason().contains("1.csv has changed or is gone"));
    write("1.csv", "a,1\nb,2\n");
    write("3.csv", "c,9\n");
    assert_eq!(sorted(least().unwrap()), [r#"+I ("c", 9)"#, r#"+U ("a", 1)"#, r#"-U ("a", 5)"#]);
}

#[test]
fn a_job_that_has_finished_is_replayed_to_its_end() {
    let scratch = Scratch::new();
    let (rows, feed) = (vec![(1,), (5,)], || Feed::<()>::of(&[]));
    feed()
        .run(sql!("SELECT SUM(f0) FROM t", t: (i32,) = rows.clone()), scratch.checkpoints())
        .unwrap();
    let least = |rows: &[(i32,)]| {
        let query = sql!("SELECT MIN(f0) FROM t", t: (i32,) = rows.to_vec());
        feed().run(query, scratch.checkpoints().replay_on_change())
    };
    assert!(least(&rows[..1]).unwrap_err().reason().contains("fewer rows"));
    assert!(least(&[(1,), (5,), (0,)]).unwrap_err().reason().contains("more rows"));
    assert_eq!(least(&rows).unwrap(), ["-U[6]", "+U[1]"]);
}
