//! The one error of a running query.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use table_core::connector::Objection;
use table_core::persist::Persist;
use table_core::table::ColumnError;

use crate::RecordPlace;

/// A result whose error is this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error. The `?` operator makes one.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A call as it is written in the SQL, and its location.
pub type CallSite = (&'static str, &'static str);

/// Why a query stopped. The results of all earlier rows were delivered before it.
///
/// It prints its place and its cause, and its methods give the parts. The text includes that of its
/// `source`, so that it is whole wherever it is shown, and may change in any release.
///
/// ```
/// use typed_table::ErrorKind;
/// use typed_table::prelude::*;
///
/// let query = sql!("SELECT 10 / n FROM numbers", numbers(n): (i32,) = [(5,), (0,)]);
/// let error = query.collect_blocking().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Expression);
/// assert!(error.to_string().starts_with("row 2 of `numbers`: division by zero"));
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

/// The broad cause of an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a socket, a broker or standard output could not be read or written.
    Io,
    /// A record does not fit its table.
    Data,
    /// A value does not fit the Rust or SQL type on the other side of a bridge.
    Bridge,
    /// An expression failed, as in a division by zero.
    Expression,
    /// A fallible input or lookup gave an error, which is this error's `source`.
    Input,
    /// A sink or a callback gave an error, which is this error's `source`.
    Output,
    /// A value that is given at run time, or a builder's setting, does not suit its connector or job.
    InvalidOption,
    /// The job that kept a view current was dropped, a job ended before a checkpoint covered the rows
    /// that were sent to it, or an input was given a row after its end.
    Stopped,
    /// A lookup has not answered within its time limit.
    Timeout,
    /// A checkpoint is damaged, in use, or does not fit the job, or the job cannot have checkpoints.
    Checkpoint,
    /// A worker has panicked, or a process of the cluster is lost or does not fit.
    Worker,
    /// The job's state needs more memory than its limit allows.
    MemoryLimit,
}

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: String,
    record: Option<RecordPlace>,
    column: Option<String>,
    value: Option<String>,
    sql_location: Option<&'static str>,
    /// The number of the sum that has overflowed, until the error has that call's location.
    sum: Option<usize>,
    /// Whether it is a refusal to resume that names the ids which overrule it.
    is_overrulable: bool,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong: the text without its place, its column and the location of its SQL.
    pub fn reason(&self) -> &str {
        &self.0.cause
    }

    /// The file that was being read or written.
    pub fn file(&self) -> Option<&Path> {
        self.0.record.as_ref()?.file()
    }

    /// The line of [`Error::file`] or of a socket, counted from 1, on which the record starts.
    pub fn line(&self) -> Option<u64> {
        self.0.record.as_ref()?.line()
    }

    /// The topic of the Kafka message that was being read.
    pub fn topic(&self) -> Option<&str> {
        self.0.record.as_ref()?.message().map(|(topic, ..)| topic)
    }

    /// The partition of that message.
    pub fn partition(&self) -> Option<i32> {
        self.0.record.as_ref()?.message().map(|(_, partition, _)| partition)
    }

    /// The offset of that message.
    pub fn offset(&self) -> Option<i64> {
        self.0.record.as_ref()?.message().map(|(.., offset)| offset)
    }

    /// The name of the column at fault.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// The value at fault, as text.
    pub fn value(&self) -> Option<&str> {
        self.0.value.as_deref()
    }

    /// Where the expression that failed is written, as `file:line:column`.
    pub fn sql_location(&self) -> Option<&str> {
        self.0.sql_location
    }
}

