//! `UNNEST` and table functions.

use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::stream::Stream;
use super::traits::Traits;
use super::{Calc, Component, Layout, Step, Tree};
use crate::diagnostic::Result;
use crate::expr::{Column, ColumnSet, Expr};
use crate::logical::{FlatMap, LeftJoin, ids};
use crate::rust::{RustType, Setup};

impl Lowering<'_> {
    pub(super) fn flat_map(&mut self, flat_map: &FlatMap, columns: &[Column]) -> Result<Stream> {
        let FlatMap { input, call, numbered, left_join } = flat_map;
        let (stream, wanted) = (self.lower(input)?, ids(columns));
        let steps: Vec<Step> = left_join.iter().flat_map(steps).collect();
        let read: ColumnSet = steps.iter().flat_map(|step| step.expr().columns()).collect();
        let is_carried =
            |column: &&Column| wanted.contains(&column.id) || read.contains(&column.id);
        let row = Layout::row(input.columns.iter().filter(is_carried).cloned());
        let pairs = Tree::Tuple(vec![row.clone(), Tree::Leaf(numbered.clone())]);

        let site = [self.source.excerpt(call.span), self.source.location(call.span)];
        let site = [Setup::Tuple(site.map(Setup::text).into())];
        let generics = [row.rust_type(), call.function.clone()];
        let arguments: Vec<String> = call.arguments.iter().map(Expr::to_string).collect();
        let shown = format!("{}({})", call.name, arguments.join(", "));
        let (component, output, description) = match left_join {
            None => {
                let component =
                    Component::new(RustType::named("operator::FlatMap", generics), site);
                (component, pairs, format!("FlatMap({shown})"))
            }
            Some(LeftJoin { condition, .. }) => {
                let added = flat_map.added_columns().into_iter().filter(|c| wanted.contains(&c.id));
                let added = Layout::row(added);
                let generics = generics.into_iter().chain([added.rust_type()]);
                let output = Tree::Tuple(vec![row.clone(), added]);
                let component = Component {
                    calcs: vec![Calc::new(pairs, steps, output.exprs())],
                    ..Component::new(RustType::named("operator::LeftFlatMap", generics), site)
                };
                (component, output, format!("LeftFlatMap({shown}; {condition})"))
            }
        };
        let is_volatile =
            call.is_volatile || component.calcs.iter().flat_map(Calc::exprs).any(Expr::is_volatile);
        // Its arguments are computed by the step before, which has its own memory.
        let memory = self.memory_of_step(is_volatile, &stream.traits);
        let stage = Stage {
            name: "flat_map",
            component,
            description,
            output,
            traits: Traits { keys: Vec::new(), ..stream.traits.clone() },
            growth: memory.as_ref().map_or(Growth::Bounded, |memory| memory.growth),
        };
        let taken = Tree::Tuple(vec![row.exprs(), Tree::row(call.arguments.iter().cloned())]);
        let stream = self.then(stream, taken, stage);
        if let Some(node) = self.node_of(&stream) {
            node.memory = memory.map(|memory| memory.setup);
        }
        Ok(stream)
    }
}

fn steps(LeftJoin { definitions, condition }: &LeftJoin) -> Vec<Step> {
    let lets = definitions.iter().map(|(column, value)| Step::Let(column.clone(), value.clone()));
    lets.chain(condition.clone().into_conjuncts().into_iter().map(Step::Filter)).collect()
}
