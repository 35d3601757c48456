//! A sink that prepares and commits gets each row once.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use typed_table::connector::{Blackhole, BoxError, TwoPhaseSink};
use typed_table::prelude::*;
use typed_table::{Checkpoints, ErrorKind};

use super::{Scratch, committed, numbered, refused_ids};
use crate::support::quietly;

const IS_CHILD: &str = "TYPED_TABLE_TEST_SCRIPT";

/// What outlasts a job.
#[derive(Default)]
struct Database {
    prepared: BTreeMap<String, Vec<i32>>,
    committed: Vec<i32>,
    calls: Vec<&'static str>,
    /// The number of the call that fails, and whether it has its effect first.
    fault: Option<(usize, bool)>,
}

struct Connection {
    database: Arc<Mutex<Database>>,
    open: Vec<i32>,
}

impl Connection {
    fn new(database: &Arc<Mutex<Database>>) -> Self {
        Self { database: database.clone(), open: Vec::new() }
    }

    async fn call(
        &mut self,
        name: &'static str,
        effect: impl FnOnce(&mut MutexGuard<'_, Database>, &mut Vec<i32>),
    ) -> Result<(), BoxError> {
        tokio::task::yield_now().await;
        let mut database = self.database.lock().unwrap();
        let fault = database.fault.filter(|(call, _)| *call == database.calls.len());
        database.calls.push(name);
        if fault.is_none_or(|(_, has_effect)| has_effect) {
            effect(&mut database, &mut self.open);
        }
        fault.map_or(Ok(()), |_| Err(format!("{name} has failed").into()))
    }
}

impl TwoPhaseSink for Connection {
    type Item = (i32,);
    type Prepared = String;

    async fn write(&mut self, batch: Vec<(i32,)>) -> Result<(), BoxError> {
        self.call("write", |database, open| {
            assert!(database.prepared.is_empty(), "a write has come before a commit");
            open.extend(batch.iter().map(|(n,)| n));
        })
        .await
    }

    async fn prepare(&mut self, name: &str) -> Result<String, BoxError> {
        self.call("prepare", |database, open| {
            assert!(database.prepared.insert(name.to_owned(), std::mem::take(open)).is_none());
        })
        .await?;
        Ok(name.to_owned())
    }

    async fn commit(&mut self, name: String) -> Result<(), BoxError> {
        self.call("commit", |database, _| {
            let rows = database.prepared.remove(&name);
            database.committed.extend(rows.into_iter().flatten());
        })
        .await
    }