/// Constructors, for the runtime and the connectors.
#[doc(hidden)]
impl Error {
    /// `cause` is the whole message apart from the record's place and the column's name.
    #[cold]
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            cause: cause.into(),
            record: None,
            column: None,
            value: None,
            sql_location: None,
            sum: None,
            is_overrulable: false,
            source: None,
        }))
    }

    /// `action` continues "cannot": "open the file".
    #[cold]
    pub fn io(action: &str, error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action}: {error}")).with_source(error.into())
    }

    /// The first place given stays: an error that passes through several readers keeps its own.
    #[cold]
    pub fn at(mut self, place: RecordPlace) -> Self {
        self.0.record.get_or_insert(place);
        self
    }

    #[cold]
    pub fn in_file(self, path: &Path) -> Self {
        self.at(RecordPlace::File { path: path.to_owned(), line: None })
    }

    #[cold]
    pub fn in_input(mut self, table: &'static str, row: u64) -> Self {
        self.0.record.get_or_insert(RecordPlace::Input { table, row });
        self
    }

    #[cold]
    pub(crate) fn in_lookup(mut self, table: &'static str, key: &str) -> Self {
        self.0.record.get_or_insert_with(|| RecordPlace::Lookup { table, key: excerpt(key) });
        self
    }

    pub fn with_column(mut self, column: &str) -> Self {
        self.0.column = Some(column.to_owned());
        self
    }

    pub fn with_value(mut self, value: impl Into<String>) -> Self {
        self.0.value = Some(value.into());
        self
    }

    #[cold]
    pub fn in_expression(mut self, sql: &str, location: &'static str) -> Self {
        self.0.cause = format!("{}, in `{sql}`", self.0.cause);
        self.0.sql_location = Some(location);
        self
    }

    pub(crate) fn of_sum(mut self, number: usize) -> Self {
        self.0.sum = Some(number);
        self
    }

    /// `sums` are the calls of the operator that the error comes from.
    #[cold]
    pub(crate) fn among_sums(mut self, sums: &[CallSite]) -> Self {
        match self.0.sum.take().and_then(|number| sums.get(number)) {
            Some(&(sql, location)) => self.in_expression(sql, location),
            None => self,
        }
    }

    /// Says first what has made this error end the job.
    #[cold]
    pub fn prefixed(mut self, occasion: &str) -> Self {
        self.0.cause = format!("{occasion}: {}", self.0.cause);
        self
    }

    /// Whether the job's state has failed, and not the row at hand, which must then not be set aside.
    #[inline]
    pub(crate) fn is_of_state(&self) -> bool {
        matches!(self.0.kind, ErrorKind::Io | ErrorKind::Checkpoint | ErrorKind::MemoryLimit)
    }

    pub(crate) fn overrulable(mut self) -> Self {
        self.0.is_overrulable = true;
        self
    }

    pub(crate) fn is_overrulable(&self) -> bool {
        self.0.is_overrulable
    }

    pub fn with_source(mut self, source: Box<dyn std::error::Error + Send + Sync>) -> Self {
        self.0.source = Some(source.into());
        self
    }
}

/// A value for a message: in quotes, on one line, and cut short if it is long.
#[doc(hidden)]
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

#[doc(hidden)]
impl From<ColumnError> for Error {
    #[cold]
    fn from(ColumnError { column, error }: ColumnError) -> Self {
        Self::new(ErrorKind::Bridge, error.to_string())
            .with_column(column)
            .with_value(error.value())
    }
}

#[doc(hidden)]
impl From<Objection> for Error {
    #[cold]
    fn from(objection: Objection) -> Self {
        Self::new(ErrorKind::InvalidOption, objection.cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.0.record {
            write!(f, "{place}: ")?;
        }
        if let Some(column) = &self.0.column {
            write!(f, "column `{column}`: ")?;
        }
        f.write_str(&self.0.cause)?;
        match self.0.sql_location {
            Some(location) => write!(f, " at {location}"),
            None => Ok(()),
        }
    }
}

/// The same text as `Display`, because this is what `unwrap` and a `main` that fails will show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

table_core::persist_variants! {
    ErrorKind { Io, Data, Bridge, Expression, Input, Output, InvalidOption, Stopped, Timeout, Checkpoint, Worker, MemoryLimit }
}

/// Only its kind and its text reach another process.
impl Persist for Error {
    fn store(&self, out: &mut Vec<u8>) {
        (self.kind(), self.to_string()).store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Some(Self::new(ErrorKind::load(saved)?, String::load(saved)?))
    }
}
