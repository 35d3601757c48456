//! A job must not read what it writes.

use std::fs;
use std::path::Path;

use typed_table::prelude::*;
use typed_table::{Checkpoints, Error, Summary};

use super::{files_in, text_in};
use crate::support::{Sale, file};

const SALES: &str = "name,amount\nAnn,1\n";

fn copy(source: FileSystem, sink: &Path) -> Result<Summary, Error> {
    sql!("INSERT INTO o SELECT * FROM t", t: Sale = source, o: Sale = FileSystem::new(sink))
        .run_blocking()
}

#[track_caller]
fn assert_refused(outcome: Result<Summary, Error>) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains("which `t` reads, so the job would read what it writes"), "{error}");
}

#[test]
fn a_sink_inside_its_source_is_refused_before_anything_is_written() {
    let sales = file("a.csv", SALES);
    let root = sales.path.parent().unwrap();
    let up = std::env::current_dir().unwrap().iter().skip(1).map(|_| "../").collect::<String>();
    let relative = Path::new(&up).join(root.iter().skip(1).collect::<std::path::PathBuf>());
    for sink in [root, &root.join("out/deeper"), &root.join("_x/../out"), &relative.join("out")] {
        assert_refused(copy(FileSystem::new(root), sink));
    }
    let script = sql!(
        "CREATE TABLE t (line STRING) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'raw');
         INSERT INTO t SELECT * FROM t",
        path: &Path = root,
    );
    assert_refused(script.run_blocking());
    let inner = sql!("SELECT * FROM t" => Sale, t: Sale = FileSystem::new(root));
    let sink = FileSystem::new(root.join("out"));
    assert_refused(
        sql!("INSERT INTO o SELECT * FROM q", q: Sale = inner, o: Sale = sink).run_blocking(),
    );
    let counting =
        sql!("INSERT INTO o SELECT * FROM t", t: Sale = FileSystem::new(root), o: Sale = |_| {});
    assert_refused(counting.with_checkpoints(Checkpoints::new(root.join("state"))).run_blocking());
    assert_eq!(fs::read_dir(root).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    use std::os::unix::fs::symlink;
    let scratch = tempfile::tempdir().unwrap();
    let path = |name| scratch.path().join(name);
    fs::create_dir_all(path("in/below")).unwrap();
    symlink("in", path("link")).unwrap();
    assert_refused(copy(FileSystem::new(path("in")), &path("link/out")));
    assert_refused(copy(FileSystem::new(path("link")), &path("in/out")));
    symlink("../../out", path("in/below/link")).unwrap();
    assert_refused(copy(FileSystem::new(path("in")), &path("out")));
    assert!(!path("out").exists());
}

#[test]
fn a_sink_that_the_source_does_not_see_is_allowed() {
    let sales = file("a.csv", SALES);
    let root = sales.path.parent().unwrap();
    for (source, sink) in [
        (FileSystem::new(root), root.join("_out")),
        (FileSystem::new(root).path_pattern(r".*\.csv"), root.join("out")),
    ] {
        copy(source, &sink).unwrap();
        assert_eq!(text_in(&sink), SALES);
    }
    copy(FileSystem::new(&sales.path), root).unwrap();
    assert_eq!(files_in(root).len(), 2);
}
