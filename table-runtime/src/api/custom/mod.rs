//! Sources that users write, as plain blocking code.

mod source;

pub use source::Source;

use crate::flow::BoxError;
