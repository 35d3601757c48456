//! Debezium's changes, as databases really give them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use typed_table::connector::DebeziumJson;
use typed_table::prelude::*;
use typed_table::{Error, ErrorKind};

use super::{on_workers, parallelisms, table};
use crate::support::{TempFile, file, for_seeds, printed, run};

const UNCHANGED: &str = "__debezium_unavailable_value";

#[derive(Table)]
struct Doc {
    #[table(primary_key)]
    id: i32,
    size: i32,
    body: String,
}

fn doc(id: i32, size: i32, body: &str) -> Value {
    json!({"id": id, "size": size, "body": body})
}

fn log(changes: impl IntoIterator<Item = (&'static str, Value, Value)>) -> TempFile {
    let line =
        |(op, before, after)| format!("{}\n", json!({"op": op, "before": before, "after": after}));
    file("changes.jsonl", changes.into_iter().map(line).collect::<String>())
}

/// The changes of a script's table, whose computed column cannot take a blank or a placeholder.
fn from_script(log: &TempFile, workers: usize) -> Result<Vec<String>, Error> {
    let query = sql!(
        "CREATE TABLE t (id INT, size INT NOT NULL, body STRING NOT NULL, loud AS UPPER(body), one AS size / size,
           PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
         SELECT id, size * one, loud FROM t",
        path: PathBuf = log.path.clone(),
    );
    let (changes, outcome) = run(on_workers(query, workers));
    outcome.map(|_| changes)
}

fn from_builder(log: &TempFile, workers: usize) -> Result<Vec<String>, Error> {
    let changes = FileSystem::new(&log.path).format(DebeziumJson::new());
    let query = sql!("SELECT id, size, UPPER(body) FROM t", t: Change<Doc> = changes);
    let (changes, outcome) = run(on_workers(query, workers));
    outcome.map(|_| changes)
}

#[test]
fn a_table_with_a_key_is_right_whatever_its_changelog_does() {
    for_seeds(|random| {
        let (mut rows, mut changes) = (BTreeMap::<i32, (i32, String)>::new(), Vec::new());
        for _ in 0..30 {
            let (id, size, body) =
                (random.i32(0..4), random.i32(1..4), random.lowercase().to_string());
            let old = rows.remove(&id);
            let before = match (&old, random.u8(..5)) {
                (Some((size, body)), 0) => doc(id, *size, body),
                (_, 1) => json!({"id": id}),
                (_, 2) => json!({"id": id, "size": null, "body": null}),
                (_, 3) => doc(id, 0, ""),
                _ => doc(id, 77, "another"),
            };
            let mut set = |id, body: &str, written: &str| {
                rows.insert(id, (size, body.to_owned()));
                doc(id, size, written)
            };
            let change = match (old, random.u8(..6)) {
                (None, 0) => ("r", Value::Null, set(id, &body, &body)),
                (None, _) => ("c", Value::Null, set(id, &body, &body)),
                (_, 0) => ("d", before, Value::Null),
                (_, 1) => ("u", Value::Null, set(id, &body, &body)),
                (Some((_, body)), 2) => ("u", Value::Null, set(id, &body, UNCHANGED)),
                (Some((_, body)), 3) => ("u", before, set(id, &body, UNCHANGED)),
                (_, 4) => ("u", before, set(id + 10, &body, &body)),
                _ => ("u", before, set(id, &body, &body)),
            };
            changes.extend(std::iter::repeat_n(change, random.usize(1..3)));
        }
        let mut expected: Vec<_> = rows
            .iter()
            .map(|(id, (size, body))| format!("[{id}, {size}, {}]", body.to_uppercase()))
            .collect();
        expected.sort();
        let log = log(changes);
        for workers in parallelisms() {
            assert_eq!(table(&from_script(&log, workers).unwrap()), expected);
            assert_eq!(table(&from_builder(&log, workers).unwrap()), expected);
        }
    });
}

#[test]
fn a_repeated_change_and_a_second_snapshot_emit_nothing() {
    let update = ("u", doc(1, 1, "a"), doc(1, 2, "a"));
    let snapshot =
        |size| [1, 2].map(|id| ("r", Value::Null, doc(id, if id == 1 { size } else { 5 }, "a")));
    let log = log(snapshot(1).into_iter().chain([update.clone(), update]).chain(snapshot(2)));
    for read in [from_script, from_builder] {
        assert_eq!(
            read(&log, 1).unwrap(),
            ["+I[1, 1, A]", "+I[2, 5, A]", "-U[1, 1, A]", "+U[1, 2, A]"]
        );
    }
}

#[test]
fn a_placeholder_with_no_earlier_row_is_an_error() {
    let log = log([("u", Value::Null, doc(1, 1, UNCHANGED))]);
    for read in [from_script, from_builder] {
        let error = read(&log, 1).unwrap_err();
        assert!(
            error.line() == Some(1) && error.reason().contains("unchanged large value"),
            "{error}"
        );
    }
}

#[test]
fn bytes_arrays_and_maps_have_placeholders_too() {
    let row = |n, bytes, texts, numbers, ids, tags| json!({"id": 1, "n": n, "b": bytes, "texts": texts, "numbers": numbers, "ids": ids, "tags": tags});
    let first = row(1, "AQ==", json!(["x"]), json!([7]), json!(["y"]), json!({"k": "v"}));
    let second = row(
        2,
        "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==",
        json!([UNCHANGED]),
        json!(UNCHANGED.as_bytes()),
        json!(["b68a35a7-17ad-35b3-af2a-ae46edb4545a"]),
        json!({UNCHANGED: UNCHANGED}),
    );
    let log = log([("c", Value::Null, first), ("u", Value::Null, second)]);
    let query = sql!(
        "SET 'table.exec.source.cdc-events-duplicate' = 'true';
         CREATE TABLE t (id INT, n INT, b BYTES, texts ARRAY<STRING>, numbers ARRAY<INT>, ids ARRAY<STRING>, tags MAP<STRING, STRING>,
           PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
         SELECT * FROM t",
        path: PathBuf = log.path.clone(),
    );
    assert_eq!(table(&printed(query)), ["[1, 2, [1], [x], [7], [y], {k=v}]"]);
}

#[test]
fn the_versions_of_a_temporal_join_are_completed() {
    let version = |at, body| json!({"id": 1, "at": at, "body": body});
    let log = log([
        ("c", Value::Null, version(10, "first")),
        ("u", Value::Null, version(20, UNCHANGED)),
        ("u", Value::Null, version(30, "last")),
        ("d", json!({"id": 1, "at": null, "body": null}), Value::Null),
    ]);
    let query = sql!(
        "CREATE TABLE v (id INT, `at` BIGINT, body STRING, ts AS TO_TIMESTAMP_LTZ(`at`, 3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND,
           PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
         SELECT v.body FROM reads AS r LEFT JOIN v FOR SYSTEM_TIME AS OF r.ts ON r.id = v.id",
        path: PathBuf = log.path.clone(),
        reads: Read = [25, 35].map(|ts| Read { id: 1, ts }),
    );
    #[derive(Table)]
    struct Read {
        id: i32,
        #[table(rowtime, delay = "1s", sql_type = "TIMESTAMP_LTZ(3)")]
        ts: i64,
    }
    assert_eq!(printed(query), ["+I[first]", "+I[null]"]);
}

#[test]
fn without_a_key_a_change_that_cannot_be_applied_is_an_error() {
    let inserts = || [("c", Value::Null, doc(1, 10, "a")), ("c", Value::Null, doc(2, 5, "b"))];
    for (change, cause) in [
        (("d", json!({"id": 1}), Value::Null), "give the table a primary key"),
        (("d", doc(1, 11, "a"), Value::Null), "was never inserted"),
        (("u", Value::Null, doc(1, 10, "c")), "has no row `before`"),
        (("u", doc(1, 10, "a"), doc(1, 10, UNCHANGED)), "unchanged large value"),
    ] {
        let log = log(inserts().into_iter().chain([change]));
        for workers in parallelisms() {
            let query = sql!(
                "CREATE TABLE t (id INT, size INT, body STRING) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
                 SELECT SUM(size), COUNT(*) FROM t WHERE body <> ''",
                path: PathBuf = log.path.clone(),
            );
            let (changes, outcome) = run(on_workers(query, workers));
            let error = outcome.unwrap_err();
            assert!(error.kind() == ErrorKind::Data && error.reason().contains(cause), "{error}");
            assert_eq!(table(&changes), ["[15, 2]"]);
        }
    }
}

#[test]
fn columns_that_are_not_read_tell_rows_apart_and_cannot_fail() {
    let row = |id, size| json!({"id": id, "size": size, "day": 19_000});
    let inserts = [(1, json!(10)), (2, json!(5)), (3, Value::Null), (4, json!(5))]
        .map(|(id, size)| ("c", Value::Null, row(id, size)));
    let delete = ("d", row(2, json!(5)), Value::Null);
    for stray in [("d", json!({"id": 1}), Value::Null), delete.clone()] {
        let log = log(inserts.iter().cloned().chain([delete.clone(), stray]));
        let (changes, outcome) = run(sql!(
            "CREATE TABLE t (id INT, size INT, `day` DATE) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
             SELECT SUM(size), COUNT(*) FROM t",
            path: PathBuf = log.path.clone(),
        ));
        assert_eq!((table(&changes), outcome.unwrap_err().line()), (vec!["[15, 3]"], Some(6)));
    }

    let changes = [(ChangeKind::Insert, u64::MAX), (ChangeKind::Delete, 2)]
        .map(|(kind, id)| Change::new(kind, (id,)));
    let (changes, outcome) = run(sql!("SELECT COUNT(*) FROM t", t(id): Change<(u64,)> = changes));
    assert!(changes == ["+I[1]"] && outcome.is_err());
}

#[test]
fn a_retraction_has_the_metadata_of_its_row() {
    let first = log([("c", Value::Null, doc(1, 1, "a"))]);
    let directory = first.path.parent().unwrap();
    let second = log([("d", doc(1, 1, "a"), Value::Null)]);
    std::fs::copy(&second.path, directory.join("later.jsonl")).unwrap();
    let query = sql!(
        "CREATE TABLE t (id INT, name STRING NOT NULL METADATA FROM 'file.name')
           WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
         SELECT name, COUNT(*) FROM t GROUP BY name",
        path: PathBuf = directory.to_owned(),
    );
    assert_eq!(printed(query), ["+I[changes.jsonl, 1]", "-D[changes.jsonl, 1]"]);
}

#[test]
fn a_copy_of_a_changelog_can_start_in_its_middle() {
    let log = log([("d", doc(1, 10, "a"), Value::Null)]);
    let changes = FileSystem::new(&log.path).format(DebeziumJson::new());
    let query = sql!("SELECT id, size + 1 FROM t", t(id, size): Change<(i32, i32)> = changes);
    assert_eq!(printed(query), ["-D[1, 11]"]);
}
