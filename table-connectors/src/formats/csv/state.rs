//! What a decoder must know to go on in the middle of a file.

use table_core::persist::{Persist, State};

use super::layout::Layout;
use super::{CsvDecoder, header};

/// The header's names are saved, and not the columns' places, since the job may come to read others.
impl State for CsvDecoder {
    fn save(&self, out: &mut Vec<u8>) {
        (self.empty_rows, self.lines_above_header, self.repeated_headers).store(out);
        (self.is_at_start, self.is_in_skipped_quotes).store(out);
        let names = &self.layout.names;
        let header = (!self.is_at_start && !names.is_empty()).then(|| {
            (
                names.clone(),
                u32::from(self.dialect.delimiter),
                self.dialect.is_spaced,
                self.reading.quotes_mean_text,
            )
        });
        header.store(out);
        self.conventions.save(&self.scan.columns, out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        (self.empty_rows, self.lines_above_header, self.repeated_headers) = Persist::load(saved)?;
        (self.is_at_start, self.is_in_skipped_quotes) = Persist::load(saved)?;
        let header = Option::<(Vec<String>, u32, _, _)>::load(saved)?;
        if let Some((names, delimiter, is_spaced, quotes_mean_text)) = header {
            let positions = header::positions(&names, &self.scan, &self.reading).ok()?;
            (self.dialect.delimiter, self.dialect.is_spaced, self.reading.quotes_mean_text) =
                (delimiter.try_into().ok()?, is_spaced, quotes_mean_text);
            self.layout = Layout::of_header(names, positions);
        }
        self.forget_conventions();
        self.conventions.restore(&self.scan.columns, saved)
    }
}
