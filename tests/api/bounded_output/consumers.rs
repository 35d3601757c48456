//! Each kind of consumer, when one input row emits all the results.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use futures::executor::block_on_stream;
use typed_table::ErrorKind;
use typed_table::connector::{BoxError, Print};
use typed_table::prelude::*;

use super::{PAIRS, SIDE, Wide, assert_passes, assert_stays_small, bounded, child, wide};

#[derive(Table, Clone, Debug)]
struct Pair {
    a: i64,
    b: i64,
    text: String,
}

/// Keys that match nothing while the other inputs are read, and then the one that matches all.
fn last_matches() -> impl Iterator<Item = (i64,)> + Send {
    (0..10 * SIDE).rev().map(|k| (k,))
}

fn pairs() -> Query<impl PlanOf<Pair> + AppendOnly + Send> {
    sql!(
        "SELECT a.id AS a, b.id AS b, b.text FROM c JOIN a ON c.k = a.k JOIN b ON c.k = b.k" => Pair,
        a: Wide = wide(SIDE),
        b: Wide = wide(SIDE),
        c(k): (i64,) = last_matches(),
    )
}

/// Checks that it is given each pair once, in the order of the join.
#[derive(Default)]
struct InOrder(i64);

impl InOrder {
    fn take(&mut self, a: i64, b: i64, text: &str) {
        assert_eq!((a, b, text.len()), (self.0 / SIDE, self.0 % SIDE, 2000));
        self.0 += 1;
    }

    fn take_pair(&mut self, pair: Pair) {
        self.take(pair.a, pair.b, &pair.text);
    }

    /// Takes a line that starts with the two numbers, between any punctuation, and is as long as a text.
    fn take_line(&mut self, line: &str) {
        let mut numbers =
            line.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
        self.take(numbers.next().unwrap(), numbers.next().unwrap(), &line[..2000]);
    }

    fn finish(self) {
        assert_eq!(self.0 as usize, PAIRS);
    }
}

/// Runs `print` in a new process, whose standard output is not read at first.
fn printed_to_a_slow_reader(print: impl FnOnce()) {
    let Some(mut command) = child() else { return assert_stays_small(print) };
    let (mut process, mut seen) = (command.spawn().unwrap(), InOrder::default());
    std::thread::sleep(Duration::from_secs(1));
    for line in BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap) {
        // The first row may follow the harness's own words on their line.
        if let Some(start) = line.get(..200).and_then(|head| head.find("+I")) {
            seen.take_line(&line[start..]);
        }
    }
    assert!(process.wait().unwrap().success());
    seen.finish();
}

fn script_that_prints() -> Program {
    sql!(
        "CREATE TABLE shown (a BIGINT, b BIGINT, text STRING) WITH ('connector' = 'print');
         INSERT INTO shown SELECT a.id, b.id, b.text FROM c JOIN a ON c.k = a.k JOIN b ON c.k = b.k",
        a: Wide = wide(SIDE),
        b: Wide = wide(SIDE),
        c(k): (i64,) = last_matches(),
    )
}

#[test]
fn the_print_connector() {
    printed_to_a_slow_reader(|| drop(script_that_prints().run_blocking().unwrap()));
}

#[cfg(feature = "parallel")]
#[test]
fn the_print_connector_on_two_workers() {
    printed_to_a_slow_reader(|| {
        drop(script_that_prints().with_parallelism(2).run_blocking().unwrap())
    });
}

#[test]
fn a_printed_table() {
    printed_to_a_slow_reader(|| {
        // The first text is enough to make its column wide.
        let query = sql!("SELECT a, b, IF(a + b = 0, text, '') FROM pairs", pairs: Pair = pairs());
        query.print().run_blocking().unwrap();
    });
}

#[test]
fn a_file() {
    bounded(|| {
        let directory = tempfile::tempdir().unwrap();
        let program = sql!(
            "CREATE TABLE kept (line STRING) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'raw');
             INSERT INTO kept SELECT CONCAT_WS(',', CAST(a.id AS STRING), CAST(b.id AS STRING), b.text)
             FROM c JOIN a ON c.k = a.k JOIN b ON c.k = b.k",
            a: Wide = wide(SIDE),
            b: Wide = wide(SIDE),
            c(k): (i64,) = last_matches(),
            path: &std::path::Path = directory.path(),
        );
        program.run_blocking().unwrap();
        let mut parts =
            Vec::from_iter(directory.path().read_dir().unwrap().map(|part| part.unwrap().path()));
        parts.sort();
        let mut seen = InOrder::default();
        for part in parts {
            let lines = BufReader::new(std::fs::File::open(part).unwrap()).lines();
            lines.for_each(|line| seen.take_line(&line.unwrap()));
        }
        seen.finish();
    });
}

struct Blocking(InOrder);

impl typed_table::connector::Sink for Blocking {
    type Item = Pair;

    fn write(&mut self, pair: Pair) -> Result<(), BoxError> {
        self.0.take_pair(pair);
        Ok(())
    }

    fn close(&mut self) -> Result<(), BoxError> {
        std::mem::take(&mut self.0).finish();
        Ok(())
    }
}

