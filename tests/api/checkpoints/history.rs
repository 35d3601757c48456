//! Keeping earlier checkpoints, looking into them, and going back.

use std::fs;
use std::path::Path;

use futures::executor::block_on;
use futures::future;
use typed_table::connector::{FileSystem, Json};
use typed_table::prelude::*;
use typed_table::{Checkpoints, ErrorKind, StateBackend, durable_channel};

use super::channel::beside;
use super::increments::with_totals;
use super::{Scratch, TO_THE_END, committed, four_sales, run_with};
use crate::support::{Sale, quietly};
use crate::trials::backends;

fn running_total() -> Query<impl PlanOf<(i32,)>> {
    sql!("SELECT SUM(amount) OVER (ORDER BY PROCTIME() ROWS UNBOUNDED PRECEDING) FROM t" => (i32,), t: Sale = four_sales())
}

fn names(checkpoints: &Checkpoints) -> Vec<String> {
    checkpoints.list().unwrap().into_iter().map(|entry| entry.name).collect()
}

#[test]
fn the_last_few_are_kept_and_a_job_goes_back_to_one_once() {
    let scratch = Scratch::new();
    let kept = scratch.checkpoints().retain(2);
    let one_row = |checkpoints: &Checkpoints| {
        run_with(checkpoints.clone(), running_total(), 1).unwrap().concat()
    };
    assert_eq!([(); 3].map(|()| one_row(&kept)), ["+I[1]", "+I[3]", "+I[6]"]);
    assert_eq!(names(&kept), ["job-1/checkpoint-2", "job-1/checkpoint-3"]);

    let back = kept.clone().resume_from("job-1/checkpoint-2");
    assert_eq!([(); 2].map(|()| one_row(&back)), ["+I[6]", "+I[10]"]);

    let error =
        run_with(kept.resume_from("job-1/checkpoint-1"), running_total(), TO_THE_END).unwrap_err();
    assert!(error.reason().starts_with("there is no checkpoint `job-1/checkpoint-1`"), "{error}");
    assert!(error.reason().ends_with("has `job-1/checkpoint-4`, `job-1/checkpoint-5`"), "{error}");
}

#[test]
fn a_named_checkpoint_outlives_the_merges_of_later_ones() {
    const KEYS: i32 = 8000;
    for backend in backends(256 << 10) {
        let (scratch, (sender, keys)) = (Scratch::new(), durable_channel());
        let query = sql!("SELECT k, COUNT(*) FROM t GROUP BY k" => (i32, i64), t(k): (i32,) = keys);
        let handle = query.handle();
        let (_view, job) = query
            .with_checkpoints(scratch.checkpoints())
            .with_state_backend(backend.clone())
            .materialize();
        beside(job, async {
            for round in 1..=12 {
                sender.send_all((0..KEYS).map(|key| (key,))).await.unwrap();
                if round == 2 {
                    handle.checkpoint("before-v2").await.unwrap();
                }
            }
            for bad in ["before-v2", "../up", "checkpoint-1", ""] {
                assert_eq!(
                    handle.checkpoint(bad).await.unwrap_err().kind(),
                    ErrorKind::InvalidOption
                );
            }
        });
        assert_eq!(names(&scratch.checkpoints())[0], "before-v2");
        for count in [3, 4] {
            with_totals(
                scratch.checkpoints().resume_from("before-v2"),
                backend.clone(),
                async |keys, rows| {
                    keys.send_all((0..KEYS).map(|key| (key,))).await.unwrap();
                    assert_eq!(rows(), (0..KEYS).map(|key| (key, count)).collect::<Vec<_>>());
                },
            );
        }
    }
}

#[test]
fn a_job_that_takes_no_checkpoints_or_has_ended_cannot_name_one() {
    let (_input, rows) = futures::channel::mpsc::unbounded::<(i32,)>();
    let query = sql!("SELECT * FROM t", t: (i32,) = rows);
    let (handle, mut job) = (query.handle(), query.for_each(|_| {}));
    assert_eq!(
        beside(&mut job, handle.checkpoint("a")).unwrap_err().kind(),
        ErrorKind::InvalidOption
    );
    handle.stop();
    let (stopped, named) = block_on(future::join(job, handle.checkpoint("a")));
    assert!(stopped.is_ok() && named.is_err());
    assert_eq!(block_on(handle.checkpoint("a")).unwrap_err().kind(), ErrorKind::Stopped);
}

#[test]
fn a_sink_keeps_its_rows_and_gets_those_since_the_checkpoint_again() {
    let (scratch, _warnings) = (Scratch::new(), quietly());
    let run = |checkpoints: Checkpoints| {
        let handle = std::sync::OnceLock::<typed_table::Handle>::new();
        let job = sql!(
            "EXECUTE STATEMENT SET BEGIN
               INSERT INTO o SELECT amount FROM t;
               INSERT INTO seen SELECT * FROM t WHERE amount = 2;
             END",
            t: Sale = four_sales(),
            o(n): (i32,) = FileSystem::new(scratch.path("out")).format(Json::new()),
            seen: Sale = |_| handle.wait().stop(),
        );
        handle.set(job.handle()).unwrap();
        job.with_checkpoints(checkpoints.retain(5)).run_blocking().unwrap();
        committed(&scratch.path("out"))
            .concat()
            .replace(|letter: char| !letter.is_ascii_digit(), "")
    };
    assert_eq!([run(scratch.checkpoints()), run(scratch.checkpoints())], ["12", "1234"]);
    assert_eq!(run(scratch.checkpoints().resume_from("checkpoint-1")), "123344");
}

