//! The sink of another crate's connector, as that crate sees it.

use table_core::connector::Options;
use table_core::{ChangeKind, Datum};
use table_runtime::flow::BoxError;

use super::{OptionFields, TableContext};

/// Writes the rows of a connector of your own.
///
/// It runs on a thread of its own, so it may block. A checkpoint waits for [`flush`](Self::flush), so
/// each row is stored at least once. For exactly once, also implement [`TwoPhaseCommit`].
///
/// An error from any method ends the job.
pub trait SinkWriter: Sized + Send + 'static {
    /// The struct that derives `ConnectorDescriptor`.
    type Connector;

    /// Is called once in each run of a job.
    fn open(connector: &Self::Connector, table: &TableContext) -> Result<Self, BoxError>;

    /// Takes the next record. It may hold it until the next flush.
    fn write(&mut self, record: SinkRecord) -> Result<(), BoxError>;

    /// Stores all that it holds. It is called when the inputs have nothing ready, before a checkpoint,
    /// and before the job ends.
    fn flush(&mut self) -> Result<(), BoxError>;
}

/// A [`SinkWriter`] whose rows become visible together with a checkpoint, and so exactly once.
///
/// ```text
/// each checkpoint   flush, prepare, (the checkpoint is stored), commit
/// each start        open, commit what the checkpoint has, abort
/// ```
///
/// `write` can be called between `prepare` and `commit`, so commit only what the bytes name. Each `INSERT`
/// into the table has a writer of its own, and after a restart one of them commits for all.
///
/// A job without checkpoints prepares and commits after each flush.
pub trait TwoPhaseCommit: SinkWriter {
    /// Makes the rows since the last call durable, but not visible, and returns all that `commit` needs
    /// to find them from another process. It is `None` if there are no such rows.
    fn prepare(&mut self) -> Result<Option<Vec<u8>>, BoxError>;

    /// Makes prepared rows visible. The next run calls it again with the same bytes, which must do no harm.
    fn commit(&mut self, prepared: &[u8]) -> Result<(), BoxError>;

    /// Discards what earlier runs with this [job id](TableContext::job_id) have left uncommitted.
    fn abort(&mut self) -> Result<(), BoxError>;
}

/// A row or a change for a [`SinkWriter`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SinkRecord {
    /// It is an insertion, unless the descriptor of the connector or its format has a `changelog`.
    pub kind: ChangeKind,
    /// One for each of [the columns](TableContext::columns).
    pub values: Vec<Datum>,
    /// The record in the table's format, if the descriptor has `format`. A NULL in the `raw` format has none.
    pub message: Option<Vec<u8>>,
}

/// A writer as a trait object. One without [`TwoPhaseCommit`] never has anything prepared.
pub(super) trait AnyWriter: Send {
    fn write(&mut self, record: SinkRecord) -> Result<(), BoxError>;
    fn flush(&mut self) -> Result<(), BoxError>;
    fn transactions(&mut self) -> Option<&mut dyn AnyTransactions>;
}

pub(super) trait AnyTransactions {
    fn prepare(&mut self) -> Result<Option<Vec<u8>>, BoxError>;
    fn commit(&mut self, prepared: &[u8]) -> Result<(), BoxError>;
    fn abort(&mut self) -> Result<(), BoxError>;
}

/// A writer, and its way to its transactions.
struct Erased<W>(W, fn(&mut W) -> Option<&mut dyn AnyTransactions>);

impl<W: SinkWriter> AnyWriter for Erased<W> {
    fn write(&mut self, record: SinkRecord) -> Result<(), BoxError> {
        self.0.write(record)
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        self.0.flush()
    }

    fn transactions(&mut self) -> Option<&mut dyn AnyTransactions> {
        self.1(&mut self.0)
    }
}

impl<W: TwoPhaseCommit> AnyTransactions for W {
    fn prepare(&mut self) -> Result<Option<Vec<u8>>, BoxError> {
        TwoPhaseCommit::prepare(self)
    }

    fn commit(&mut self, prepared: &[u8]) -> Result<(), BoxError> {
        TwoPhaseCommit::commit(self, prepared)
    }

    fn abort(&mut self) -> Result<(), BoxError> {
        TwoPhaseCommit::abort(self)
    }
}

type Open = fn(&Options, &TableContext) -> Result<Box<dyn AnyWriter>, BoxError>;

#[derive(Clone, Copy)]
pub struct SinkCode(pub(super) Open);

impl SinkCode {
    pub const fn at_least_once<C: OptionFields, W: SinkWriter<Connector = C>>() -> Self {
        Self(|options, table| {
            Ok(Box::new(Erased(W::open(&C::from_options(options)?, table)?, |_| None)))
        })
    }

    pub const fn exactly_once<C: OptionFields, W: TwoPhaseCommit<Connector = C>>() -> Self {
        Self(|options, table| {
            Ok(Box::new(Erased(W::open(&C::from_options(options)?, table)?, |writer| Some(writer))))
        })
    }
}
