//! A directory that is read once, and that changes between the runs of its job.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use typed_table::Error;
use typed_table::prelude::*;

use super::{Scratch, TO_THE_END};
use crate::support::{Sale, gzip, quietly, warnings};

/// The directory in the checkpoints of `format_1_files`, which release 0.1 wrote for the files of
/// [`released_job`].
fn recorded_root() -> String {
    format!("/tmp/{}", "x".repeat(195))
}

fn read(scratch: &Scratch, root: &Path, count: usize) -> Result<Vec<String>, Error> {
    scratch.run(sql!("SELECT name, amount FROM t", t: Sale = FileSystem::new(root)), count)
}

fn append(path: PathBuf, text: &str) {
    fs::File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

/// Sets up the files and the checkpoint of a job of release 0.1, and returns the files' directory.
/// That has a path of the recorded length, which takes the place of the recorded one.
fn released_job(scratch: &Scratch, fixture: &str) -> PathBuf {
    let recorded = recorded_root();
    let root = scratch.path(&"x".repeat(recorded.len() - scratch.path("").as_os_str().len()));
    fs::create_dir(&root).unwrap();
    fs::write(root.join("a.csv"), "amount;name\n1;Ann\n2;Bo\n").unwrap();
    fs::write(root.join("b.csv"), "amount|name\n3|Cy\n4|Dee\n").unwrap();
    fs::write(root.join("c.csv.gz"), gzip("name,amount\nEd,5\nFay,6\n")).unwrap();

    let fixtures =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/checkpoints/format_1_files");
    let mut bytes = fs::read(fixtures.join(fixture)).unwrap();
    let at = bytes.windows(recorded.len()).position(|path| path == recorded.as_bytes()).unwrap();
    bytes[at..at + recorded.len()].copy_from_slice(root.as_os_str().as_encoded_bytes());
    let ((body, checksum), mut crc) = (bytes.split_last_chunk_mut().unwrap(), flate2::Crc::new());
    crc.update(body);
    *checksum = crc.sum().to_le_bytes();
    fs::create_dir_all(scratch.path("checkpoints/job-1")).unwrap();
    fs::write(scratch.path("checkpoints/job-1/checkpoint-1"), bytes).unwrap();
    root
}

#[test]
fn a_position_of_format_1_resumes_with_nothing_read_twice() {
    let _warnings = quietly();
    let all = ["+I[Dee, 4]", "+I[Ed, 5]", "+I[Fay, 6]"];
    for (fixture, rest) in
        [("in_a_plain_file", &all[..]), ("in_a_gzip_file", &all[2..]), ("finished", &[])]
    {
        let scratch = Scratch::new();
        let root = released_job(&scratch, fixture);
        assert_eq!(read(&scratch, &root, TO_THE_END).unwrap(), rest, "{fixture}");
    }
}

#[test]
fn the_finished_files_of_format_1_are_known_from_then_on() {
    let scratch = Scratch::new();
    let root = released_job(&scratch, "in_a_plain_file");
    assert_eq!(read(&scratch, &root, 1).unwrap(), ["+I[Dee, 4]"]);
    fs::rename(root.join("b.csv"), root.join("moved.csv")).unwrap();
    append(root.join("a.csv"), "7;Gil\n");
    assert_eq!(read(&scratch, &root, 1).unwrap(), ["+I[Gil, 7]"]);
    append(root.join("a.csv"), "eight;Hal\n");
    assert_eq!(read(&scratch, &root, TO_THE_END).unwrap_err().line(), Some(5));
    fs::remove_file(root.join("a.csv")).unwrap();
    assert_eq!(read(&scratch, &root, TO_THE_END).unwrap(), ["+I[Ed, 5]", "+I[Fay, 6]"]);
}

#[test]
fn the_open_file_of_format_1_must_have_its_last_bytes() {
    let scratch = Scratch::new();
    let root = released_job(&scratch, "in_a_plain_file");
    fs::write(root.join("b.csv"), "amount|name\n9|Cy\n4|Dee\n").unwrap();
    let error = read(&scratch, &root, TO_THE_END).unwrap_err().to_string();
    assert!(error.contains("b.csv: this file has changed since the checkpoint"), "{error}");
}

#[test]
fn a_job_goes_on_without_the_bad_file_that_it_was_in() {
    let scratch = Scratch::new();
    let root = scratch.path("in");
    fs::create_dir(&root).unwrap();
    fs::write(root.join("a.csv"), "amount;name\n1;Ann\ntwo;Bo\n").unwrap();
    fs::write(root.join("b.csv"), "name,amount\nCy,3\n").unwrap();
    assert_eq!(read(&scratch, &root, 1).unwrap(), ["+I[Ann, 1]"]);
    assert_eq!(read(&scratch, &root, TO_THE_END).unwrap_err().line(), Some(3));
    fs::remove_file(root.join("a.csv")).unwrap();
    let said = warnings(|| assert_eq!(read(&scratch, &root, TO_THE_END).unwrap(), ["+I[Cy, 3]"]));
    assert!(
        said.contains("a.csv has gone or been replaced, and any rows from its line 3"),
        "{said}"
    );
}

#[test]
fn a_file_that_is_not_utf_8_resumes_and_keeps_the_counts_of_others() {
    let scratch = Scratch::new();
    let root = scratch.path("in");
    fs::create_dir(&root).unwrap();
    let text = "\u{feff}name,amount\nZoë,1\n𝄞,2\nÅsa,3\n";
    fs::write(root.join("a.csv"), "name,amount\n,\nAnn,0\n").unwrap();
    fs::write(root.join("b.csv"), "name,amount\n,\n,\n").unwrap();
    fs::write(
        root.join("c.csv"),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(),
    )
    .unwrap();
    let said = warnings(|| {
        assert_eq!(read(&scratch, &root, 3).unwrap(), ["+I[Ann, 0]", "+I[Zoë, 1]", "+I[𝄞, 2]"]);
        append(root.join("a.csv"), ",\n");
        assert_eq!(read(&scratch, &root, TO_THE_END).unwrap(), ["+I[Åsa, 3]"]);
    });
    assert!(said.contains("has 4 empty rows"), "{said}");
}

#[test]
fn a_finished_job_is_refused_if_it_has_more_to_read() {
    let (_warnings, scratch) = (quietly(), Scratch::new());
    let root = released_job(&scratch, "finished");
    let assert_refused = |outcome: Result<Vec<String>, Error>, news: &str| {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(news), "{error}");
    };
    assert!(read(&scratch, &root, TO_THE_END).unwrap().is_empty());
    fs::rename(root.join("a.csv"), root.join("moved.csv")).unwrap();
    fs::remove_file(root.join("c.csv.gz")).unwrap();
    assert!(read(&scratch, &root, TO_THE_END).unwrap().is_empty());

    let watched = FileSystem::new(&root).watch(Duration::from_secs(1));
    assert_refused(
        scratch.run(sql!("SELECT name, amount FROM t", t: Sale = watched), 1),
        "is now watched",
    );
    fs::write(root.join("d.csv"), "name,amount\nGil,7\n").unwrap();
    assert_refused(read(&scratch, &root, TO_THE_END), "d.csv is new");
    append(root.join("b.csv"), "8|Hal\n");
    assert_refused(read(&scratch, &root, TO_THE_END), "b.csv has grown");
    fs::write(root.join("b.csv"), "name,amount\nIda,9\n").unwrap();
    assert_refused(read(&scratch, &root, TO_THE_END), "b.csv has changed");
}

