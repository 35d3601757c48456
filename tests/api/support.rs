//! What the tests share.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake};

use chrono::{DateTime, NaiveDateTime};
use futures::executor::block_on_stream;
use futures::{Stream, StreamExt};
use typed_table::prelude::*;
use typed_table::{Error, Summary};

#[derive(Table, Debug, Clone, PartialEq)]
pub struct Sale {
    pub name: String,
    pub amount: i32,
}

pub fn sales(rows: &[(&str, i32)]) -> Vec<Sale> {
    rows.iter().map(|&(name, amount)| Sale { name: name.to_owned(), amount }).collect()
}

/// Each change as Flink prints it, and how the query ended.
pub fn run<P: Plan>(query: Query<P>) -> (Vec<String>, Result<Summary, Error>)
where
    Change<P::Row>: Display,
{
    let (mut changes, mut printed) = (block_on_stream(query.changelog()), Vec::new());
    for change in changes.by_ref() {
        match change {
            Ok(change) => printed.push(change.to_string()),
            Err(error) => return (printed, Err(error)),
        }
    }
    (printed, Ok(changes.summary()))
}

#[track_caller]
pub fn printed<P: Plan>(query: Query<P>) -> Vec<String>
where
    Change<P::Row>: Display,
{
    let (printed, outcome) = run(query);
    outcome.unwrap();
    printed
}

#[track_caller]
pub fn rows<P: Plan + AppendOnly>(query: Query<P>) -> Vec<P::Row> {
    block_on_stream(query.rows()).collect::<Result<_, _>>().unwrap()
}

/// The items that a stream gives before it has to wait.
#[track_caller]
pub fn ready<T>(stream: &mut (impl Stream<Item = Result<T, Error>> + Unpin)) -> Vec<T> {
    struct Woken(AtomicBool);
    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::SeqCst);
        }
    }
    let (woken, mut items) = (Arc::new(Woken(false.into())), Vec::new());
    loop {
        match stream.poll_next_unpin(&mut Context::from_waker(&woken.clone().into())) {
            Poll::Ready(Some(item)) => items.push(item.unwrap()),
            // A busy query yields, and wakes itself.
            Poll::Pending if woken.0.swap(false, Ordering::SeqCst) => {}
            _ => return items,
        }
    }
}

pub fn at(millis: i64) -> NaiveDateTime {
    DateTime::from_timestamp_millis(millis).unwrap().naive_utc()
}

/// While it lives, this thread's warnings show only if the test fails.
pub fn quietly() -> impl Sized {
    tracing::subscriber::set_default(tracing_subscriber::fmt().with_test_writer().finish())
}

/// Runs a property test once for each of a fixed list of seeds, and says which one failed.
pub fn for_seeds(mut test: impl FnMut(&mut fastrand::Rng)) {
    let _warnings = quietly();
    for seed in 0..100 {
        println!("seed {seed}");
        test(&mut fastrand::Rng::with_seed(seed));
    }
}

/// A file that lasts as long as the value.
pub struct TempFile {
    pub path: PathBuf,
    _directory: tempfile::TempDir,
}

pub fn file(name: &str, content: impl AsRef<[u8]>) -> TempFile {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join(name);
    std::fs::write(&path, content).unwrap();
    TempFile { path, _directory: directory }
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// What is said on this thread while `run` runs.
pub fn warnings(run: impl FnOnce()) -> String {
    let log = file("log", "");
    let writer = Arc::new(std::fs::File::create(&log.path).unwrap());
    tracing::subscriber::with_default(tracing_subscriber::fmt().with_writer(writer).finish(), run);
    std::fs::read_to_string(&log.path).unwrap()
}
