//! A job that watches a directory, and the means to change that directory under it.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::executor::block_on;
use futures::stream::BoxStream;

use typed_table::prelude::*;
use typed_table::{Checkpoints, Error, Handle};

use crate::support::Sale;

pub const INTERVAL: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(60);

/// A job that gives the amounts in the files of a directory.
pub struct Watch {
    scratch: tempfile::TempDir,
    pub job: Option<(Handle, BoxStream<'static, Result<i32, Error>>)>,
    markers: i32,
}

impl Watch {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir(scratch.path().join("in")).unwrap();
        Self { scratch, job: None, markers: 0 }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join("in").join(name)
    }

    pub fn checkpoints(&self) -> Checkpoints {
        Checkpoints::new(self.scratch.path().join("checkpoints")).interval(Duration::MAX)
    }

    pub fn start(&mut self) {
        self.start_at("");
    }

    pub fn start_at(&mut self, name: &str) {
        let query = sql!("SELECT amount FROM t", t: Sale = FileSystem::new(self.path(name)).watch(INTERVAL));
        let (handle, rows) =
            (query.handle(), query.with_checkpoints(self.checkpoints()).assume_stored().rows());
        self.job = Some((handle, rows.map(|row| Ok(row?.amount)).boxed()));
    }

    /// Starts a job that gives each `x` that a keyed changelog sets, and `-x` for one that it retracts.
    pub fn start_on_changes(&mut self) {
        let query = sql!(
            "CREATE TABLE t (id INT, x INT NOT NULL, PRIMARY KEY (id) NOT ENFORCED) WITH (
               'connector' = 'filesystem', 'path' = :path, 'format' = 'debezium-json',
               'source.monitor-interval' = '5 ms');
             SELECT id, x FROM t",
            path: PathBuf = self.path(""),
        );
        let handle = query.handle();
        let changes =
            query.with_checkpoints(self.checkpoints()).assume_stored().changelog().map(|change| {
                let change = change?;
                Ok(if change.to_string().starts_with('-') { -change.row.x } else { change.row.x })
            });
        self.job = Some((handle, changes.boxed()));
    }

    pub fn stop(&mut self) {
        let (handle, rows) = self.job.take().unwrap();
        handle.stop();
        assert!(block_on(rows.collect::<Vec<_>>()).is_empty());
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let mut file = File::options().append(true).create(true).open(self.path(name)).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    /// Puts a whole new file under the name.
    pub fn deliver(&self, name: &str, bytes: impl AsRef<[u8]>) {
        self.write(".next", bytes);
        self.rename(".next", name);
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// As `cp -p` does.
    pub fn copy_with_time(&self, from: &str, to: &str) {
        let modified = fs::metadata(self.path(from)).unwrap().modified().unwrap();
        fs::copy(self.path(from), self.path(".copy")).unwrap();
        let copy = File::options().write(true).open(self.path(".copy")).unwrap();
        copy.set_modified(modified).unwrap();
        self.rename(".copy", to);
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub fn next_within(&mut self, limit: Duration) -> Option<Result<i32, Error>> {
        let (start, (_, rows)) = (Instant::now(), self.job.as_mut().unwrap());
        while start.elapsed() < limit {
            match rows.poll_next_unpin(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(row) => return Some(row.expect("the job has ended")),
                Poll::Pending => std::thread::sleep(Duration::from_millis(2)),
            }
        }
        None
    }

    #[track_caller]
    pub fn next(&mut self) -> Result<i32, Error> {
        self.next_within(PATIENCE).expect("no row has come")
    }

    #[track_caller]
    pub fn gives_first(&mut self, amounts: &[i32]) {
        let given: Vec<_> = amounts.iter().map(|_| self.next().unwrap()).collect();
        assert_eq!(given, amounts);
    }

    /// The next rows are these, and then that of a file which is delivered after them.
    #[track_caller]
    pub fn gives(&mut self, amounts: &[i32]) {
        self.gives_first(amounts);
        // The scan that finds the first marker may have missed an earlier change.
        for _ in 0..2 {
            self.markers -= 1;
            self.deliver(&format!("zz{}", self.markers), csv(&[self.markers]));
            assert_eq!(self.next().unwrap(), self.markers);
        }
    }

    #[track_caller]
    pub fn is_quiet_for(&mut self, length: Duration) {
        let row = self.next_within(length);
        assert!(row.is_none(), "{row:?}");
    }

    #[track_caller]
    pub fn fails(&mut self) -> Error {
        let error = self.next().unwrap_err();
        self.job = None;
        error
    }
}

/// Its columns are in another order than the struct's, and have another separator than the default.
pub fn csv(amounts: &[i32]) -> String {
    amounts.iter().fold("amount;name\n".to_owned(), |text, amount| format!("{text}{amount};Ann\n"))
}