#[test]
fn sinks_from_rust() {
    printed_to_a_slow_reader(|| {
        let (mut called, (sender, receiver)) =
            (InOrder::default(), futures::channel::mpsc::channel(8));
        let receiving = std::thread::spawn(|| {
            let mut received = InOrder::default();
            block_on_stream(receiver).for_each(|pair| received.take_pair(pair));
            received
        });
        let program = sql!(
            "CREATE VIEW pairs AS SELECT a.id AS a, b.id AS b, b.text FROM c JOIN a ON c.k = a.k JOIN b ON c.k = b.k;
             EXECUTE STATEMENT SET BEGIN
               INSERT INTO closure SELECT * FROM pairs;
               INSERT INTO channel SELECT * FROM pairs;
               INSERT INTO blocking SELECT * FROM pairs;
               INSERT INTO builder SELECT * FROM pairs;
             END",
            a: Wide = wide(SIDE),
            b: Wide = wide(SIDE),
            c(k): (i64,) = last_matches(),
            closure: Pair = |pair| called.take_pair(pair),
            channel: Pair = sender,
            blocking: Pair = Blocking(InOrder::default()),
            builder: Pair = Print::new(),
        );
        program.run_blocking().unwrap();
        called.finish();
        receiving.join().unwrap().finish();
    });
}

#[test]
fn a_stream_whose_temporary_file_has_no_name() {
    let directory = tempfile::tempdir().unwrap();
    if let Some(mut command) = child() {
        return assert_passes(command.env("TMPDIR", directory.path()));
    }
    drop(directory);
    assert_stays_small(|| {
        let (mut rows, mut seen) = (block_on_stream(pairs().rows()), InOrder::default());
        seen.take_pair(rows.next().unwrap().unwrap());
        assert_eq!(std::env::temp_dir().read_dir().unwrap().count(), 0);
        rows.for_each(|pair| seen.take_pair(pair.unwrap()));
        seen.finish();
    });
}

#[test]
fn a_temporary_file_that_cannot_be_written_fails_the_job_after_the_rows_so_far() {
    if let Some(mut command) = child() {
        return assert_passes(command.env("TMPDIR", "/dev/null/spill"));
    }
    let (mut rows, mut seen) = (block_on_stream(pairs().rows()), InOrder::default());
    let error = rows.try_for_each(|pair| pair.map(|pair| seen.take_pair(pair))).unwrap_err();
    assert!(seen.0 > 1000 && rows.next().is_none());
    assert_eq!(error.kind(), ErrorKind::Io);
    let message = error.to_string();
    assert!(
        message.contains("a temporary file in /dev/null/spill") && message.contains("set TMPDIR"),
        "{message}"
    );
}

#[test]
fn a_query_that_feeds_another() {
    bounded(|| {
        let mut seen = InOrder::default();
        let outer = sql!("SELECT a, b, text FROM pairs", pairs: Pair = pairs());
        outer
            .for_each(|change| seen.take(change.row.a, change.row.b, change.row.text))
            .run_blocking()
            .unwrap();
        seen.finish();
    });
}

#[test]
fn a_view_whose_rows_change_many_times_in_one_update() {
    bounded(|| {
        let query = sql!(
            "SELECT b.id, b.text, COUNT(*) FROM c JOIN a ON c.k = a.k JOIN b ON c.k = b.k GROUP BY b.id, b.text" => (i64, String, i64),
            a: Wide = wide(SIDE),
            b: Wide = wide(SIDE),
            c(k): (i64,) = last_matches(),
        );
        let (view, job) = query.materialize();
        assert!(job.run_blocking().unwrap().losses().is_empty());
        assert_eq!(
            view.rows(),
            Vec::from_iter(wide(SIDE).into_iter().map(|row| (row.id, row.text, SIDE)))
        );
    });
}

#[test]
fn upserts_of_more_keys_than_fit_in_memory() {
    #[derive(Table)]
    struct Member {
        #[table(primary_key)]
        id: i64,
        club: i64,
    }

    #[derive(Table)]
    struct Club {
        #[table(primary_key)]
        id: i64,
        motto: String,
    }

    const MEMBERS: i64 = 20_000;
    bounded(|| {
        let change =
            |kind, id, motto: &str| Change::new(kind, Club { id, motto: motto.repeat(5000) });
        let others = (1..2 * MEMBERS).map(|id| change(ChangeKind::Insert, id, ""));
        let steps =
            [(ChangeKind::Insert, "a"), (ChangeKind::UpdateAfter, "b"), (ChangeKind::Delete, "b")];
        let query = sql!(
            "SELECT m.id, c.motto FROM members AS m JOIN clubs AS c ON m.club = c.id" => (i64, String),
            members: Member = (0..MEMBERS).map(|id| Member { id, club: 0 }),
            clubs: Change<Club> = others.chain(steps.map(|(kind, motto)| change(kind, 0, motto))),
        );
        let mut upserts = block_on_stream(query.upserts());
        for (kind, motto) in steps {
            let motto = motto.repeat(5000);
            for id in 0..MEMBERS {
                let Change { kind: seen, row } = upserts.next().unwrap().unwrap();
                assert_eq!((seen, row.0, row.1 == motto), (kind, id, true));
            }
        }
        assert!(upserts.next().is_none());
    });
}
