//! Sources and sinks that users write, as plain blocking code.

mod sink;
mod source;

pub use sink::Sink;
pub use source::Source;

use crate::flow::BoxError;
