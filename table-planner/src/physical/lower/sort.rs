//! `ORDER BY` without a limit. On a stream, only the order of a time is ever final.

use super::retention::Growth;
use super::stream::Stream;
use super::{Lowering, NewNode};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::Column;
use crate::logical::Sort;
use crate::physical::operator::{Axis, Operator, SortedRow};
use crate::text::{term, text};
use crate::types::second_digits;

impl Lowering<'_> {
    pub(super) fn sort(&mut self, sort: &Sort, columns: &[Column]) -> Result<Stream> {
        let stream = self.lower(&sort.input)?;
        if !self.settings.is_batch() {
            return self.sort_by_time(stream, sort, columns);
        }
        Ok(self.sorted(stream, &[], &sort.order, &[], columns))
    }

    fn sort_by_time(&mut self, stream: Stream, sort: &Sort, columns: &[Column]) -> Result<Stream> {
        let first = sort.order.first().filter(|key| !key.descends()).map(|key| &key.column);
        let Some((time, axis)) =
            first.and_then(|time| Some((time, stream.traits.axis_of(&time.id)?)))
        else {
            return Err(Diagnostic::new(
                sort.span,
                "a stream can be sorted only by its time, ascending",
            )
            .label("a row that is still to come could be the first")
            .help(text!("add {} to keep the best rows up to date", term::LIMIT))
            .help(term::RUN_IN_BATCH_MODE));
        };
        stream
            .traits
            .refuse_updates(|| text!("{} a time needs rows that never change", term::ORDER_BY))?;
        let order = &sort.order[usize::from(axis == Axis::Processing)..];
        if order.is_empty() {
            return Ok(stream);
        }
        let row = SortedRow::new(&[], order, columns);
        let description = format!("SortByTime({})", row.description().trim_end_matches("; "));
        let operator = Operator::SortByTime {
            row,
            time: axis.millis(time, sort.span),
            timing: self.timing("the sort", sort.span, axis),
            by_millis_alone: axis == Axis::Event
                && order.len() == 1
                && second_digits(&time.data_type.kind) <= 3,
        };
        let traits = stream.traits.without_windows();
        Ok(self.then(stream, NewNode { operator, description, traits, growth: Growth::Bounded }))
    }
}
