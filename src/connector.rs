//! Connectors, formats and your own sources and sinks, as the tables of a query in Rust.
//!
//! Each builder does what a `CREATE TABLE … WITH (…)` does in a script. The columns are those of
//! the struct that the table is bound as. To add a connector or a format that `CREATE TABLE` can name,
//! start at [`ConnectorDescriptor`] or [`FormatDescriptor`].
//!
//! ```
//! use typed_table::connector::{Datagen, FileSystem, Generate, Json};
//! use typed_table::prelude::*;
//!
//! #[derive(Table)]
//! struct Reading {
//!     id: i64,
//!     degrees: i32,
//! }
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let directory = scratch.path();
//! let sensor = Datagen::new().sequence("id", 1..=100).column("degrees", Generate::between(-5..=30));
//! let archive = FileSystem::new(directory).format(Json::new());
//! sql!(
//!     "INSERT INTO archive SELECT * FROM sensor",
//!     sensor: Reading = sensor,
//!     archive: Reading = archive.clone(),
//! )
//! .run_blocking()?;
//!
//! let mut count = 0;
//! let query = sql!("SELECT COUNT(*) AS n FROM archive", archive: Reading = archive, batch);
//! query.for_each(|change| count = change.row.n).run_blocking()?;
//! assert_eq!(count, 100);
//! # Ok::<(), typed_table::Error>(())
//! ```

pub use table_connectors::builder::{Bounded, Format, Unbounded};
pub use table_connectors::builders::*;
pub use table_connectors::extension::{
    Decoder, Encoder, Next, SinkRecord, SinkWriter, SourceRecord, SplitReader, TableContext,
    TwoPhaseCommit,
};
#[doc = include_str!("connector_descriptor.md")]
pub use table_macros::ConnectorDescriptor;
#[doc = include_str!("format_descriptor.md")]
pub use table_macros::FormatDescriptor;
pub use table_runtime::api::sink::{AsyncSink, Sink, TwoPhaseSink};
pub use table_runtime::api::source::Source;
pub use table_runtime::flow::BoxError;
