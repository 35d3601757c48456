//! What a decoder must know to go on in the middle of a file.

use table_core::persist::{Persist, State};

use super::CsvDecoder;
use super::header;
use super::layout::Layout;

/// Checkpoints of format 1 have each field's decimal mark in the header, and nothing after that.
type MarksOfFormat1 = Vec<(usize, usize)>;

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
                MarksOfFormat1::new(),
            )
        });
        header.store(out);
        self.conventions.save(&self.scan.columns, out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        (self.empty_rows, self.lines_above_header, self.repeated_headers) = Persist::load(saved)?;
        (self.is_at_start, self.is_in_skipped_quotes) = Persist::load(saved)?;
        let header = Option::<(Vec<String>, u32, _, _, MarksOfFormat1)>::load(saved)?;
        let mut marks = MarksOfFormat1::new();
        if let Some((names, delimiter, is_spaced, quotes_mean_text, saved_marks)) = header {
            let positions = header::positions(&names, &self.scan, &self.reading).ok()?;
            (self.dialect.delimiter, self.dialect.is_spaced, self.reading.quotes_mean_text) =
                (delimiter.try_into().ok()?, is_spaced, quotes_mean_text);
            (self.layout, marks) = (Layout::of_header(names, positions), saved_marks);
        }
        self.forget_conventions();
        for (position, mark) in marks {
            if let Some(column) = self.layout.positions.iter().position(|own| *own == position) {
                self.conventions.restore_mark(column, mark)?;
            }
        }
        if saved.is_empty() {
            return Some(());
        }
        self.conventions.restore(&self.scan.columns, saved)
    }
}
