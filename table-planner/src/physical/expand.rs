//! The copies of a row for its grouping sets.

use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::{Component, Layout, Tree};
use crate::diagnostic::Result;
use crate::logical::{Expansion, ids};
use crate::rust::{RustType, Setup};

impl Lowering<'_> {
    pub(super) fn expand(
        &mut self,
        Expansion { input, sets, columns }: &Expansion,
    ) -> Result<Stream> {
        let (stream, row) = (self.lower(input)?, Layout::of(&input.columns));
        let mut traits = stream.traits.clone();
        traits.keys.iter_mut().for_each(|key| key.extend(ids(columns)));
        let listed = sets.iter().map(|set| Setup::Tuple(set.map(Setup::Integer).into()));
        let stage = Stage {
            name: "expand",
            component: Component::new(
                RustType::named("operator::Expand", [row.rust_type()]),
                [Setup::Slice(listed.collect())],
            ),
            description: format!("Expand({} grouping sets)", sets.len()),
            output: Tree::Tuple(vec![row.clone(), Layout::of(columns)]),
            traits,
            growth: Growth::Bounded,
        };
        Ok(self.then(stream, row.exprs(), stage))
    }
}
