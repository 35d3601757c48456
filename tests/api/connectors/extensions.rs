//! Connectors and formats that a descriptor declares. `examples/spool` tests checkpoints and binary formats.

use std::path::Path;
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use futures::executor::block_on_stream;
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use typed_table::connector::{
    BoxError, ConnectorDescriptor, Decoder, Encoder, FormatDescriptor, Next, SinkRecord,
    SinkWriter, SourceRecord, SplitReader, TableContext,
};
use typed_table::prelude::*;
use typed_table::{Checkpoints, Datum, ErrorKind};

use super::text_in;
use crate::support::{Sale, printed, quietly, run, sales};

/// `script` has the splits, with `;` between them, and each has its records as words. After the word
/// `latest`, a reader that has no position starts at the end.
#[derive(ConnectorDescriptor)]
#[connector(name = "scripted", reader = Script, bounded_unless = "follow")]
struct Scripted {
    script: String,
    follow: bool,
}

struct Script {
    words: Vec<String>,
    next: usize,
    follows: bool,
}

impl SplitReader for Script {
    type Connector = Scripted;

    fn origin(options: &Scripted) -> String {
        format!(
            "the script that starts with `{}`",
            options.script.split([' ', ';']).next().unwrap()
        )
    }

    fn splits(options: &Scripted) -> Result<Vec<String>, BoxError> {
        Ok((0..options.script.split(';').count()).map(|number| number.to_string()).collect())
    }

    fn open(
        options: &Scripted,
        _: &TableContext,
        split: &str,
        position: Option<&[u8]>,
    ) -> Result<Self, BoxError> {
        let words = options.script.split(';').nth(split.parse()?).unwrap().split_whitespace();
        let start = if options.script.starts_with("latest") { words.clone().count() } else { 0 };
        let next = position.map_or(start, |position| position[0].into());
        Ok(Self { words: words.map(str::to_owned).collect(), next, follows: options.follow })
    }

    fn read(&mut self) -> Result<Next, BoxError> {
        let Some(word) = self.words.get(self.next) else {
            return Ok(if self.follows { Next::Pending } else { Next::End });
        };
        self.next += 1;
        Ok(Next::Record(match word.as_str() {
            "null" => SourceRecord::row(vec![Datum::Null]),
            "text" => SourceRecord::row(vec![Datum::Text("1".into())]),
            "none" => SourceRecord::row(Vec::new()),
            "delete" => SourceRecord::change(ChangeKind::Delete, vec![Datum::Integer(1)]),
            "slowly" => {
                std::thread::sleep(Duration::from_millis(100));
                return self.read();
            }
            number => SourceRecord::row(vec![Datum::Integer(number.parse()?)]),
        }))
    }

    fn position(&self) -> Vec<u8> {
        vec![self.next as u8]
    }

    fn acknowledge(options: &Scripted, split: &str, position: &[u8]) {
        ACKNOWLEDGED
            .lock()
            .unwrap()
            .push((options.script.clone(), format!("{split} at {position:?}")));
        HAS_ACKNOWLEDGED.notify_all();
    }
}

/// Each after its script.
static ACKNOWLEDGED: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());
static HAS_ACKNOWLEDGED: Condvar = Condvar::new();
const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until the script has had this many acknowledgements, and returns them.
fn acknowledged(script: &str, count: usize) -> Vec<String> {
    let own = |all: &[(String, String)]| -> Vec<_> {
        all.iter()
            .filter(|(own, _)| own == script)
            .take(count)
            .map(|(_, call)| call.clone())
            .collect()
    };
    let all = ACKNOWLEDGED.lock().unwrap();
    own(&HAS_ACKNOWLEDGED
        .wait_timeout_while(all, PATIENCE, |all| own(all).len() < count)
        .unwrap()
        .0)
}

/// Its one split is the script's first, and it cannot go back.
#[derive(ConnectorDescriptor)]
#[connector(name = "queue", reader = QueueReader, bounded_unless = "follow")]
struct Queue {
    script: String,
    follow: bool,
}

impl Queue {
    fn scripted(&self) -> Scripted {
        Scripted { script: self.script.clone(), follow: self.follow }
    }
}

struct QueueReader(Script);

impl SplitReader for QueueReader {
    type Connector = Queue;
    const CAN_REWIND: bool = false;

    fn origin(_: &Queue) -> String {
        "the queue".to_owned()
    }

