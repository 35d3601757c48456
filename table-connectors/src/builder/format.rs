//! The formats.

use table_core::connector::{
    FORMAT, FormatKind, LOOSE, Options, csv, debezium, json, raw, spelling,
};
use table_core::{AsChanges, AsRows};

use super::setters;
use crate::format::Decoder;
use crate::{CsvDecoder, DebeziumDecoder, JsonDecoder, RawDecoder};

/// [`Csv`], [`Json`], [`DebeziumJson`] or [`Raw`]. No other type can implement it.
pub trait Format: sealed::Format {}

/// A format that can be read into a table that is bound as rows, or as `Change<…>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` holds changes, so bind its table as `Change<…>`"
)]
#[doc(hidden)]
pub trait Reads<Form>: Format {}

/// A format that can hold a table that is bound as rows, or as `Change<…>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` holds rows, and only `DebeziumJson` holds changes"
)]
#[doc(hidden)]
pub trait Writes<Form>: Format {}

pub(super) mod sealed {
    pub trait Format {
        type Decoder: super::Decoder;

        /// `is_file` says whether there can be a header.
        fn options(&self, is_file: bool) -> super::Options;
    }
}

impl<F: Format> Reads<AsChanges> for F {}
impl<F: Format> Writes<AsRows> for F {}
impl Reads<AsRows> for Csv {}
impl Reads<AsRows> for Json {}
impl Reads<AsRows> for Raw {}
impl Writes<AsChanges> for DebeziumJson {}

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident($decoder:ty, $kind:ident) with $($key:expr => $value:expr),*;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default)]
        #[must_use]
        pub struct $name {
            options: Options,
        }

        impl $name {
            /// The format with its defaults.
            pub fn new() -> Self {
                Self::default()
            }
        }

        impl Format for $name {}

        impl sealed::Format for $name {
            type Decoder = $decoder;

            fn options(&self, is_file: bool) -> Options {
                let defaults = Options::default().with(FORMAT, FormatKind::$kind.name())$(.with($key, $value))*;
                defaults.with(csv::HEADER, is_file).with_all("", &self.options)
            }
        }
    )*};
}

formats! {
    /// The `csv` format, read as people write it. A file has a header, by whose names the columns
    /// are matched. The lines of a socket and the messages of Kafka have the table's order.
    Csv(CsvDecoder, Csv) with LOOSE => true, csv::SCIENTIFIC => false;
    /// The `json` format, read as people write it: keys in any letter case, objects over several
    /// lines, or all in one array. It is written as an object on each line.
    Json(JsonDecoder, Json) with json::PLAIN_DECIMALS => true;
    /// The `debezium-json` format, whose records are changes.
    ///
    /// Decimals need `decimal.handling.mode=string` on Debezium's connector. By default, it writes
    /// dates, and times and timestamps without a zone, as counts: read those as integers.
    DebeziumJson(DebeziumDecoder, Debezium) with json::PLAIN_DECIMALS => true;
    /// The `raw` format: each line or message is the value of the table's one column.
    Raw(RawDecoder, Raw) with;
}

/// Declares the methods that state how numbers and dates are written.
macro_rules! conventions {
    ($options:ident) => {
        setters! {
            /// States that in text, `1.250` is a fraction and `1,250` a whole number.
            decimal_point() => with($options::DECIMAL_MARK, spelling::POINT);
            /// States that in text, `1,250` is a fraction and `1.250` a whole number.
            decimal_comma() => with($options::DECIMAL_MARK, spelling::COMMA);
            /// States that `03/04/2024` is the 3rd of April.
            day_first() => with($options::DATE_ORDER, spelling::DAY_FIRST);
            /// States that `03/04/2024` is the 4th of March.
            month_first() => with($options::DATE_ORDER, spelling::MONTH_FIRST);
        }
    };
}

impl Csv {
    conventions!(csv);

    setters! {
        /// Whether the first line names the columns. That is the default for a file. Kafka has no header.
        header(has_header: bool) => with(csv::HEADER, has_header);
        /// The ASCII character between fields. A header shows it otherwise, and it is `,` without one.
        delimiter(delimiter: char) => with(csv::DELIMITER, delimiter);
        /// The ASCII character around fields, in place of `"`.
        quote(quote: char) => with(csv::QUOTE, quote);
        /// Takes quotes for ordinary characters.
        without_quotes() => with(csv::NO_QUOTE, true);
        /// The ASCII character that takes away the meaning of the next, such as `\`.
        escape(escape: char) => with(csv::ESCAPE, escape);
        /// The ASCII character between the parts of an array or a row, in place of `;`.
        element_delimiter(delimiter: char) => with(csv::ELEMENT_DELIMITER, delimiter);
        /// The text that stands for NULL, such as `NA`.
        null_literal(text: impl Into<String>) => with(csv::NULL_LITERAL, text.into());
        /// Passes over lines that start with `#`.
        allow_comments() => with(csv::COMMENTS, true);
        /// Keeps the spaces around text that is not in quotes.
        keep_spaces() => with(csv::TRIM_SPACES, false);
        /// Writes and reads text such as `=1+1` as it is. By default, a file with a header has an
        /// apostrophe before such text, so that a spreadsheet does not run it.
        keep_formulas() => with(csv::ESCAPE_FORMULAS, false);
        /// Reads a bad value as NULL, or skips its record, and counts it as damaged.
        ignore_parse_errors() => with(csv::IGNORE_ERRORS, true);
    }
}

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

impl DebeziumJson {
    conventions!(json);

    setters! {
        /// Reads each change from `payload`, which stands beside its `schema`.
        schema_included() => with(debezium::HAS_SCHEMA, true);
        /// Reads a bad value as NULL, or skips its record, and counts it as damaged.
        ignore_parse_errors() => with(debezium::IGNORE_ERRORS, true);
        /// Writes `T` between a date and its time, rather than a space.
        iso_8601_timestamps() => with(json::TIMESTAMP_FORMAT, "ISO-8601");
    }
}

impl Raw {
    setters! {
        /// The character set of text, such as `ISO-8859-1`, in place of UTF-8.
        charset(name: impl Into<String>) => with(raw::CHARSET, name.into());
        /// Puts the lowest byte of a number first.
        little_endian() => with(raw::ENDIANNESS, "little-endian");
    }
}
