//! Format 1 has no rows of a Debezium table. The release wrote `format_1_jobs/debezium` after the two
//! rows of [`SNAPSHOT`], with the query of [`resume`].

use std::fs;
use std::path::PathBuf;

use typed_table::Error;
use typed_table::prelude::*;

use super::{Scratch, TO_THE_END};

const SNAPSHOT: &str = r#"{"op":"r","after":{"id":1,"size":10}}
{"op":"r","after":{"id":2,"size":5}}
"#;

/// The last change, once these records have followed the snapshot.
fn resume(records: &[&str]) -> Result<String, Error> {
    let scratch = Scratch::new();
    let path = scratch.with_released_checkpoint("debezium");
    fs::write(&path, format!("{SNAPSHOT}{}\n", records.join("\n"))).unwrap();
    let query = || {
        sql!(
            "CREATE TABLE t (id INT, size INT, PRIMARY KEY (id) NOT ENFORCED)
               WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json');
             SELECT COUNT(*), SUM(size) FROM t",
            path: PathBuf = path.clone(),
        )
    };
    // The second run is from a checkpoint of our own, and must still know what it has missed.
    let mut changes = scratch.run(query(), 1)?;
    changes.extend(scratch.run(query(), TO_THE_END)?);
    Ok(changes.pop().unwrap())
}

const NEW: &str = r#"{"op":"c","after":{"id":3,"size":100}}"#;

#[test]
fn a_whole_row_before_is_trusted_once() {
    let delete = r#"{"op":"d","before":{"id":1,"size":10}}"#;
    let update = r#"{"op":"u","before":{"id":2,"size":5},"after":{"id":2,"size":6}}"#;
    let by_key = [r#"{"op":"u","after":{"id":2,"size":7}}"#, r#"{"op":"d","before":{"id":3}}"#];
    assert_eq!(resume(&[NEW, delete, delete, update, update]).unwrap(), "+U[2, 106]");
    assert_eq!(resume(&[NEW, update, by_key[0], by_key[1]]).unwrap(), "+U[2, 17]");
    assert_eq!(resume(&[r#"{"op":"r","after":{"id":3,"size":1}}"#]).unwrap(), "+U[3, 16]");
}

#[test]
fn any_other_change_to_an_unseen_key_fails_with_the_cure() {
    for record in [
        r#"{"op":"d","before":{"id":1,"size":null}}"#,
        r#"{"op":"d","before":{"id":1,"size":0}}"#,
        r#"{"op":"u","before":null,"after":{"id":1,"size":11}}"#,
        r#"{"op":"r","after":{"id":1,"size":10},"source":{"snapshot":"first"}}"#,
    ] {
        let error = resume(&[NEW, record]).unwrap_err();
        assert!(
            error.line() == Some(4) && error.reason().contains("REPLICA IDENTITY FULL"),
            "{error}"
        );
    }
}
