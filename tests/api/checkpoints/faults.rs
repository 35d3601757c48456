//! Each write, sync and rename fails in turn.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use futures::executor::block_on;
use futures::future::{self, Either};
use typed_table::prelude::*;
use typed_table::{ErrorKind, Handle, StateBackend, durable_channel};

use super::{Scratch, committed, four_sales, numbered};
use crate::support::{Sale, quietly};
use crate::trials::backends;

#[test]
fn nothing_is_lost_or_doubled() {
    backends(200).into_iter().for_each(fail_each_step_of_a_job_with_files);
}

fn fail_each_step_of_a_job_with_files(backend: StateBackend) {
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
            match job
                .with_checkpoints(scratch.checkpoints().with_faults(fault))
                .with_state_backend(backend.clone())
                .run_blocking()
            {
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

/// The steps are those of blobs, appended checkpoints, merges, a name, and the files of the disk backend.
#[test]
fn a_confirmed_row_counts_once_whichever_step_fails() {
    const ROUNDS: i64 = 7;
    for backend in backends(32 << 10) {
        let failed = Arc::new(Mutex::new(std::collections::BTreeSet::new()));
        // A merge runs beside the other steps, so its own are counted apart.
        for in_merge in [false, true] {
            for failing in 0.. {
                let (scratch, steps, mut counted) =
                    (Scratch::new(), Arc::new(AtomicUsize::new(0)), 0..=0);
                while *counted.start() < ROUNDS {
                    let ((sender, keys), steps, failed) =
                        (durable_channel(), steps.clone(), failed.clone());
                    let checkpoints = scratch.checkpoints().with_faults(move |step| {
                        let is_merge = std::thread::current().name() == Some("typed-table-merge");
                        if is_merge != in_merge || steps.fetch_add(1, SeqCst) != failing {
                            return Ok(());
                        }
                        failed
                            .lock()
                            .unwrap()
                            .insert(format!("{step}{}", if is_merge { " of a merge" } else { "" }));
                        Err(io::ErrorKind::StorageFull.into())
                    });
                    let query = sql!(
                        "SELECT MIN(n), MAX(n), COUNT(*) FROM (SELECT COUNT(*) AS n FROM t GROUP BY LPAD(k, 3000, 'x'))" => (Option<i64>, Option<i64>, i64),
                        t(k): (String,) = keys,
                    );
                    let handle = query.handle();
                    let (view, job) = query
                        .with_checkpoints(checkpoints)
                        .with_state_backend(backend.clone())
                        .materialize();
                    let send = async {
                        sender.send_all([]).await?;
                        // The round whose send has failed may count, but only as a whole.
                        let (least, most, keys) = view.rows().pop().unwrap_or_default();
                        let rounds = least.unwrap_or(0);
                        assert!(
                            least == most && keys % 30 == 0 && counted.contains(&rounds),
                            "step {failing}: {:?}",
                            view.rows()
                        );
                        counted = rounds..=rounds;
                        for round in rounds + 1..=ROUNDS {
                            counted = round - 1..=round;
                            sender.send_all((0..30).map(|key| (key.to_string(),))).await?;
                            counted = round..=round;
                        }
                        // A name that cannot be written is no reason to end the job.
                        let _ = handle.checkpoint("last").await;
                        assert_eq!(view.rows(), [(Some(ROUNDS), Some(ROUNDS), 30)]);
                        Ok::<(), typed_table::Error>(())
                    };
                    let error = match block_on(future::select(job, Box::pin(send))) {
                        Either::Left((outcome, _)) => outcome.unwrap_err(),
                        Either::Right((Err(_), job)) => block_on(job).unwrap_err(),
                        Either::Right((Ok(()), _)) => continue,
                    };
                    assert!(error.kind() == ErrorKind::Io && error.file().is_some(), "{error}");
                    assert!(
                        error
                            .to_string()
                            .contains(&io::Error::from(io::ErrorKind::StorageFull).to_string()),
                        "{error}"
                    );
                }
                for listed in scratch.checkpoints().list().unwrap() {
                    listed.inspect().unwrap();
                }
                if steps.load(SeqCst) <= failing {
                    break;
                }
            }
        }
        let mut wanted = vec![
            "write the file",
            "sync the file",
            "sync the directory",
            "rename the file",
            "remove the file",
        ];
        wanted.extend(["write the file of a merge", "sync the file of a merge"]);
        if backend != StateBackend::memory() {
            wanted.extend(["open the state on disk", "write state to the disk"]);
        }
        let failed = failed.lock().unwrap();
        assert!(wanted.iter().all(|step| failed.contains(*step)), "{failed:?}");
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
