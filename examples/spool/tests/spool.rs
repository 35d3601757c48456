//! The connector and the format, with the library's own and with each other.

use std::fs;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use futures::executor::block_on_stream;
use spool::{Packed, Spool};
use tempfile::tempdir;
use typed_table::prelude::*;
use typed_table::{Checkpoints, ErrorKind, Handle, Result, Task};

#[derive(Table, Debug, Clone, PartialEq)]
struct Reading {
    sensor: Option<String>,
    id: i64,
    celsius: f64,
}

fn readings(count: i64) -> Vec<Reading> {
    let sensor = |id| (id % 3 > 0).then(|| format!("line\nend \u{feff}{id}"));
    (0..count).map(|id| Reading { sensor: sensor(id), id, celsius: id as f64 / 4.0 }).collect()
}

fn write_files(path: &Path, rows: Vec<Reading>) {
    let program = sql!(
        "CREATE TABLE files (sensor STRING, id BIGINT, celsius DOUBLE) WITH (
           'connector' = 'filesystem', 'path' = :path, 'sink.rolling-policy.file-size' = '400 kb',
           'format' = 'packed', 'packed.block-rows' = '7');
         INSERT INTO files SELECT * FROM given",
        given: Reading = rows,
        path: &Path = path,
        use Packed,
    );
    program.run_blocking().unwrap();
}

fn read_files(path: &Path) -> Result<Vec<Reading>> {
    let query = sql!(
        "CREATE TABLE files (sensor STRING, id BIGINT NOT NULL, celsius DOUBLE NOT NULL)
         WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'packed');
         SELECT * FROM files" => Reading,
        path: &Path = path,
        use Packed,
    );
    query.collect_blocking()
}

fn files_in(directory: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// The bytes of one file with these rows.
fn packed(rows: Vec<Reading>) -> Vec<u8> {
    let directory = tempdir().unwrap();
    write_files(directory.path(), rows);
    fs::read(&files_in(directory.path())[0]).unwrap()
}

#[test]
fn each_part_file_has_a_footer_and_reads_back() {
    let directory = tempdir().unwrap();
    write_files(directory.path(), readings(30_000));
    assert!(files_in(directory.path()).len() > 1);
    assert!(read_files(directory.path()).unwrap() == readings(30_000));
}

#[test]
fn a_socket_carries_the_format_and_a_query_reads_some_columns() {
    let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let (port, bytes) = (server.local_addr().unwrap().port(), packed(readings(20)));
    let serving = std::thread::spawn(move || {
        // The second connection lacks the footer.
        for length in [bytes.len(), bytes.len() - 13] {
            let (mut client, _) = server.accept().unwrap();
            bytes[..length].chunks(3).for_each(|piece| client.write_all(piece).unwrap());
        }
    });
    let read = || {
        let query = sql!(
            "CREATE TABLE t (sensor STRING, id BIGINT NOT NULL, celsius DOUBLE)
             WITH ('connector' = 'socket', 'hostname' = '127.0.0.1', 'port' = :port, 'format' = 'packed');
             SELECT id FROM t",
            port: u16 = port,
            use Packed,
        );
        query.collect_blocking()
    };
    assert!(read().unwrap().iter().map(|row| row.id).eq(0..20));
    let expected = format!("127.0.0.1:{port}: the footer is missing, so rows may be too");
    assert_eq!(read().unwrap_err().to_string(), expected);
    serving.join().unwrap();
}

#[test]
fn a_watched_file_gives_each_block_once_it_is_whole() {
    let directory = tempdir().unwrap();
    let (path, bytes) = (directory.path().join("readings"), packed(readings(20)));
    // The first 7 rows, and a part of the next block.
    let (start, rest) = bytes.split_at(packed(readings(7)).len());
    fs::write(&path, start).unwrap();
    let query = sql!(
        "CREATE TABLE t (sensor STRING, id BIGINT NOT NULL, celsius DOUBLE) WITH (
           'connector' = 'filesystem', 'path' = :path, 'source.monitor-interval' = '10 ms', 'format' = 'packed');
         SELECT id FROM t",
        path: &Path = &path,
        use Packed,
    );
    let mut ids = block_on_stream(query.rows()).map(|row| row.unwrap().id);
    assert!(ids.by_ref().take(7).eq(0..7));
    fs::File::options().append(true).open(&path).unwrap().write_all(rest).unwrap();
    assert!(ids.take(13).eq(7..20));
}

