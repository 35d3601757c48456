//! The `csv` format as a Rust value.

use table_core::AsRows;

use super::{CODEC, CsvDecoder, descriptor as csv};
use crate::builder::{Reads, conventions, format_builder, setters};

format_builder! {
    /// The `csv` format, read as people write it. A file has a header, by whose names the columns
    /// are matched. The lines of a socket and the messages of a broker have the table's order.
    Csv(CsvDecoder, CODEC), |is_file| csv::HEADER => is_file, csv::LOOSE => true, csv::SCIENTIFIC => false
}

impl Reads<AsRows> for Csv {}

impl Csv {
    conventions!(csv);

    setters! {
        /// Whether the first line names the columns. That is the default for a file. A message has no header.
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
