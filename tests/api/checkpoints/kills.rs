//! A real process is killed, again and again.

use std::fmt::Write;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use typed_table::prelude::*;
use typed_table::{Checkpoints, StateBackend};

use super::{Scratch, committed};

/// Its value is the seed of the child's run.
const IS_CHILD: &str = "TYPED_TABLE_TEST_CHILD";
const MERGING: &str = "a merge is under way";
const KILLS: usize = 200;

/// Slows the job down, so that a kill finds it at work.
#[typed_table::function]
fn slowly(n: i32) -> i32 {
    if n % 8 == 0 {
        std::thread::sleep(Duration::from_micros(100));
    }
    n
}

/// The long keys of its second `INSERT` make each checkpoint write a blob, so that merges follow.
fn job() -> typed_table::Program {
    sql!(
        "CREATE TABLE bids (item INT, price INT NOT NULL, millis BIGINT, t AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR t AS t - INTERVAL '0.02' SECOND)
           WITH ('connector' = 'filesystem', 'path' = 'bids.csv', 'format' = 'csv');
         CREATE TABLE items (item INT, name STRING, millis BIGINT, t AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR t AS t)
           WITH ('connector' = 'filesystem', 'path' = 'items.csv', 'format' = 'csv');
         CREATE TABLE totals (name STRING, window_end TIMESTAMP(3), bids BIGINT, total INT)
           WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
         EXECUTE STATEMENT SET BEGIN
           INSERT INTO totals SELECT name, window_end, bids, total FROM (
             SELECT item, window_end, COUNT(*) AS bids, SUM(slowly(price)) AS total
             FROM TUMBLE(TABLE bids, DESCRIPTOR(t), INTERVAL '0.1' SECOND) GROUP BY item, window_start, window_end
           ) JOIN items USING (item);
           INSERT INTO totals SELECT 'so far', CAST(NULL AS TIMESTAMP(3)), COUNT(*) OVER w, SUM(price) OVER w
           FROM (SELECT *, LPAD(CAST(item AS STRING), 1500, 'x') AS label FROM bids WHERE MOD(price, 10) = 0)
           WINDOW w AS (PARTITION BY label ORDER BY t ROWS UNBOUNDED PRECEDING);
         END",
        fn slowly,
    )
}

/// One run in four says when a merge has reached one of its steps, and holds it there until it is killed.
fn run_as_child(seed: u64, backend: StateBackend) {
    let steps = std::sync::atomic::AtomicU64::new(0);
    let checkpoints =
        Checkpoints::new("checkpoints").interval(Duration::from_millis(5)).with_faults(move |_| {
            if seed % 4 == 1
                && std::thread::current().name() == Some("typed-table-merge")
                && steps.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == seed / 4 % 4
            {
                println!("{MERGING}");
                std::thread::sleep(Duration::from_millis(seed / 16 % 2 * 1000));
            }
            Ok(())
        });
    let job = job().with_checkpoints(checkpoints).with_state_backend(backend.directory("state"));
    // On an executor, a job with state on disk runs on a worker.
    if seed.is_multiple_of(3) {
        job.run_blocking()
    } else {
        futures::executor::block_on(job.run())
    }
    .unwrap();
}

fn start(test: &str, scratch: &Scratch, seed: u64) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &format!("checkpoints::kills::{test}"), "--nocapture"]);
    command.env(IS_CHILD, seed.to_string()).current_dir(scratch.path(""));
    command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

/// The committed output is that of an unbroken run.
fn check(test: &str, backend: StateBackend) {
    if let Ok(seed) = std::env::var(IS_CHILD) {
        return run_as_child(seed.parse().unwrap(), backend);
    }
    let (mut random, mut bids, mut items) =
        (fastrand::Rng::with_seed(8), String::new(), String::new());
    for millis in 100..40_000 {
        writeln!(bids, "{},{},{}", random.u8(..50), random.u16(..), millis - random.i32(0..40))
            .unwrap();
        if millis % 300 == 0 {
            writeln!(items, "{},item {millis},{millis}", random.u8(..50)).unwrap();
        }
    }
    let prepared = || {
        let scratch = Scratch::new();
        std::fs::write(scratch.path("bids.csv"), &bids)
            .and_then(|()| std::fs::write(scratch.path("items.csv"), &items))
            .unwrap();
        scratch
    };
    let unbroken = prepared();
    assert!(start("in_memory", &unbroken, 0).wait().unwrap().success());
    let expected = committed(&unbroken.path("out"));
    assert!(expected.len() > 10_000);

    let (mut kills, mut kills_after_output, mut kills_in_merges) = (0, 0, 0);
    while kills < KILLS {
        let scratch = prepared();
        loop {
            let seed = if kills < KILLS { random.u64(..) } else { 0 };
            let mut child = start(test, &scratch, seed);
            let mut said = BufReader::new(child.stdout.take().unwrap()).lines();
            let is_merging = seed % 4 == 1 && said.any(|line| line.unwrap().ends_with(MERGING));
            std::thread::sleep(Duration::from_micros(
                random.u64(..if is_merging { 10_000 } else { 150_000 }),
            ));
            if kills < KILLS {
                child.kill().unwrap();
            }
            let status = child.wait().unwrap();
            if status.success() {
                let all = committed(&scratch.path("out"));
                assert!(
                    all == expected,
                    "{} rows, and not {}, after {kills} kills",
                    all.len(),
                    expected.len()
                );
                let mut left = std::fs::read_dir(scratch.path("state")).into_iter().flatten();
                assert!(
                    !left.any(|directory| directory.unwrap().path().join("tree").exists()),
                    "state is left on disk"
                );
                break;
            }
            assert!(
                kills < KILLS && (cfg!(windows) || status.code().is_none()),
                "the job has failed"
            );
            kills += 1;
            kills_after_output += usize::from(
                scratch.path("out").exists() && !committed(&scratch.path("out")).is_empty(),
            );
            kills_in_merges += usize::from(is_merging);
        }
    }
    assert!(
        kills_after_output > KILLS / 4 && kills_in_merges > 10,
        "{kills_after_output} after output, {kills_in_merges} in merges"
    );
}

#[test]
fn in_memory() {
    check("in_memory", StateBackend::memory());
}

#[cfg(feature = "disk")]
#[test]
fn on_disk() {
    check("on_disk", StateBackend::disk().memory_limit(64 << 10));
}