    async fn abort(&mut self, job: &str) -> Result<(), BoxError> {
        self.call("abort", |database, _| database.prepared.retain(|name, _| !name.starts_with(job)))
            .await
    }
}

fn copy(rows: i32, database: &Arc<Mutex<Database>>) -> Program {
    sql!(
        "INSERT INTO o SELECT n FROM t",
        t(n): (i32,) = numbered((0..rows).map(|n| (n,)).collect()),
        o: (i32,) = Connection::new(database),
    )
}

#[test]
fn each_call_fails_in_turn_and_nothing_is_lost_or_doubled() {
    let _warnings = quietly();
    for fault in (0..24).flat_map(|call| [(call, false), (call, true)]) {
        let database = Arc::new(Mutex::new(Database { fault: Some(fault), ..Database::default() }));
        let scratch = Scratch::new();
        let run = || {
            let checkpoints = scratch.checkpoints().interval(Duration::ZERO);
            copy(20_000, &database).with_checkpoints(checkpoints).run_blocking()
        };
        assert_eq!(run().unwrap_err().kind(), ErrorKind::Output);
        run().unwrap();
        let database = database.lock().unwrap();
        assert!(
            database.committed.iter().copied().eq(0..20_000),
            "{fault:?}: {:?}",
            database.calls
        );
        assert!(database.prepared.is_empty());
    }
}

#[test]
fn a_checkpoint_that_cannot_be_written_commits_nothing() {
    let (scratch, database) = (Scratch::new(), Arc::<Mutex<Database>>::default());
    let full = scratch.checkpoints().interval(Duration::ZERO).with_faults(|step| match step {
        "rename the file" => Err(std::io::ErrorKind::StorageFull.into()),
        _ => Ok(()),
    });
    let error = copy(20_000, &database).with_checkpoints(full).run_blocking().unwrap_err();
    assert_eq!((error.kind(), database.lock().unwrap().committed.len()), (ErrorKind::Io, 0));
    copy(20_000, &database).with_checkpoints(scratch.checkpoints()).run_blocking().unwrap();
    assert!(database.lock().unwrap().committed.iter().copied().eq(0..20_000));
}

#[test]
fn without_checkpoints_each_batch_is_committed() {
    let database = Arc::<Mutex<Database>>::default();
    copy(3000, &database).run_blocking().unwrap();
    let database = database.lock().unwrap();
    assert!(database.calls.chunks(3).all(|calls| calls == ["write", "prepare", "commit"]));
    assert!(database.committed.iter().copied().eq(0..3000));
}

#[test]
fn a_sink_cannot_be_replaced_until_it_has_committed() {
    let _warnings = quietly();
    let replaced = |checkpoints: Checkpoints| {
        let numbers = numbered((0..3).map(|n| (n,)).collect());
        let program =
            sql!("INSERT INTO o SELECT n FROM t", t(n): (i32,) = numbers, o: (i32,) = Blackhole);
        program.with_checkpoints(checkpoints).run_blocking()
    };
    let database =
        Arc::new(Mutex::new(Database { fault: Some((3, false)), ..Database::default() }));
    let scratch = Scratch::new();
    let run = || copy(3, &database).with_checkpoints(scratch.checkpoints()).run_blocking();
    assert_eq!(run().unwrap_err().reason(), "cannot insert into `o`: commit has failed");
    let error = replaced(scratch.checkpoints()).unwrap_err();
    assert!(error.reason().contains("the sink of `o` is gone or of another kind"), "{error}");

    run().unwrap();
    assert_eq!(database.lock().unwrap().committed, [0, 1, 2]);
    replaced(scratch.checkpoints()).unwrap();

    let scratch = Scratch::new();
    *database.lock().unwrap() = Database { fault: Some((3, false)), ..Database::default() };
    copy(3, &database).with_checkpoints(scratch.checkpoints()).run_blocking().unwrap_err();
    let error = replaced(scratch.checkpoints()).unwrap_err();
    replaced(scratch.checkpoints().drop_state(refused_ids(&error))).unwrap();
}

#[test]
fn a_statement_without_checkpoints_commits_after_one_with_them() {
    let (scratch, database) = (Scratch::new(), Arc::<Mutex<Database>>::default());
    let program = sql!(
        "SET 'execution.checkpointing.dir' = 'checkpoints';
         EXECUTE STATEMENT SET BEGIN INSERT INTO o VALUES (1); INSERT INTO files VALUES (1); END;
         RESET 'execution.checkpointing.dir';
         EXECUTE STATEMENT SET BEGIN INSERT INTO o VALUES (2); INSERT INTO files VALUES (2); END",
        o: (i32,) = Connection::new(&database),
        files(n): (i32,) = FileSystem::new("out").format(typed_table::connector::Json::new()),
    );
    // The directory of `SET` is fixed, so the job runs in a child, in a directory of its own.
    if std::env::var_os(IS_CHILD).is_some() {
        program.run_blocking().unwrap();
        return assert_eq!(database.lock().unwrap().committed, [1, 2]);
    }
    let name =
        "checkpoints::two_phase::a_statement_without_checkpoints_commits_after_one_with_them";
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output =
        child.args(["--exact", name]).env(IS_CHILD, "1").current_dir(scratch.path("")).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
    assert_eq!(committed(&scratch.path("out")), [r#"{"n":1}"#, r#"{"n":2}"#]);
}