#[test]
fn a_damaged_file_is_an_error_with_its_place() {
    let directory = tempdir().unwrap();
    let (path, whole) = (directory.path().join("readings"), packed(readings(8)));
    let footer = whole.len() - 13;
    let changed = |at: usize, byte| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let cases = [
        (whole[..footer].to_vec(), "the footer is missing, so rows may be too".to_owned()),
        (
            whole[..footer + 7].to_vec(),
            format!("at byte {footer}: the input ends within this frame, so it has been cut short"),
        ),
        (
            changed(footer + 5, 9),
            format!("at byte {footer}: the footer counts 9 rows, and there are 8"),
        ),
        (
            [&whole[..], b"B"].concat(),
            format!("at byte {}: there are bytes after the footer", whole.len()),
        ),
        (
            changed(4, 0x7f),
            "at byte 0: this record is longer than the limit of 16 MiB; its length may be damaged"
                .to_owned(),
        ),
        (b"a,1,2.5\n".to_vec(), "at byte 0: this is no frame of the packed format".to_owned()),
    ];
    for (bytes, cause) in cases {
        fs::write(&path, bytes).unwrap();
        let error = read_files(&path).unwrap_err();
        assert_eq!(error.to_string(), format!("{}: {cause}", path.display()));
        assert_eq!(
            (error.kind(), error.file(), error.line()),
            (ErrorKind::Data, Some(&*path), None)
        );
    }
    for length in 1..whole.len() {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(read_files(&path).is_err(), "{length} bytes were taken for a whole file");
    }
}

#[test]
fn the_connector_carries_json_and_has_metadata() {
    let directory = tempdir().unwrap();
    let read = || {
        let query = sql!(
            "CREATE TABLE queue (n INT, `offset` BIGINT METADATA VIRTUAL)
             WITH ('connector' = 'spool', 'path' = :path, 'format' = 'json');
             INSERT INTO queue VALUES (1), (22);",
            path: &Path = directory.path(),
            use Spool,
            from queue,
        );
        query
            .collect_blocking()
            .map(|rows| Vec::from_iter(rows.iter().map(|row| (row.n, row.offset))))
    };
    assert_eq!(read().unwrap(), [(Some(1), 0), (Some(22), 11)]);
    let segment = &files_in(directory.path())[0];
    assert_eq!(fs::read(segment).unwrap(), b"\x07\0\0\0{\"n\":1}\x08\0\0\0{\"n\":22}");

    fs::write(directory.path().join("0"), b"\x07\0\0\0{\"n\":1}\x09\0\0\0{\"n\":\"x\"}").unwrap();
    assert_eq!(
        read().unwrap_err().to_string(),
        "record 2 of the split `0` of `queue`: column `n`: \"x\" is no valid INT"
    );
    fs::write(directory.path().join("0"), b"\x07\0\0\0{").unwrap();
    let error = read().unwrap_err();
    assert_eq!(
        error.to_string(),
        "record 1 of the split `0` of `queue`: the segment ends within this message"
    );
    assert_eq!(error.kind(), ErrorKind::Input);
}

#[test]
fn a_column_that_the_format_cannot_hold_fails_the_job_at_its_start() {
    let directory = tempdir().unwrap();
    let program = sql!(
        "CREATE TABLE queue (yes BOOLEAN) WITH ('connector' = 'spool', 'path' = :path, 'format' = 'packed');
         INSERT INTO queue VALUES (TRUE)",
        path: &Path = directory.path(),
        use Spool,
        use Packed,
    );
    let error = program.run_blocking().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidOption);
    let expected = "the packed format: it holds INT, BIGINT, DOUBLE and STRING, and not the column `yes` BOOLEAN";
    assert_eq!(error.reason(), expected);
}

