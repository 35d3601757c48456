//! Directories, gzip, and the metadata of files.

use std::fs;
use std::path::Path;
use std::time::Duration;

use futures::executor::block_on_stream;
use typed_table::prelude::*;

use crate::support::{Sale, file, gzip, printed, run, warnings};

#[test]
fn each_file_has_its_own_header_and_may_be_compressed() {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    fs::create_dir(root.join("b")).unwrap();
    fs::write(root.join("a.csv"), "name,amount\nAnn,1").unwrap();
    fs::write(root.join("b/c.csv.gz"), [gzip("amount;name\n2;Bo\n"), gzip("3;Cy\n")].concat())
        .unwrap();
    fs::write(root.join("_SUCCESS"), "done").unwrap();
    fs::write(root.join("empty.csv"), "").unwrap();
    assert_eq!(
        printed(sql!("SELECT * FROM t", t: Sale = FileSystem::new(root))),
        ["+I[Ann, 1]", "+I[Bo, 2]", "+I[Cy, 3]"]
    );
    let chosen = FileSystem::new(root).path_pattern(r".*\.csv");
    assert_eq!(printed(sql!("SELECT * FROM t", t: Sale = chosen)), ["+I[Ann, 1]"]);
}

#[test]
fn a_gzip_file_that_is_cut_short_is_an_error() {
    let whole = gzip("name,amount\nAnn,1\n");
    let cut = file("s.csv.gz", &whole[..whole.len() - 4]);
    let error = run(sql!("SELECT * FROM t", t: Sale = FileSystem::new(&cut.path))).1.unwrap_err();
    assert!(error.to_string().contains("s.csv.gz: cannot read the file as gzip"), "{error}");
}

#[test]
fn a_watched_directory_gives_each_file_once() {
    let directory = tempfile::tempdir().unwrap();
    let add = |name: &str| {
        fs::write(directory.path().join(".next"), format!("name,amount\n{name},1\n")).unwrap();
        fs::rename(directory.path().join(".next"), directory.path().join(name)).unwrap();
    };
    add("m");
    let watched = FileSystem::new(directory.path()).watch(Duration::from_millis(5));
    let mut names = block_on_stream(sql!("SELECT name FROM t", t: Sale = watched).rows())
        .map(|row| row.unwrap().name);
    for (expected, next) in [("m", "a"), ("a", "z"), ("z", "b")] {
        assert_eq!(names.next().unwrap(), expected);
        add(next);
    }
}

#[test]
fn metadata_columns_and_hints_and_older_names() {
    let csv = file("s.csv", "skipped\n Ann ;1;extra\n");
    let query = sql!(
        "CREATE TABLE t (
           file STRING METADATA FROM 'file.name', name STRING, `file.size` INT METADATA, amount INT
         ) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv', 'csv.ignore-first-line' = 'true',
           'csv.trim-spaces' = 'true', 'csv.ignore-trailing-unmappable' = 'true');
         CREATE VIEW v AS SELECT * FROM t /*+ OPTIONS('csv.field-delimiter' = ';') */",
        path: &Path = &csv.path,
        from v,
    );
    assert_eq!(printed(query), ["+I[s.csv, Ann, 22, 1]"]);
    let csv = file("s.csv", "Ann|1\n");
    let query = sql!(
        "CREATE TABLE t (name STRING, amount INT) WITH (
           'connector.type' = 'filesystem', 'connector.path' = :path, 'format.type' = 'csv', 'format.field-delimiter' = '|')",
        path: &Path = &csv.path,
        from t,
    );
    assert_eq!(printed(query), ["+I[Ann, 1]"]);
}

#[test]
fn a_source_with_nothing_to_read_is_named_in_a_warning() {
    let directory = tempfile::tempdir().unwrap();
    let (root, empty) = (directory.path(), directory.path().join("a.csv"));
    let read = |path: &Path, rows: usize| {
        let query = sql!("SELECT * FROM t", t: Sale = FileSystem::new(path));
        warnings(|| assert_eq!(query.collect_blocking().unwrap().len(), rows))
    };
    let assert_warns = |path: &Path, fault: &str| {
        let (said, expected) =
            (read(path, 0), format!("`t` has no rows: {} {fault}", path.display()));
        assert!(said.contains(&expected) && said.lines().count() == 1, "{said}");
    };
    assert_warns(root, "has no files");
    fs::write(root.join("_hidden.csv"), "name,amount\nAnn,1").unwrap();
    assert_warns(root, "has no files, other than any whose names start with `.` or `_`");
    fs::write(&empty, "").unwrap();
    assert_warns(&empty, "is empty");
    assert_warns(root, "has only empty files");
    fs::write(root.join("b.csv"), "name,amount\nAnn,1").unwrap();
    assert_eq!(read(root, 1), "");
}
