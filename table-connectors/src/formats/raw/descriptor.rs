//! What the planner knows of the `raw` format.

use table_core::connector::{FORMAT, FormatDescriptor, Key, Kind, Objection};
use table_core::{Field, TypeKind};

pub static DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    options: &[CHARSET, ENDIANNESS],
    check_options: |_, columns, _| check(columns),
    holds,
    ..FormatDescriptor::new("raw", "format::raw::RawDecoder")
};

pub const CHARSET: Key = Key::with_default("raw.charset", Kind::Charset, "UTF-8");
pub const ENDIANNESS: Key =
    Key::optional("raw.endianness", Kind::Choice(&["big-endian", "little-endian"]));

fn check(columns: &[Field]) -> Result<(), Objection> {
    if columns.len() != 1 {
        let cause = format!("the raw format holds one column, and is given {}", columns.len());
        return Err(Objection::new(FORMAT.name, cause));
    }
    Ok(())
}

fn holds(kind: &TypeKind) -> bool {
    kind.is_text()
        || kind.is_binary()
        || kind.is_integer()
        || kind.is_float()
        || *kind == TypeKind::Boolean
}