/// What happens to a job when it meets the row with this id.
#[derive(Clone, Copy)]
enum Fate {
    Stop(i64),
    Fail(i64),
    Finish,
}

/// Runs a job on its checkpoints until it has finished, and returns the first id of each run.
fn with_restarts(
    checkpoints: &Path,
    job: impl for<'a> Fn(
        &'a mut (dyn FnMut(i64) -> std::io::Result<()> + Send),
    ) -> Program<dyn Task + Send + 'a>,
) -> Vec<i64> {
    let run = |fate| {
        let (handle, mut first) = (OnceLock::<Handle>::new(), None);
        let mut see = |id| {
            first.get_or_insert(id);
            match fate {
                Fate::Stop(at) if id == at => handle.get().unwrap().stop(),
                Fate::Fail(at) if id == at => return Err(std::io::Error::other("a crash")),
                _ => {}
            }
            Ok(())
        };
        let program = job(&mut see)
            .with_checkpoints(Checkpoints::new(checkpoints).interval(Duration::from_millis(20)));
        handle.get_or_init(|| program.handle());
        assert_eq!(program.run_blocking().is_err(), matches!(fate, Fate::Fail(_)));
        first.unwrap()
    };
    [Fate::Stop(1000), Fate::Fail(15_000), Fate::Finish].map(run).into()
}

#[test]
fn jobs_resume_within_a_file_and_a_segment_and_write_each_row_once() {
    let directory = tempdir().unwrap();
    let [input, queue, output, first, second] =
        ["in", "queue", "out", "1", "2"].map(|name| directory.path().join(name));
    write_files(&input, readings(20_000));

    let into_spool = with_restarts(&first, |see| {
        sql!(
            "CREATE TABLE files (sensor STRING, id BIGINT NOT NULL, celsius DOUBLE)
             WITH ('connector' = 'filesystem', 'path' = :input, 'format' = 'packed');
             CREATE TABLE queue (sensor STRING, id BIGINT, celsius DOUBLE) WITH (
               'connector' = 'spool', 'path' = :queue, 'format' = 'packed', 'sink.delivery-guarantee' = 'exactly-once');
             EXECUTE STATEMENT SET BEGIN
               INSERT INTO queue SELECT * FROM files;
               INSERT INTO seen SELECT id FROM files;
             END",
            input: &Path = &input,
            queue: &Path = &queue,
            seen: (i64,) = |(id,)| see(id),
            use Spool,
            use Packed,
        )
    });
    let out_of_spool = with_restarts(&second, |see| {
        sql!(
            "CREATE TABLE queue (sensor STRING, id BIGINT NOT NULL, celsius DOUBLE)
             WITH ('connector' = 'spool', 'path' = :queue, 'format' = 'packed');
             CREATE TABLE files (sensor STRING, id BIGINT, celsius DOUBLE)
             WITH ('connector' = 'filesystem', 'path' = :output, 'format' = 'packed');
             EXECUTE STATEMENT SET BEGIN
               INSERT INTO files SELECT * FROM queue;
               INSERT INTO seen SELECT id FROM queue;
             END",
            queue: &Path = &queue,
            output: &Path = &output,
            seen: (i64,) = |(id,)| see(id),
            use Spool,
            use Packed,
        )
    });

    for starts in [into_spool, out_of_spool] {
        assert!(
            starts[0] == 0 && starts[1] > 1000 && (starts[1]..=15_000).contains(&starts[2]),
            "{starts:?}"
        );
    }
    assert!(read_files(&output).unwrap() == readings(20_000));
    let is_hidden = |path: &PathBuf| path.file_name().unwrap().as_encoded_bytes().starts_with(b".");
    assert!(!files_in(&queue).iter().any(is_hidden));
}
