//! The `json` format as a Rust value.

use table_core::AsRows;

use super::{CODEC, JsonDecoder, descriptor as json};
use crate::builder::{Reads, conventions, format_builder, setters};

format_builder! {
    /// The `json` format, read as people write it: keys in any letter case, objects over several
    /// lines, or all in one array. It is written as an object on each line.
    Json(JsonDecoder, CODEC), |_| json::PLAIN_DECIMALS => true
}

impl Reads<AsRows> for Json {}

impl Json {
    conventions!(json);

    setters! {
        /// Fails on an object that lacks a field, rather than read NULL.
        fail_on_missing_field() => with(json::FAIL_ON_MISSING, true);
        /// Reads a bad value as NULL, or skips its record, and counts it as damaged.
        ignore_parse_errors() => with(json::IGNORE_ERRORS, true);
        /// Writes `T` between a date and its time, rather than a space.
        iso_8601_timestamps() => with(json::TIMESTAMP_FORMAT, "ISO-8601");
        /// Does not write the fields that are NULL.
        omit_nulls() => with(json::OMIT_NULLS, true);
    }
}
