//! `UNNEST` and table functions.

use super::stream::Stream;
use super::traits::Traits;
use super::{Lowering, NewNode};
use crate::diagnostic::Result;
use crate::expr::{Column, ColumnSet, Expr};
use crate::logical::{FlatMap, LeftJoin, ids};
use crate::physical::operator::{self, LeftFlatMap, Operator};
use crate::physical::{Calc, Layout, Producer, Step, Tree};

impl Lowering<'_> {
    pub(super) fn flat_map(&mut self, flat_map: &FlatMap, columns: &[Column]) -> Result<Stream> {
        let FlatMap { input, call, numbered, left_join } = flat_map;
        let (stream, wanted) = (self.lower(input)?, ids(columns));
        let steps: Vec<Step> = left_join.iter().flat_map(steps).collect();
        let read: ColumnSet = steps.iter().flat_map(|step| step.expr().columns()).collect();
        let is_carried =
            |column: &&Column| wanted.contains(&column.id) || read.contains(&column.id);
        let row = Layout::row(input.columns.iter().filter(is_carried).cloned());

        let arguments: Vec<String> = call.arguments.iter().map(Expr::to_string).collect();
        let shown = format!("{}({})", call.name, arguments.join(", "));
        let (left_join, description) = match left_join {
            None => (None, format!("FlatMap({shown})")),
            Some(LeftJoin { condition, .. }) => {
                let added = flat_map.added_columns().into_iter().filter(|c| wanted.contains(&c.id));
                let added = Layout::row(added);
                let pairs = Tree::Tuple(vec![row.clone(), Tree::Leaf(numbered.clone())]);
                let calc = Calc::new(pairs, steps, Tree::Tuple(vec![row.exprs(), added.exprs()]));
                (Some(LeftFlatMap { added, calc }), format!("LeftFlatMap({shown}; {condition})"))
            }
        };
        let is_volatile = call.is_volatile
            || left_join.iter().flat_map(|join| join.calc.exprs()).any(Expr::is_volatile);
        // Its arguments are computed by the step before, which has its own memory.
        let (memory, growth) = self.memory_of_step(is_volatile, &stream.traits);
        let operator = Operator::FlatMap(operator::FlatMap {
            row,
            function: call.function.clone(),
            arguments: call.arguments.clone(),
            site: [self.source.excerpt(call.span), self.source.location(call.span)],
            numbered: numbered.clone(),
            left_join,
        });
        let traits = Traits { keys: Vec::new(), ..stream.traits.clone() };
        let stream = self.then(stream, NewNode { operator, description, traits, growth });
        if let Producer::Node(node) = stream.producer {
            self.job.nodes[node].memory = memory;
        }
        Ok(stream)
    }
}

fn steps(LeftJoin { definitions, condition }: &LeftJoin) -> Vec<Step> {
    let lets = definitions.iter().map(|(column, value)| Step::Let(column.clone(), value.clone()));
    lets.chain(condition.clone().into_conjuncts().into_iter().map(Step::Filter)).collect()
}
