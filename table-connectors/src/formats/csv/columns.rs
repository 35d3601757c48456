//! Picks the cells that a query reads from a record's fields.

use table_core::ChangeKind;
use table_runtime::Result;
use table_runtime::io::source::Scan;

use super::cell::{CsvCell, Reading};
use super::layout::Layout;
use crate::codec::cell::Cell;
use crate::codec::conventions::Conventions;
use crate::codec::plain::{Plain, Substring};
use crate::codec::{Damage, Rows};
use crate::framing::marks::Marked;

#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub layout: &'a Layout,
    pub reading: &'a Reading,
    pub conventions: &'a Conventions,
    pub scan: &'a Scan,
}

impl<'a> Columns<'a> {
    /// `quoted` says for each field whether it was in quotes, or is empty if none was.
    #[inline(always)]
    pub fn give(
        self,
        fields: Marked<'a>,
        quoted: &[bool],
        rows: &mut impl Rows,
        damage: &mut Damage,
    ) -> Result<()> {
        let is_literal = self.reading.is_literal() && self.conventions.are_plain();
        let positions = &self.layout.positions[..];
        rows.take(
            Some(ChangeKind::Insert),
            &self.scan.columns,
            #[inline(always)]
            move |column| match is_literal {
                true => match fields.range(positions[column]) {
                    Some(range) => Plain::Text(Substring::new(fields.text, range)),
                    None => Plain::Null,
                },
                false => match self.plain_text(fields, quoted, column) {
                    Some(text) => Plain::Text(Substring::new(text, 0..text.len())),
                    None if self.is_null(fields, quoted, column) => Plain::Null,
                    None => Plain::Other,
                },
            },
            self.cells(fields, quoted),
            damage,
        )
        .map(drop)
    }

    /// A closure that was written in `give` would have another type for each output, and all that
    /// takes it would be compiled again for each query.
    #[inline(always)]
    fn cells(self, fields: Marked<'a>, quoted: &[bool]) -> impl Fn(usize) -> CsvCell<'a> {
        move |column| self.cell(fields, quoted, column)
    }

    /// It gives no [`Plain`], which would come back through the stack, and take the literal ones with it.
    fn plain_text(self, fields: Marked<'a>, quoted: &[bool], column: usize) -> Option<&'a str> {
        self.cell(fields, quoted, column).plain_text()
    }

    fn is_null(self, fields: Marked<'a>, quoted: &[bool], column: usize) -> bool {
        self.cell(fields, quoted, column).is_null()
    }

    fn cell(self, fields: Marked<'a>, quoted: &[bool], column: usize) -> CsvCell<'a> {
        let position = self.layout.positions[column];
        let (text, is_quoted) = (fields.part(position), quoted.get(position) == Some(&true));
        CsvCell {
            text: if self.reading.trims && !is_quoted {
                text.map(|text| text.trim_matches(' '))
            } else {
                text
            },
            is_quoted,
            is_forgiving: false,
            is_part: false,
            conventions: self.conventions.of(column),
            data_type: self.scan.columns[column].1.data_type(),
            reading: self.reading,
        }
    }
}