#[test]
fn a_checkpoint_shows_its_operators_watermarks_and_positions() {
    let scratch = Scratch::new();
    fs::write(scratch.path("clicks.csv"), "1000,a\n1500,b\n2500,a\n2600,b\n2700,c\n").unwrap();
    let query = sql!(
        "CREATE TABLE t (millis BIGINT, page STRING, at AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR at AS at - INTERVAL '0.1' SECOND)
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         SELECT page, COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(at), INTERVAL '1' SECOND) GROUP BY page, window_start, window_end",
        path: &Path = &scratch.path("clicks.csv"),
    );
    assert_eq!(
        scratch.run(query.with_state_backend(StateBackend::memory()), 1).unwrap(),
        ["+I[a, 1]", "+I[b, 1]"]
    );

    let listed = scratch.checkpoints().list().unwrap().pop().unwrap();
    let saved = listed.inspect().unwrap();
    assert_eq!(
        (saved.has_finished, saved.bytes),
        (false, fs::metadata(&listed.path).unwrap().len())
    );
    let window = saved
        .operators
        .iter()
        .find(|operator| operator.description.starts_with("WindowAggregate"))
        .unwrap();
    assert!(
        (window.records, window.watermark) == (1, Some(2400)) && window.bytes > 0,
        "{window:?}"
    );
    let [source] = &saved.sources[..] else { panic!("{saved:?}") };
    let [(file, position)] = &source.positions[..] else { panic!("{source:?}") };
    assert!(
        file.ends_with("clicks.csv") && position.contains("21") && !source.has_ended,
        "{source:?}"
    );
}

fn add_to_each(checkpoints: Checkpoints, rounds: usize) -> i64 {
    with_totals(checkpoints, StateBackend::memory(), async |keys, rows| {
        for _ in 0..rounds {
            keys.send_all((0..8000).map(|key| (key,))).await.unwrap();
        }
        keys.send((-1,)).await.unwrap();
        rows().pop().unwrap().1
    })
}

#[test]
fn a_job_that_keeps_fewer_checkpoints_can_go_back_to_an_old_one() {
    let scratch = Scratch::new();
    assert_eq!(add_to_each(scratch.checkpoints().retain(10), 6), 6);
    assert_eq!(add_to_each(scratch.checkpoints().resume_from("checkpoint-1"), 0), 1);
    assert_eq!(add_to_each(scratch.checkpoints(), 1), 2);
}

#[test]
fn damage_to_the_newest_does_not_send_a_job_back_a_second_time() {
    let scratch = Scratch::new();
    let (kept, one_row) =
        (scratch.checkpoints().retain(9), |checkpoints| run_with(checkpoints, running_total(), 1));
    let back = kept.clone().resume_from("checkpoint-1");
    assert_eq!(
        [kept, back.clone(), back.clone()].map(|own| one_row(own).unwrap().concat()),
        ["+I[1]", "+I[3]", "+I[6]"]
    );

    let newest = back.list().unwrap().pop().unwrap().path;
    fs::write(&newest, "").unwrap();
    let error = one_row(back).unwrap_err();
    assert!(
        error.file() == Some(&*newest) && error.reason().ends_with("to go back to `checkpoint-1`"),
        "{error}"
    );
}

/// What each of two statements gives until the run stops, which it does after `rows`.
fn two_statements(checkpoints: Checkpoints, rows: usize, name: Option<&str>) -> Vec<i32> {
    let (handle, mut given) = (std::sync::OnceLock::<typed_table::Handle>::new(), Vec::new());
    let program = sql!(
        "INSERT INTO o SELECT amount FROM a; INSERT INTO o SELECT -amount FROM b",
        a: Sale = four_sales(),
        b: Sale = four_sales(),
        o: (i32,) = |(amount,)| {
            given.push(amount);
            if given.len() == rows {
                handle.wait().stop();
            }
        },
    );
    handle.set(program.handle()).unwrap();
    let named = future::OptionFuture::from(name.map(|name| handle.wait().checkpoint(name)));
    let (named, ended) = block_on(future::join(named, program.with_checkpoints(checkpoints).run()));
    named.transpose().and(ended).unwrap();
    given
}

#[test]
fn later_statements_go_back_with_an_earlier_one_and_a_name_passes_over_one_that_has_finished() {
    let (scratch, _warnings) = (Scratch::new(), quietly());
    let kept = || scratch.checkpoints().retain(9);
    assert_eq!(
        [two_statements(kept(), 2, None), two_statements(kept(), 3, None)],
        [vec![1, 2], vec![3, 4, -1]]
    );
    assert_eq!(two_statements(kept(), 1, Some("second")), [-2]);
    assert_eq!(kept().list().unwrap().iter().find(|entry| entry.name == "second").unwrap().job, 2);

    assert_eq!(two_statements(kept().resume_from("checkpoint-1"), 1, None), [3]);
    assert_eq!(
        [two_statements(kept(), 3, None), two_statements(kept(), 9, None)],
        [vec![4, -1, -2], vec![-3, -4]]
    );
}
