//! `OVER`.

mod batch;
mod frame;
mod stream;

use super::Lowering;
use super::stream::Stream;
use super::traits::Traits;
use crate::diagnostic::Result;
use crate::expr::{Column, Expr};
use crate::logical::{Over, OverCall, Rank, ids};
use crate::physical::operator::OverCalls;
use crate::physical::{Layout, Tree};
use crate::rust::nest;

impl Lowering<'_> {
    pub(super) fn over(&mut self, over: &Over, columns: &[Column]) -> Result<Stream> {
        let stream = self.lower(&over.input)?;
        if !self.settings.is_batch() {
            return self.over_stream(stream, over, columns);
        }
        Ok(self.sorted(stream, &over.partition, &over.order, &over.calls, columns))
    }
}

impl<Function> OverCalls<Function> {
    /// `functions` has the function of each call, with its arguments.
    fn new(
        calls: &[(Column, OverCall)],
        functions: impl IntoIterator<Item = (Function, Tree<Expr>)>,
    ) -> Self {
        let (functions, arguments): (Vec<_>, Vec<_>) = functions.into_iter().unzip();
        Self {
            functions: Tree::row(functions),
            arguments: nest(arguments, Tree::Tuple),
            results: Layout::row(calls.iter().map(|(column, _)| column.clone())),
        }
    }
}

/// The columns that are no results of these calls.
fn carried<'a>(
    columns: &'a [Column],
    calls: &[(Column, OverCall)],
) -> impl Iterator<Item = &'a Column> {
    columns.iter().filter(|column| calls.iter().all(|(result, _)| result != *column))
}

/// The input's traits, with the keys that `ROW_NUMBER()` makes.
fn over_traits(input: &Traits, partition: &[Column], calls: &[(Column, OverCall)]) -> Traits {
    let mut traits = input.without_windows();
    let numbers = calls.iter().filter(|(_, call)| *call == OverCall::Rank(Rank::RowNumber));
    traits.keys.extend(numbers.map(|(number, _)| ids(partition.iter().chain([number]))));
    traits
}

fn describe_calls(calls: &[(Column, OverCall)]) -> String {
    let shown = calls.iter().map(|(column, call)| format!("{} = {call}", column.id.name));
    shown.collect::<Vec<_>>().join(", ")
}
