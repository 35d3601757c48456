//! What the columns have shown, in a checkpoint or on its way to a worker.

use table_core::Column;
use table_core::persist::Persist;

use super::Conventions;
use super::column::{KnownMark, KnownOrder, Precedent};
use crate::codec::spelling::date::DateOrder;
use crate::codec::spelling::number::DecimalMark;

/// A state is saved as its place in these lists.
const MARKS: [KnownMark; 5] = [
    KnownMark::Unknown,
    KnownMark::AssumedPoint,
    KnownMark::Shown(DecimalMark::Point),
    KnownMark::Shown(DecimalMark::Comma),
    KnownMark::Both,
];
const ORDERS: [KnownOrder; 5] = [
    KnownOrder::Unknown,
    KnownOrder::AssumedDayFirst,
    KnownOrder::YearFirst,
    KnownOrder::Shown(DateOrder::DayFirst),
    KnownOrder::Shown(DateOrder::MonthFirst),
];

impl Conventions {
    /// Columns are saved by name, since the job may come to read others. What is stated is not saved.
    pub fn save(&self, columns: &[(usize, Column)], out: &mut Vec<u8>) {
        let saved = columns.iter().zip(&self.columns).map(|((_, column), own)| {
            let mark = MARKS.iter().position(|mark| *mark == own.mark.get());
            let order = ORDERS.iter().position(|order| *order == own.order.get());
            (column.name().to_owned(), mark.unwrap_or(0), order.unwrap_or(0), own.precedent.get())
        });
        saved.collect::<Vec<_>>().store(out);
    }

    /// An option wins over what was saved, so that a job can go on once its error's advice is taken.
    pub fn restore(&mut self, columns: &[(usize, Column)], saved: &mut &[u8]) -> Option<()> {
        for (name, mark, order, precedent) in Vec::<(String, usize, usize, Precedent)>::load(saved)?
        {
            let Some(at) = columns.iter().position(|(_, column)| column.name() == name) else {
                continue;
            };
            self.restore_mark(at, mark)?;
            // Other files may have been read since this one was left.
            let column = &mut self.columns[at];
            column.precedent.set(column.precedent.get().and(precedent));
            if column.precedent.get().has_comma {
                column.doubts_point = true;
                if column.mark.get() == KnownMark::AssumedPoint {
                    column.mark.set(KnownMark::Unknown);
                }
            }
            if self.stated.order.is_none() {
                self.columns[at].order.set(*ORDERS.get(order)?);
            }
        }
        Some(())
    }

    fn restore_mark(&mut self, column: usize, saved: usize) -> Option<()> {
        if self.stated.mark.is_none() {
            self.columns[column].mark.set(*MARKS.get(saved)?);
        }
        self.are_plain = false;
        Some(())
    }
}
