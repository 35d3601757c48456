//! The source of another crate's connector, as that crate sees it.

use table_core::connector::{BoundednessRule, Options};
use table_core::{ChangeKind, Datum};
use table_runtime::flow::BoxError;

use super::{OptionFields, TableContext};

/// Reads one split of a connector of your own, such as a file, a shard or a range of keys.
///
/// Each reader runs on a thread of its own, so it may block. The splits of a table that ends are read
/// one after another. Those of an endless table are read side by side, each with its own watermark.
///
/// An error from any method ends the job, after the records before it.
pub trait SplitReader: Sized + 'static {
    /// The struct that derives `ConnectorDescriptor`.
    type Connector;

    /// Whether [`open`](Self::open) can go back to a position. If not, a job that resumes from a
    /// checkpoint opens its splits as a new job would.
    const CAN_REWIND: bool = true;

    /// What the table reads, such as a path or a topic, without any secret. A job refuses to resume if this
    /// has changed, since its positions would then be those of another input.
    fn origin(connector: &Self::Connector) -> String;

    /// The names of the table's splits, which must be the same in each run. It is asked when the job
    /// starts. By default there is one, whose name is empty.
    fn splits(_connector: &Self::Connector) -> Result<Vec<String>, BoxError> {
        Ok(vec![String::new()])
    }

    /// Opens a split at its start, or after a restart at a [position](Self::position) that it had.
    fn open(
        connector: &Self::Connector,
        table: &TableContext,
        split: &str,
        position: Option<&[u8]>,
    ) -> Result<Self, BoxError>;

    /// The next record. With none at hand it should not wait for long, so that the split can become
    /// idle and the thread can end with its job.
    fn read(&mut self) -> Result<Next, BoxError>;

    /// Where the next record starts. It is asked after `open` and after each record, and a checkpoint
    /// stores the last that the job has reached.
    fn position(&self) -> Vec<u8>;

    /// A checkpoint with this position is stored, so no earlier record is asked for again. It is called
    /// on another thread than the reader's, and a process that ends can leave the last calls out.
    fn acknowledge(_connector: &Self::Connector, _split: &str, _position: &[u8]) {}
}

/// What a [`SplitReader`] has found.
#[derive(Debug)]
pub enum Next {
    /// The next record.
    Record(SourceRecord),
    /// There is none yet. The reader is asked again after 20 milliseconds.
    Pending,
    /// The split has ended.
    End,
}

/// A row, a change, or a message for the table's format to decode.
#[derive(Debug)]
pub struct SourceRecord {
    pub(super) content: Content,
    pub(super) metadata: Vec<(&'static str, Datum)>,
}

#[derive(Debug)]
pub(super) enum Content {
    Change(ChangeKind, Vec<Datum>),
    Message(Vec<u8>),
}

impl SourceRecord {
    /// A new row, with a value for each of [the columns](TableContext::columns).
    pub fn row(values: Vec<Datum>) -> Self {
        Self::change(ChangeKind::Insert, values)
    }

    /// For a connector whose descriptor has a `changelog`.
    pub fn change(kind: ChangeKind, values: Vec<Datum>) -> Self {
        Self { content: Content::Change(kind, values), metadata: Vec::new() }
    }

    /// For a connector whose descriptor has `format`.
    pub fn message(bytes: Vec<u8>) -> Self {
        Self { content: Content::Message(bytes), metadata: Vec::new() }
    }

    /// Gives one of the descriptor's metadata keys a value. It is NULL otherwise.
    #[must_use]
    pub fn with_metadata(mut self, key: &'static str, value: Datum) -> Self {
        self.metadata.push((key, value));
        self
    }
}

/// A [`SplitReader`] as a trait object.
pub(super) trait AnyReader {
    fn read(&mut self) -> Result<Next, BoxError>;
    fn position(&self) -> Vec<u8>;
}

impl<R: SplitReader> AnyReader for R {
    fn read(&mut self) -> Result<Next, BoxError> {
        SplitReader::read(self)
    }

    fn position(&self) -> Vec<u8> {
        SplitReader::position(self)
    }
}

type Open =
    fn(&Options, &TableContext, &str, Option<&[u8]>) -> Result<Box<dyn AnyReader>, BoxError>;

#[derive(Clone, Copy)]
pub struct SourceCode {
    pub(super) boundedness: BoundednessRule,
    pub(super) can_rewind: bool,
    pub(super) origin: fn(&Options) -> Result<String, BoxError>,
    pub(super) splits: fn(&Options) -> Result<Vec<String>, BoxError>,
    pub(super) open: Open,
    pub(super) acknowledge: fn(&Options, &str, &[u8]),
}

impl SourceCode {
    pub const fn new<C: OptionFields, R: SplitReader<Connector = C>>(
        boundedness: BoundednessRule,
    ) -> Self {
        Self {
            boundedness,
            can_rewind: R::CAN_REWIND,
            origin: |options| Ok(R::origin(&C::from_options(options)?)),
            splits: |options| R::splits(&C::from_options(options)?),
            acknowledge: |options, split, position| {
                // The split has been opened with these options, so they are valid.
                if let Ok(connector) = C::from_options(options) {
                    R::acknowledge(&connector, split, position);
                }
            },
            open: |options, table, split, position| {
                Ok(Box::new(R::open(&C::from_options(options)?, table, split, position)?))
            },
        }
    }
}