    fn open(
        options: &Queue,
        table: &TableContext,
        _: &str,
        position: Option<&[u8]>,
    ) -> Result<Self, BoxError> {
        Script::open(&options.scripted(), table, "0", position).map(Self)
    }

    fn read(&mut self) -> Result<Next, BoxError> {
        self.0.read()
    }

    fn position(&self) -> Vec<u8> {
        self.0.position()
    }

    fn acknowledge(options: &Queue, _: &str, position: &[u8]) {
        Script::acknowledge(&options.scripted(), "0", position);
    }
}

fn scripted(script: &str) -> Query<impl typed_table::PlanOf<(i32,)> + AppendOnly> {
    sql!(
        "CREATE TABLE t (n INT NOT NULL) WITH ('connector' = 'scripted', 'script' = :script); SELECT n FROM t" => (i32,),
        script: &str = script,
        use Scripted,
    )
}

#[test]
fn splits_that_end_are_read_in_order_and_a_wrong_row_is_an_error() {
    assert_eq!(scripted("slowly 1 2;;3").collect_blocking().unwrap(), [(1,), (2,), (3,)]);
    for (word, cause) in [
        ("null", "column `n`: \"Null\" is no value of the type INT NOT NULL"),
        ("text", "column `n`: \"Text(\\\"1\\\")\" is no value of the type INT NOT NULL"),
        ("3000000000", "column `n`: \"Integer(3000000000)\" is no value of the type INT NOT NULL"),
        ("none", "this record has 0 values for 1 columns"),
        (
            "delete",
            "this record is a change of the kind -D, and its descriptor declares only insertions",
        ),
        ("x", "invalid digit found in string"),
    ] {
        let error = scripted(&format!("1; 2 {word}")).collect_blocking().unwrap_err();
        assert_eq!(error.to_string(), format!("record 2 of the split `1` of `t`: {cause}"));
    }
}

#[test]
fn a_reader_goes_on_from_where_it_started_and_only_in_the_same_input() {
    let directory = tempfile::tempdir().unwrap();
    let run = |script| {
        let query = scripted(script).with_checkpoints(Checkpoints::new(directory.path()));
        query.for_each(|_| {}).run_blocking()
    };
    run("latest 1").unwrap();
    let error = run("latest 1 2").unwrap_err();
    assert!(error.to_string().contains("the split `0` of `t` has more records"), "{error}");
    let error = run("5 6").unwrap_err();
    assert!(error.reason().contains("and now reads the script that starts with `5`"), "{error}");
}

#[test]
fn a_finished_job_acknowledges_its_records_and_refuses_those_that_have_come_since() {
    let directory = tempfile::tempdir().unwrap();
    let run = |script| {
        let mut count = 0;
        let query = scripted(script).with_checkpoints(Checkpoints::new(directory.path()));
        query.for_each(|_| count += 1).run_blocking().map(|_| count)
    };
    assert_eq!((run("1;2").unwrap(), run("1;2").unwrap()), (2, 0));
    assert_eq!(acknowledged("1;2", 2), ["0 at [1]", "1 at [1]"]);
    let error = run("1;2 3").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Checkpoint);
    assert!(error.to_string().contains("the split `1` of `t` has more records"), "{error}");
}

#[test]
fn a_reader_that_cannot_rewind_is_acknowledged() {
    let (directory, _warnings) = (tempfile::tempdir().unwrap(), quietly());
    let query = sql!(
        "CREATE TABLE t (n INT NOT NULL) WITH ('connector' = 'queue', 'script' = '7 8 9'); SELECT n FROM t",
        use Queue,
    );
    let query = query.with_checkpoints(Checkpoints::new(directory.path()).interval(Duration::MAX));
    query.for_each(|_| {}).run_blocking().unwrap();
    assert_eq!(acknowledged("7 8 9", 1), ["0 at [3]"]);
}