#[cfg(feature = "parallel")]
#[test]
fn what_workers_have_read_is_known_again() {
    let _warnings = quietly();
    let lines = |line: &str, count| format!("name,amount\n{}", line.repeat(count));
    let long_name = "é".repeat(50);
    let plain = lines(&format!("{long_name},1\n"), 40_000);
    let western = plain.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    for (bytes, charset) in [(plain.into_bytes(), "UTF-8"), (western, "windows-1252")] {
        let scratch = Scratch::new();
        let (root, mut sums) = (scratch.path("in"), Vec::new());
        fs::create_dir(&root).unwrap();
        fs::write(root.join("a.csv"), &bytes).unwrap();
        fs::write(root.join("b.csv"), "name,amount\nBad,x\n").unwrap();
        let mut run = || {
            let job = sql!(
                "INSERT INTO sums SELECT name, SUM(amount) FROM t GROUP BY name",
                t: Sale = FileSystem::new(&root).charset(charset),
                sums: Sale = &mut sums,
                batch,
            );
            let checkpoints = scratch.checkpoints().interval(Duration::ZERO);
            job.with_parallelism(2).with_checkpoints(checkpoints).assume_stored().run_blocking()
        };
        assert_eq!(run().unwrap_err().line(), Some(2));
        fs::remove_file(root.join("b.csv")).unwrap();
        // As a copy from a backup, it is hashed anew and compared with what the workers have hashed.
        fs::remove_file(root.join("a.csv")).unwrap();
        fs::write(root.join("a.csv"), &bytes).unwrap();
        run().unwrap();
        fs::write(root.join("a.csv"), &bytes).unwrap();
        run().unwrap();
        assert_eq!(sums, [Sale { name: long_name.clone(), amount: 40_000 }]);
    }
}

#[cfg(unix)]
#[test]
fn checkpoints_are_for_their_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let (fresh, upgraded) = (Scratch::new(), Scratch::new());
    let root = released_job(&upgraded, "in_a_plain_file");
    for scratch in [&fresh, &upgraded] {
        read(scratch, &root, 1).unwrap();
        let job = scratch.path("checkpoints/job-1");
        assert_eq!(
            [&job, &job.join("lock"), &scratch.saved()[0]].map(|path| mode(path)),
            [0o700, 0o600, 0o600]
        );
    }
    assert_eq!(mode(&fresh.path("checkpoints")), 0o700);
}
