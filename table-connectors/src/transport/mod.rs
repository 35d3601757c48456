//! Reads streams of bytes, such as files and connections, in any format.
//!
//! A connector makes a [`TextSplit`] of each stream, and has a thread supply its bytes. The
//! [`TextReader`] decodes them on the job's thread, or hands them off to workers.

pub mod chunks;
mod cursor;
mod ranges;
mod read_ahead;
mod reader;
mod split;
mod subsplit;

pub use read_ahead::ReadAhead;
pub use reader::TextReader;
pub use split::{INVALID_BYTE, Piece, Supply, TextSplit};
pub use subsplit::decode_all;
