//! A job must not retract rows that its output never got.

use std::path::PathBuf;

use typed_table::connector::DebeziumJson;
use typed_table::prelude::*;
use typed_table::{Error, ErrorKind};

use super::{Scratch, TO_THE_END, four_sales, refused_ids, run_with};
use crate::support::{Sale, quietly};

#[test]
fn other_steps_before_an_updating_output_without_a_record_are_refused() {
    let (_warnings, scratch) = (quietly(), Scratch::new());
    let having = |least| sql!("SELECT name, SUM(amount) FROM t GROUP BY name HAVING SUM(amount) > :least", t: Sale = four_sales(), SET "execution.checkpointing.record-outputs" = "false", least: i32 = least);
    let scaled = || sql!("SELECT name, SUM(amount) * 100 FROM t GROUP BY name HAVING SUM(amount) > :least", t: Sale = four_sales(), SET "execution.checkpointing.record-outputs" = "false", least: i32 = 0);
    let other_condition = sql!("SELECT name, SUM(amount) FROM t GROUP BY name HAVING SUM(amount) < 5", t: Sale = four_sales(), SET "execution.checkpointing.record-outputs" = "false");
    assert_eq!(scratch.run(having(0), 1).unwrap(), ["+I[Ann, 1]"]);
    let errors =
        [scratch.run(having(2), 1), scratch.run(other_condition, 1), scratch.run(scaled(), 1)]
            .map(Result::unwrap_err);
    for error in &errors {
        assert!(
            error.kind() == ErrorKind::Checkpoint
                && error.reason().contains("rows that it has never given"),
            "{error}"
        );
    }

    // Whoever has rewritten the output can overrule that, for one change.
    let settings = scratch.checkpoints().drop_state(refused_ids(&errors[2]));
    assert_eq!(run_with(settings.clone(), scaled(), 2).unwrap(), ["-U[Ann, 100]", "+U[Ann, 300]"]);
    assert!(run_with(settings, having(0), TO_THE_END).is_err());
}

#[test]
fn other_steps_before_an_output_of_insertions_resume() {
    let scratch = Scratch::new();
    scratch.run(sql!("SELECT DISTINCT MOD(amount, 2) FROM t", t: Sale = four_sales()), 1).unwrap();
    let query = sql!("SELECT n + 10 FROM (SELECT DISTINCT MOD(amount, 2) AS n FROM t)", t: Sale = four_sales());
    assert_eq!(scratch.run(query, TO_THE_END).unwrap(), ["+I[10]"]);
}

#[test]
fn another_path_for_changes_is_refused() {
    let scratch = Scratch::new();
    let run = |script: &str, builder: &str| -> Result<_, Error> {
        let handle = std::sync::OnceLock::<typed_table::Handle>::new();
        let program = sql!(
            "CREATE TABLE a (name STRING, amount INT) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
             EXECUTE STATEMENT SET BEGIN
               INSERT INTO a SELECT name, SUM(amount) FROM t GROUP BY name;
               INSERT INTO b SELECT name, MAX(amount) FROM t GROUP BY name;
               INSERT INTO stop SELECT * FROM t;
             END",
            t: Sale = four_sales(),
            path: PathBuf = scratch.path(script),
            b: Change<Sale> = FileSystem::new(scratch.path(builder)).format(DebeziumJson::new()),
            stop: Sale = |_| handle.wait().stop(),
        );
        handle.set(program.handle()).unwrap();
        program.with_checkpoints(scratch.checkpoints()).run_blocking()
    };
    run("a", "b").unwrap();
    for (error, table) in [(run("new", "b"), "`a`"), (run("a", "new"), "`b`")] {
        let error = error.unwrap_err();
        assert!(error.reason().contains(&format!("{table} no longer goes to")), "{error}");
    }
    assert!(!scratch.path("new").exists() && run("a", "b").unwrap().was_stopped());
}