#[test]
fn an_endless_reader_has_its_start_saved_at_once() {
    let directory = tempfile::tempdir().unwrap();
    let follow = |script: &str| {
        let query = sql!(
            "CREATE TABLE t (n INT NOT NULL) WITH ('connector' = 'scripted', 'follow' = 'true', 'script' = :script);
             SELECT n FROM t" => (i32,),
            script: &str = script,
            use Scripted,
        );
        let checkpoints = Checkpoints::new(directory.path()).interval(Duration::MAX);
        (query.handle(), query.with_checkpoints(checkpoints).assume_stored().rows().boxed())
    };
    let poll = |rows: &mut BoxStream<'_, _>| {
        std::thread::sleep(Duration::from_millis(2));
        rows.next().now_or_never().flatten()
    };

    // The job is dropped, and so takes no last checkpoint.
    let ((handle, mut rows), start) = (follow("latest 1"), Instant::now());
    while handle.stats().checkpoint.is_none() {
        assert!(poll(&mut rows).is_none() && start.elapsed() < PATIENCE);
    }
    drop(rows);

    let (_, mut rows) = follow("latest 1 2");
    let first =
        std::iter::repeat_with(|| poll(&mut rows)).take_while(|_| start.elapsed() < PATIENCE);
    assert_eq!(first.flatten().next().unwrap().unwrap(), (2,));
}

#[test]
fn each_endless_split_has_its_own_watermark() {
    let query = sql!(
        "CREATE TABLE t (n INT NOT NULL, ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts)
         WITH ('connector' = 'scripted', 'follow' = 'true', 'script' = '1 25; slowly 2 3 12');
         SELECT SUM(n) AS total FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end",
        use Scripted,
    );
    assert_eq!(block_on_stream(query.rows()).next().unwrap().unwrap().total, 6);
}

/// Inserts a 1 and updates it to a 2. With `halts`, the update's second half never comes.
#[derive(ConnectorDescriptor)]
#[connector(name = "update", reader = Update, changelog = "retract", bounded_unless = "halts")]
struct OneUpdate {
    halts: bool,
}

struct Update {
    next: u8,
    halts: bool,
}

impl SplitReader for Update {
    type Connector = OneUpdate;

    fn origin(_: &OneUpdate) -> String {
        "one update".to_owned()
    }

    fn open(
        options: &OneUpdate,
        _: &TableContext,
        _: &str,
        position: Option<&[u8]>,
    ) -> Result<Self, BoxError> {
        Ok(Self { next: position.map_or(0, |position| position[0]), halts: options.halts })
    }

    fn read(&mut self) -> Result<Next, BoxError> {
        let (kind, n) = match self.next {
            0 => (ChangeKind::Insert, 1),
            1 => (ChangeKind::UpdateBefore, 1),
            _ if self.halts => return Ok(Next::Pending),
            2 => (ChangeKind::UpdateAfter, 2),
            _ => return Ok(Next::End),
        };
        self.next += 1;
        Ok(Next::Record(SourceRecord::change(kind, vec![Datum::Integer(n)])))
    }

    fn position(&self) -> Vec<u8> {
        vec![self.next]
    }
}

#[test]
fn a_checkpoint_within_an_update_loses_no_retraction_where_failed_rows_are_set_aside() {
    let (directory, mut changes) = (tempfile::tempdir().unwrap(), Vec::new());
    for halts in [true, false] {
        let query = sql!(
            "CREATE TABLE t (n INT NOT NULL) WITH ('connector' = 'update', 'halts' = :halts);
             SELECT 6 / n FROM t" => (i32,),
            halts: bool = halts,
            use OneUpdate,
            SET "table.exec.on-error" = "set-aside",
        );
        let handle = query.handle();
        if halts {
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(300));
                handle.stop();
            });
        }
        let query = query.with_checkpoints(Checkpoints::new(directory.path()));
        query.for_each(|change| changes.push(change.to_string())).run_blocking().unwrap();
    }
    assert_eq!(changes, ["+I[6]", "-D[6]", "+I[3]"]);
}

#[derive(ConnectorDescriptor, Debug)]
#[connector(name = "recorder", writer = Recording, changelog = "upsert")]
#[expect(dead_code, reason = "its `Debug` shows the fields")]
struct Recorder {
    #[option(rename = "sink.pause", default = "2 s")]
    pause: Duration,
    #[option(size)]
    buffer_size: u64,
    #[option(one_of("Fast", "safe"))]
    mode: String,
    #[option(min = -1, max = 9)]
    retries: Option<i8>,
    share: Option<f64>,
    verbose: bool,
}

struct Recording(Vec<String>);

static RECORDED: Mutex<Vec<String>> = Mutex::new(Vec::new());

impl SinkWriter for Recording {
    type Connector = Recorder;

    fn open(options: &Recorder, table: &TableContext) -> Result<Self, BoxError> {
        Ok(Self(vec![format!("{options:?} {:?}", table.primary_key())]))
    }

