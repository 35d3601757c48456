//! What a decoder must know to go on in the middle of a file.

use table_core::persist::{Persist, State};

use super::JsonDecoder;
use super::document::Document;

impl State for JsonDecoder {
    fn save(&self, out: &mut Vec<u8>) {
        let Document { is_in_array, damaged_indent } = self.document;
        (is_in_array, damaged_indent.is_some()).store(out);
        (damaged_indent.unwrap_or(0), self.is_at_start).store(out);
        self.conventions.save(&self.scan.columns, out);
    }

    fn restore(&mut self, saved: &mut &[u8]) -> Option<()> {
        let (is_in_array, is_in_damage, indent, is_at_start): (_, bool, _, _) =
            Persist::load(saved)?;
        self.start_file();
        self.is_at_start = is_at_start;
        self.conventions.restore(&self.scan.columns, saved)?;
        self.document = Document { is_in_array, damaged_indent: is_in_damage.then_some(indent) };
        Some(())
    }
}
