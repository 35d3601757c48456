//! Each write, sync and rename fails in turn.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use typed_table::prelude::*;
use typed_table::{ErrorKind, Handle};

use super::{Scratch, committed, four_sales, numbered};
use crate::support::{Sale, quietly};

#[test]
fn nothing_is_lost_or_doubled() {
    let _warnings = quietly();
    let expected: Vec<_> = (1..=6).flat_map(|rows| vec![rows.to_string(); 2]).collect();
    for failing in 0.. {
        let (scratch, steps, mut failures) = (Scratch::new(), Arc::new(AtomicUsize::new(0)), 0);
        // Each run stops after a few rows, so that there are several checkpoints and restarts.
        loop {
            let (handle, steps) = (OnceLock::<Handle>::new(), steps.clone());
            let job = sql!(
                "CREATE TABLE o (n BIGINT) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
                 CREATE VIEW counted AS SELECT COUNT(*) OVER (ORDER BY pt) AS n FROM (SELECT PROCTIME() AS pt FROM t);
                 EXECUTE STATEMENT SET BEGIN
                   INSERT INTO o SELECT * FROM counted;
                   INSERT INTO o SELECT amount FROM t;
                   INSERT INTO seen SELECT * FROM t WHERE MOD(amount, 3) = 0;
                 END",
                t: Sale = numbered((1..=6).map(|amount| Sale { name: String::new(), amount }).collect()),
                seen: Sale = |_| handle.wait().stop(),
                path: PathBuf = scratch.path("out"),
            );
            handle.set(job.handle()).unwrap();
            let fault = move |_: &str| {
                if steps.fetch_add(1, SeqCst) == failing {
                    Err(io::ErrorKind::StorageFull.into())
                } else {
                    Ok(())
                }
            };
            match job.with_checkpoints(scratch.checkpoints().with_faults(fault)).run_blocking() {
                Ok(summary) if summary.was_stopped() => {}
                Ok(_) => break,
                Err(error) => {
                    assert!(error.kind() == ErrorKind::Io && error.file().is_some(), "{error}");
                    failures += 1;
                }
            }
            let so_far = committed(&scratch.path("out"));
            assert!(
                so_far.chunk_by(|a, b| a == b).all(|same| same.len() <= 2),
                "step {failing}: {so_far:?}"
            );
        }
        assert_eq!(committed(&scratch.path("out")), expected, "step {failing}");
        assert_eq!(
            std::fs::read_dir(scratch.path("out"))
                .unwrap()
                .filter(|entry| entry.as_ref().unwrap().file_name().as_encoded_bytes()[0] == b'.')
                .count(),
            0
        );
        if failures == 0 {
            return assert!(
                failing > 30 && steps.load(SeqCst) <= failing,
                "step {failing} has failed in silence"
            );
        }
    }
}

#[test]
fn the_name_of_a_job_and_that_of_each_part_are_synced() {
    let (scratch, steps) = (Scratch::new(), Arc::new(Mutex::new(Vec::new())));
    let log = steps.clone();
    let checkpoints = scratch.checkpoints().with_faults(move |step| {
        log.lock().unwrap().push(step.to_owned());
        Ok(())
    });
    let job = sql!(
        "INSERT INTO o SELECT * FROM t",
        t: Sale = four_sales(),
        o: Sale = FileSystem::new(scratch.path("out")),
    );
    job.with_checkpoints(checkpoints).run_blocking().unwrap();
    let steps = steps.lock().unwrap();
    let name = steps.iter().position(|step| step == "write the file").unwrap();
    assert_eq!(steps[name + 1..name + 3], ["sync the file", "sync the directory"]);
    assert!(!steps[..name].contains(&"create the file".to_owned()), "{steps:?}");
    let after_renames = steps.windows(2).filter(|pair| pair[0] == "rename the file");
    assert_eq!(after_renames.map(|pair| &pair[1]).collect::<Vec<_>>(), ["sync the directory"; 2]);
}