    fn write(&mut self, SinkRecord { kind, values, .. }: SinkRecord) -> Result<(), BoxError> {
        self.0.push(format!("{} {} {}", kind.as_str(), values[0], values[1]));
        Ok(())
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        RECORDED.lock().unwrap().append(&mut self.0);
        Ok(())
    }
}

#[test]
fn a_sink_gets_its_options_and_upserts() {
    let record = |retries| {
        let program = sql!(
            "CREATE TABLE totals (total INT, name STRING, PRIMARY KEY (name) NOT ENFORCED)
             WITH ('connector' = 'recorder', 'buffer-size' = '2 kb', 'mode' = 'FAST', 'retries' = :retries);
             INSERT INTO totals SELECT SUM(amount), name FROM sales GROUP BY name HAVING SUM(amount) < 10",
            sales: Sale = sales(&[("Ann", 1), ("Ann", 2), ("Ann", 9), ("Bo", 4)]),
            retries: i32 = retries,
            use Recorder,
        );
        program.run_blocking()
    };
    let expected = "parameter `:retries`: 'retries' takes a whole number from -1 to 9";
    assert_eq!(record(10).unwrap_err().to_string(), expected);
    record(-1).unwrap();
    let options = "Recorder { pause: 2s, buffer_size: 2048, mode: \"Fast\", retries: Some(-1), share: None, verbose: false } [1]";
    assert_eq!(*RECORDED.lock().unwrap(), [options, "+I 1 Ann", "+U 3 Ann", "-D 3 Ann", "+I 4 Bo"]);
}

/// A line is a sign and a text, and the last of a file is `end`.
#[derive(FormatDescriptor)]
#[format(name = "signed", changelog = "retract", decoder = Signs, encoder = Signs)]
struct Signed;

struct Signs;

impl Encoder for Signs {
    type Format = Signed;

    fn new(_: &Signed, _: &TableContext) -> Result<Self, BoxError> {
        Ok(Self)
    }

    fn encode(
        &mut self,
        kind: ChangeKind,
        row: &[&Datum],
        out: &mut Vec<u8>,
    ) -> Result<(), BoxError> {
        let sign = &kind.as_str()[..1];
        out.extend(format!("{sign}{}", row[0]).bytes());
        Ok(())
    }

    fn finish(self, out: &mut Vec<u8>) -> Result<(), BoxError> {
        out.extend(b"end");
        Ok(())
    }
}

impl Decoder for Signs {
    type Format = Signed;

    fn new(_: &Signed, _: &TableContext) -> Result<Self, BoxError> {
        Ok(Self)
    }

    fn decode(
        &mut self,
        line: &[u8],
        rows: &mut Vec<(ChangeKind, Vec<Datum>)>,
    ) -> Result<(), BoxError> {
        let (kind, text) = match line {
            b"end" => return Ok(()),
            [b'+', text @ ..] => (ChangeKind::Insert, text),
            [b'-', text @ ..] => (ChangeKind::Delete, text),
            _ => return Err("this line has no sign".into()),
        };
        rows.push((kind, vec![Datum::Text(str::from_utf8(text)?.into())]));
        Ok(())
    }
}

#[test]
fn a_text_format_is_framed_by_lines() {
    let directory = tempfile::tempdir().unwrap();
    let copy = |names: &[(&str, i32)]| {
        sql!(
            "CREATE TABLE t (name STRING) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'signed');
             INSERT INTO t SELECT MAX(name) FROM sales;",
            sales: Sale = sales(names),
            path: &Path = directory.path(),
            use Signed,
            from t,
        )
    };
    assert_eq!(printed(copy(&[("Ann", 1), ("Bo", 1)])), ["+I[Ann]", "-D[Ann]", "+I[Bo]"]);
    assert_eq!(text_in(directory.path()), "+Ann\n-Ann\n+Bo\nend\n");

    let error = run(copy(&[("a\nb", 1)])).1.unwrap_err();
    assert_eq!(
        error.reason(),
        "the encoder has written \"+a\\nb\", which is not one line of UTF-8"
    );
    std::fs::write(directory.path().join("a"), "+Cy\r\nDi\r\n").unwrap();
    let error = run(copy(&[("Ann", 1)])).1.unwrap_err();
    assert_eq!((error.line(), error.reason()), (Some(2), "this line has no sign"));
}
