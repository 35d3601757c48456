//! How the columns and the aggregates that an operator has stored become those of a job that may have changed.

use super::LateStart;
use super::manifest::{Heading, Named};
use crate::state::saved::{Conversion, Origin, Projection};

pub(super) struct Differences<'a> {
    pub conversion: Conversion,
    /// The columns that it passes on, and has not stored.
    pub new_columns: Vec<&'a Named>,
    pub new_aggregates: Vec<(&'a Named, LateStart)>,
}

/// `starts` has one for each of today's aggregates.
pub(super) fn differences<'a>(
    saved: &Heading,
    new: &'a Heading,
    starts: impl Iterator<Item = LateStart>,
) -> Differences<'a> {
    let (mut conversion, mut new_columns, mut new_aggregates) =
        (Conversion::default(), Vec::new(), Vec::new());
    let inputs = saved.carried.iter().chain(&new.carried).map(|(input, _)| input + 1).max();
    for input in 0..inputs.unwrap_or(0) {
        let (saved, wanted) = (carried(saved, input), carried(new, input));
        let origins: Vec<_> = wanted.iter().map(|column| origin(&saved, column)).collect();
        new_columns.extend(
            wanted.iter().zip(&origins).filter(|(_, own)| own.is_none()).map(|(own, _)| *own),
        );
        if !are_same(&saved, &wanted) {
            // Rows whose columns have only changed places cannot be told from the others in a record.
            conversion.lacks_column |= origins.contains(&None) || wanted.len() >= saved.len();
            conversion.inputs.push(Projection {
                saved: saved.len(),
                origins: origins.into_iter().flatten().collect(),
            });
        }
    }
    let [saved, wanted] = [&saved.aggregates, &new.aggregates].map(Vec::from_iter);
    if !are_same(&saved, &wanted) {
        let origins = new.aggregates.iter().zip(starts).map(|(aggregate, start)| {
            origin(&saved, aggregate).unwrap_or_else(|| {
                new_aggregates.push((aggregate, start));
                if start == LateStart::AtZero { Origin::Zero } else { Origin::Blank }
            })
        });
        conversion.aggregates = Some(Projection { saved: saved.len(), origins: origins.collect() });
    }
    Differences { conversion, new_columns, new_aggregates }
}

fn carried(heading: &Heading, input: usize) -> Vec<&Named> {
    heading.carried.iter().filter(|(own, _)| *own == input).map(|(_, column)| column).collect()
}

fn origin(saved: &[&Named], wanted: &Named) -> Option<Origin> {
    saved.iter().position(|own| own.identity == wanted.identity).map(Origin::Saved)
}

pub(super) fn are_same(saved: &[&Named], wanted: &[&Named]) -> bool {
    saved.iter().map(|own| own.identity).eq(wanted.iter().map(|own| own.identity))
}

/// The same for the columns of an output. Those of one that has as many as before stay in their places.
pub(super) fn of_output(saved: &[Named], new: &[Named]) -> Projection {
    let origin = |(at, column): (usize, &Named)| {
        let is_generated = column.name.starts_with("EXPR$");
        let by_name = saved.iter().position(|own| !is_generated && own.name == column.name);
        let by_identity = || saved.iter().position(|own| own.identity == column.identity);
        let position =
            if saved.len() == new.len() { Some(at) } else { by_name.or_else(by_identity) };
        position.map_or(Origin::Blank, Origin::Saved)
    };
    Projection { saved: saved.len(), origins: new.iter().enumerate().map(origin).collect() }
}

/// Whether a column's name stands in another place of a row that is as wide as before. A query that reads the row may
/// go by either.
pub(super) fn has_moved_column(saved: &[Named], new: &[Named]) -> bool {
    let has_moved = |(old, own): (&Named, &Named)| {
        old.name != own.name && saved.iter().any(|other| other.name == own.name)
    };
    saved.len() == new.len() && saved.iter().zip(new).any(has_moved)
}
