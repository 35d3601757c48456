//! The copies of a row for its grouping sets.

use super::retention::Growth;
use super::stream::Stream;
use super::{Lowering, NewNode};
use crate::diagnostic::Result;
use crate::logical::{Expansion, ids};
use crate::physical::Layout;
use crate::physical::operator::Operator;

impl Lowering<'_> {
    pub(super) fn expand(
        &mut self,
        Expansion { input, sets, columns }: &Expansion,
    ) -> Result<Stream> {
        let (stream, row) = (self.lower(input)?, Layout::of(&input.columns));
        let mut traits = stream.traits.clone();
        traits.keys.iter_mut().for_each(|key| key.extend(ids(columns)));
        let node = NewNode {
            operator: Operator::Expand { row, sets: sets.clone(), numbers: columns.clone() },
            description: format!("Expand({} grouping sets)", sets.len()),
            traits,
            growth: Growth::Bounded,
        };
        Ok(self.then(stream, node))
    }
}
