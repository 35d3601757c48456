//! The async sinks that users write.

use table_core::persist::Persist;

use crate::api::source::Position;
use crate::flow::BoxError;

/// A sink of your own, in async code. It gets batches, and no checkpoint is stored until it has
/// stored theirs. So after a crash it gets each row at least once.
///
/// Give it to [`Query::write_to`](crate::api::Query::write_to), or bind it as the table of an `INSERT`.
/// It runs on the job's task, one call at a time, while the job gathers the next batch.
///
/// ```
/// use std::collections::HashMap;
/// use std::sync::{Arc, Mutex};
///
/// use typed_table::connector::{AsyncSink, BoxError};
/// use typed_table::prelude::*;
///
/// struct Totals(Arc<Mutex<HashMap<String, i32>>>);
///
/// impl AsyncSink for Totals {
///     type Item = Change<(String, i32)>;
///
///     async fn write(&mut self, batch: Vec<Self::Item>) -> Result<(), BoxError> {
///         let mut totals = self.0.lock().unwrap();
///         for Change { kind, row: (name, total) } in batch {
///             match kind {
///                 ChangeKind::Delete => totals.remove(&name),
///                 _ => totals.insert(name, total),
///             };
///         }
///         Ok(())
///     }
/// }
///
/// let totals = Arc::default();
/// let query = sql!(
///     "SELECT name, SUM(price) FROM sales GROUP BY name" => (String, i32),
///     sales(name, price): (&str, i32) = [("Ann", 12), ("Ann", 18)],
/// );
/// query.write_to(Totals(Arc::clone(&totals))).run_blocking()?;
/// assert_eq!(totals.lock().unwrap()["Ann"], 30);
/// # Ok::<(), typed_table::Error>(())
/// ```
///
/// # Batches
///
/// A batch is never empty. It leaves when it has 1,024 items, when the inputs have nothing ready, at a
/// checkpoint, or about 100 ms after its first item.
///
/// If the items are changes, and the query's result or the `INSERT`'s table has a key, they are upserts.
/// A batch then has one change for each key: `+I` and `+U` set its row, and `-D` removes it, if it is there.
/// Without a key, a batch has every change, in order.
pub trait AsyncSink: Send + 'static {
    /// A [`Change`](table_core::Change) of a row, or just the row if rows are only added.
    type Item: Send + 'static;

    /// Takes a batch. It may keep the items in a buffer, if [`flush`](Self::flush) stores that.
    ///
    /// # Errors
    ///
    /// An error ends the job.
    fn write(
        &mut self,
        batch: Vec<Self::Item>,
    ) -> impl Future<Output = Result<(), BoxError>> + Send;

    /// Stores all that `write` has kept. It is called before each checkpoint, and before the job ends,
    /// whether well or not. A job without checkpoints also calls it when its inputs have nothing ready.
    ///
    /// # Errors
    ///
    /// An error ends the job.
    fn flush(&mut self) -> impl Future<Output = Result<(), BoxError>> + Send {
        async { Ok(()) }
    }
}

/// An async sink that stores each row exactly once, by transactions that commit with the checkpoints.
/// It is used as an [`AsyncSink`] is, and gets the same batches.
///
/// ```text
/// each checkpoint   write, write, … ─▶ prepare ─▶ the checkpoint is stored ─▶ commit
/// each start        commit what the checkpoint has ─▶ abort
/// ```
///
/// No `write` comes between a `prepare` and its `commit`, so one connection is enough. In a job without
/// checkpoints, each batch is prepared and committed at once. An error of any method ends the job.
pub trait TwoPhaseSink: Send + 'static {
    /// See [`AsyncSink::Item`].
    type Item: Send + 'static;

    /// What `commit` needs to find a transaction again, such as its name. The checkpoint stores it.
    type Prepared: Position + Send;

    /// Adds a batch to the open transaction, or begins one with it.
    fn write(
        &mut self,
        batch: Vec<Self::Item>,
    ) -> impl Future<Output = Result<(), BoxError>> + Send;

    /// Ends the open transaction so that it outlasts a crash, but is not yet visible. `name` is its
    /// alone, starts with the name of the job, and has only ASCII letters, digits and hyphens.
    fn prepare(
        &mut self,
        name: &str,
    ) -> impl Future<Output = Result<Self::Prepared, BoxError>> + Send;

    /// Makes a prepared transaction visible. A job that starts calls it again for the last one, so it must
    /// succeed, and do nothing, if that is already committed.
    fn commit(
        &mut self,
        prepared: Self::Prepared,
    ) -> impl Future<Output = Result<(), BoxError>> + Send;

    /// Discards each uncommitted transaction whose name starts with `job`. No checkpoint has those, and
    /// their rows come again.
    fn abort(&mut self, job: &str) -> impl Future<Output = Result<(), BoxError>> + Send;
}

/// An [`AsyncSink`] or a [`TwoPhaseSink`], as their [writer](super::writer) sees them. `Via` is inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no `AsyncSink` or `TwoPhaseSink`",
    note = "for a closure, use `.for_each(…)`; for an async closure, a sender, a `futures::Sink` or a connector, use an `INSERT`"
)]
#[doc(hidden)]
pub trait BatchSink<Via>: Send + 'static {
    type Item: Send + 'static;

    const IS_TWO_PHASE: bool;

    /// Gives bytes for [`Call::Store`], if they have to be committed.
    fn call(
        &mut self,
        call: Call<Self::Item>,
    ) -> impl Future<Output = Result<Option<Vec<u8>>, BoxError>> + Send;
}

pub enum Call<Item> {
    Write(Vec<Item>),
    /// A flush, or the preparation of a transaction with this name.
    Store(String),
    Commit(Vec<u8>),
    /// With the name of the job.
    Abort(String),
}

pub struct OnePhase;

pub struct TwoPhase;

#[diagnostic::do_not_recommend]
impl<S: AsyncSink> BatchSink<OnePhase> for S {
    type Item = S::Item;

    const IS_TWO_PHASE: bool = false;

    async fn call(&mut self, call: Call<S::Item>) -> Result<Option<Vec<u8>>, BoxError> {
        match call {
            Call::Write(batch) => self.write(batch).await?,
            Call::Store(_) => self.flush().await?,
            Call::Commit(_) | Call::Abort(_) => {}
        }
        Ok(None)
    }
}

#[diagnostic::do_not_recommend]
impl<S: TwoPhaseSink> BatchSink<TwoPhase> for S {
    type Item = S::Item;

    const IS_TWO_PHASE: bool = true;

    async fn call(&mut self, call: Call<S::Item>) -> Result<Option<Vec<u8>>, BoxError> {
        match call {
            Call::Write(batch) => self.write(batch).await?,
            Call::Store(name) => {
                let mut bytes = Vec::new();
                self.prepare(&name).await?.store(&mut bytes);
                return Ok(Some(bytes));
            }
            Call::Commit(bytes) => {
                let mut rest = &bytes[..];
                let prepared = S::Prepared::load(&mut rest).filter(|_| rest.is_empty());
                let other_type = "the checkpoint has a transaction of another type than `Prepared`";
                self.commit(prepared.ok_or(other_type)?).await?;
            }
            Call::Abort(job) => self.abort(&job).await?,
        }
        Ok(None)
    }
}
