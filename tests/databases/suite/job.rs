//! A job that runs beside its test.

use std::fmt::{Debug, Display};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use futures::executor::block_on;
use typed_table::prelude::*;
use typed_table::{Error, Handle, Program, Summary};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Job {
    pub handle: Handle,
    thread: Option<JoinHandle<Result<Summary, Error>>>,
    changes: Arc<Mutex<Vec<String>>>,
}

impl Job {
    pub fn spawn(
        handle: Handle,
        job: impl Future<Output = Result<Summary, Error>> + Send + 'static,
    ) -> Self {
        Self { handle, thread: Some(thread::spawn(|| block_on(job))), changes: Arc::default() }
    }

    pub fn of_program(program: Program) -> Self {
        Self::spawn(program.handle(), program.run())
    }

    /// It keeps each change as Flink prints it.
    pub fn of_changes<P: Plan + Send + 'static>(query: Query<P>) -> Self
    where
        Change<P::Row>: Display,
    {
        let (handle, changes) = (query.handle(), Arc::<Mutex<Vec<String>>>::default());
        let own = changes.clone();
        let thread = thread::spawn(move || {
            let mut stream = futures::executor::block_on_stream(query.assume_stored().changelog());
            stream.by_ref().try_for_each(|change| {
                change.map(|change| own.lock().unwrap().push(change.to_string()))
            })?;
            Ok(stream.summary())
        });
        Self { handle, thread: Some(thread), changes }
    }

    /// Waits until `actual` gives what is expected, while the job goes on.
    #[track_caller]
    pub fn await_equal<T: PartialEq<E> + Debug, E: Debug>(
        &mut self,
        mut actual: impl FnMut() -> T,
        expected: E,
    ) {
        let start = Instant::now();
        while actual() != expected {
            if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
                panic!(
                    "the job has ended with {:?}",
                    thread.join().unwrap().map_err(|error| error.to_string())
                );
            }
            assert!(
                start.elapsed() < PATIENCE,
                "{:.2000} is still not {:.2000}",
                format!("{:?}", actual()),
                format!("{expected:?}")
            );
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// Waits for just these changes, in any order, and forgets them.
    #[track_caller]
    pub fn expect(&mut self, expected: &[&str]) {
        let changes = self.changes.clone();
        self.await_equal(|| changes.lock().unwrap().len() >= expected.len(), true);
        assert_eq!(
            sorted(std::mem::take(&mut *changes.lock().unwrap())),
            sorted(expected.to_vec())
        );
    }

    #[track_caller]
    pub fn stop(mut self) {
        self.handle.stop();
        self.thread.take().unwrap().join().unwrap().unwrap();
        assert_eq!(*self.changes.lock().unwrap(), [""; 0]);
    }

    /// Waits for its error.
    #[track_caller]
    pub fn failure(mut self) -> String {
        let (thread, start) = (self.thread.take().unwrap(), Instant::now());
        while !thread.is_finished() {
            assert!(start.elapsed() < PATIENCE, "the job goes on");
            thread::sleep(Duration::from_millis(10));
        }
        thread.join().unwrap().unwrap_err().to_string()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.handle.stop();
    }
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// The changes of a query that ends.
pub fn printed<P: Plan>(query: Query<P>) -> Result<Vec<String>, String>
where
    Change<P::Row>: Display,
{
    let changes = futures::executor::block_on_stream(query.changelog());
    changes
        .map(|change| change.map(|own| own.to_string()).map_err(|error| error.to_string()))
        .collect()
}

#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    assert!(!message.contains(crate::server::PASSWORD), "{message}");
}
