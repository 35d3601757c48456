//! Connectors and formats of other crates.
//!
//! Such a crate implements the small, blocking traits of this module, over dynamic values. The
//! adapters here put them behind the contracts that the library's own connectors implement.

mod declaration;
mod decoder;
mod encoder;
mod reader;
mod sink;
mod source;
mod table;
mod values;
mod writer;

pub use declaration::{
    ConnectorCode, FormatCode, FromOption, IsDescriptor, OptionFields, required,
};
pub use decoder::{BinaryDecoder, Decoder, LineDecoder};
pub use encoder::Encoder;
pub use reader::{Next, SourceCode, SourceRecord, SplitReader};
pub use sink::{AtLeastOnceSink, ExactlyOnceSink};
pub use source::ExtensionSource;
pub use table::TableContext;
pub use writer::{SinkCode, SinkRecord, SinkWriter, TwoPhaseCommit};

use table_runtime::flow::BoxError;
use table_runtime::{Error, ErrorKind};

/// The error of another crate's code becomes the source of ours.
#[cold]
fn failed(kind: ErrorKind) -> impl Fn(BoxError) -> Error {
    move |error| match error.downcast::<Error>() {
        Ok(ours) => *ours,
        Err(theirs) => Error::new(kind, theirs.to_string()).with_source(theirs),
    }
}
