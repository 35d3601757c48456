//! The `raw` format as a Rust value.

use table_core::AsRows;

use super::{CODEC, RawDecoder, descriptor as raw};
use crate::builder::{Reads, format_builder, setters};

format_builder! {
    /// The `raw` format: each line or message is the value of the table's one column.
    Raw(RawDecoder, CODEC), |_|
}

impl Reads<AsRows> for Raw {}

impl Raw {
    setters! {
        /// The character set of text, such as `ISO-8859-1`, in place of UTF-8.
        charset(name: impl Into<String>) => with(raw::CHARSET, name.into());
        /// Puts the lowest byte of a number first.
        little_endian() => with(raw::ENDIANNESS, "little-endian");
    }
}
