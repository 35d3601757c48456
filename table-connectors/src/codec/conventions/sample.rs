//! A look at a file's first records, so that a value can be explained by one that comes after it.

use table_core::{ChangeKind, Column, Datum, TypeKind};
use table_runtime::Result;

use super::column::{KnownMark, KnownOrder};
use super::{ColumnConventions, Conventions, has_date};
use crate::codec::cell::Cell;
use crate::codec::plain::Plain;
use crate::codec::spelling::date::{self, DateOrder, Day, Moment};
use crate::codec::spelling::number::{DecimalMark, Number};
use crate::codec::{Damage, Rows};
use crate::framing::{Lines, Sequel};

pub const SAMPLED_RECORDS: usize = 200;
/// A sample of long records ends with the first read of its file, which is longer than this.
const AWAITED_BYTES: usize = 64 * 1024;

/// Takes records as a query would, and keeps only what their spellings show.
pub struct Sample {
    columns: Vec<Evidence>,
    records: usize,
}

#[derive(Clone, Default)]
struct Evidence {
    has_numbers: bool,
    marks: Vec<DecimalMark>,
    /// Those of the numbers that can mean two things.
    ambiguous_marks: Vec<DecimalMark>,
    has_year_first: bool,
    has_ambiguous_dates: bool,
    /// Whether any of those has no points, and so no usual order.
    needs_order: bool,
    orders: Vec<DateOrder>,
}

impl Sample {
    pub fn new(columns: usize) -> Self {
        Self { columns: vec![Evidence::default(); columns], records: 0 }
    }

    pub fn is_full(&self) -> bool {
        self.records >= SAMPLED_RECORDS
    }

    /// Whether to read on before it is taken again, rather than refuse a value that the rest of a
    /// short file may explain. A last line that has no line end comes only with the file's end.
    pub fn wants_more(&self, lines: &Lines, conventions: &Conventions) -> bool {
        let is_unclear = |(seen, column): (&Evidence, &ColumnConventions)| {
            let is_doubted = |mark: &DecimalMark| {
                *mark == DecimalMark::Comma || column.doubts_point || !column.has_fractions
            };
            let lacks_mark = column.mark.get() == KnownMark::Unknown && seen.marks.is_empty();
            (lacks_mark && seen.ambiguous_marks.iter().any(is_doubted))
                || (column.awaits_order() && seen.orders.is_empty() && seen.needs_order)
        };
        conventions.stated.is_file
            && lines.sequel == Sequel::More
            && lines.rest().len() < AWAITED_BYTES
            && !self.is_full()
            && self.columns.iter().zip(&conventions.columns).any(is_unclear)
    }

    /// Gives each column the conventions that it has shown, unless they are stated.
    pub fn teach(&self, conventions: &Conventions) {
        for (seen, column) in self.columns.iter().zip(&conventions.columns) {
            match (column.mark.get(), &seen.marks[..]) {
                (KnownMark::Unknown, [mark]) => column.mark.set(KnownMark::Shown(*mark)),
                (KnownMark::Unknown, [_, _]) => column.mark.set(KnownMark::Both),
                _ => {}
            }
            // With both orders, the error comes at the first date that contradicts an earlier one.
            if let (KnownOrder::Unknown, [order]) = (column.order.get(), &seen.orders[..]) {
                column.order.set(KnownOrder::Shown(*order));
            }
        }
    }

    /// For formats that programs write. A column whose values have needed no convention in a full
    /// sample takes none later, so that workers can share the file without its being searched first.
    pub fn settle(&self, conventions: &Conventions) {
        let columns = self.columns.iter().zip(&conventions.columns);
        for (seen, column) in columns.filter(|_| self.is_full()) {
            if column.awaits_mark() && seen.has_numbers && !column.doubts_point {
                column.mark.set(KnownMark::AssumedPoint);
                if seen.ambiguous_marks.contains(&DecimalMark::Point) {
                    column.note_guess();
                }
            }
            let ends_with_years = seen.has_ambiguous_dates || !seen.orders.is_empty();
            if column.awaits_order() && seen.has_year_first && !ends_with_years {
                column.order.set(KnownOrder::YearFirst);
            }
        }
    }
}

impl Rows for Sample {
    /// Such values have no spelling to learn from.
    fn take_values(&mut self, _: ChangeKind, _: Vec<Datum>) -> Result<()> {
        Ok(())
    }

    fn take<'a, C: Cell<'a>>(
        &mut self,
        _: Option<ChangeKind>,
        _: &[(usize, Column)],
        _: impl Fn(usize) -> Plain<'a>,
        cell: impl Fn(usize) -> C,
        _: &mut Damage,
    ) -> Result<bool> {
        self.columns.iter_mut().enumerate().for_each(|(at, seen)| seen.add(cell(at)));
        self.records += 1;
        Ok(true)
    }
}

impl Evidence {
    fn add<'a>(&mut self, cell: impl Cell<'a>) {
        let mut scratch = String::new();
        match cell.kind() {
            _ if cell.is_null() => {}
            TypeKind::Map(..) => {
                cell.entries().into_iter().flatten().for_each(|(_, value)| self.add(value));
            }
            kind if kind.is_nested() => {
                cell.parts().into_iter().flatten().for_each(|part| self.add(part));
            }
            kind if kind.is_numeric() && cell.is_bare() => self.has_numbers = true,
            kind if kind.is_numeric() => {
                self.add_number(cell.text(&mut scratch).unwrap_or_default().trim());
            }
            kind if has_date(kind) => {
                self.add_date(cell.text(&mut scratch).unwrap_or_default().trim());
            }
            _ => {}
        }
    }

    fn add_number(&mut self, text: &str) {
        self.has_numbers = true;
        let (marks, mark) = match text.contains(['.', ',']).then(|| Number::parse(text)).flatten() {
            Some(Number::Shows(mark, _)) => (&mut self.marks, mark),
            Some(Number::Ambiguous { mark, .. }) => (&mut self.ambiguous_marks, mark),
            _ => return,
        };
        if !marks.contains(&mark) {
            marks.push(mark);
        }
    }

    fn add_date(&mut self, text: &str) {
        if matches!(text.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..]) {
            self.has_year_first = true;
            return;
        }
        match date::moment(text) {
            Ok(Moment { day: Day::Shows(order, _), .. }) if !self.orders.contains(&order) => {
                self.orders.push(order);
            }
            Ok(Moment { day: Day::Ambiguous { has_points, .. }, .. }) => {
                self.has_ambiguous_dates = true;
                self.needs_order |= !has_points;
            }
            _ => {}
        }
    }
}
