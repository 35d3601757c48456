//! The accumulators of an aggregating operator, and the rows that go in and out of them.

use table_core::{MAX_TUPLE, TypeKind};

use crate::expr::{Argument, Column, Expr, Kernel, Symbol};
use crate::function::aggregate::{Accumulator, Aggregate};
use crate::physical::explain::names;
use crate::physical::operator::{Accumulation, LateStart};
use crate::physical::{Layout, Tree};
use crate::rust::nest;

type Call = (Column, Aggregate);

impl Accumulation {
    /// With what else the state of this aggregation depends on.
    pub(super) fn of(self, aggregation: &crate::logical::Aggregation) -> Self {
        Self { key_filters: aggregation.key_filters.clone(), ..self }
    }

    pub(super) fn new(keys: &[Column], calls: &[Call], retracts: bool) -> Self {
        let (mut accumulators, mut inputs, mut results) = (Vec::new(), Vec::new(), Vec::new());
        let mut written = Vec::new();
        for sharers in by_distinct_value(calls) {
            let names: Vec<_> = sharers.iter().map(|(_, call)| call.to_string()).collect();
            written.push(match sharers[..] {
                [(_, call)] => (names.concat(), call.late_start(retracts)),
                _ => (names.join(", "), LateStart::Impossible),
            });
            let (accumulator, input, result) = accumulator(&sharers, retracts);
            accumulators.push(accumulator);
            inputs.push(input);
            results.push(result);
        }
        Self {
            keys: Layout::of(keys),
            key_filters: Vec::new(),
            accumulators: Tree::row(accumulators),
            arguments: nest(inputs, Tree::Tuple),
            results: nest(results, Tree::Tuple),
            calls: written,
        }
    }
}

/// For `.explain()`.
pub(super) fn describe(keys: &[Column], calls: &[Call]) -> String {
    let shown = calls.iter().map(|(column, call)| format!("{} = {call}", column.id.name));
    let separator = if calls.is_empty() { "" } else { "; " };
    format!("by [{}]{separator}{}", names(keys), shown.collect::<Vec<_>>().join(", "))
}

/// Puts together the calls that can share a set of distinct values. Any other stands alone.
fn by_distinct_value(calls: &[Call]) -> Vec<Vec<&Call>> {
    let mut groups: Vec<Vec<&Call>> = Vec::new();
    for call in calls {
        let fits = |group: &&mut Vec<&Call>| {
            group.len() < MAX_TUPLE && group[0].1.can_share_set_with(&call.1)
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(call),
            None => groups.push(vec![call]),
        }
    }
    groups
}

/// One accumulator for these calls, with its input and its result.
fn accumulator(calls: &[&Call], retracts: bool) -> (Accumulator, Tree<Expr>, Layout) {
    if let [(column, call)] = calls {
        let (input, result) = (Tree::Leaf(call.input.clone()), Tree::Leaf(column.clone()));
        return (call.accumulator(retracts), input, result);
    }
    let members: Vec<&Aggregate> = calls.iter().map(|(_, call)| call).collect();
    let filters = members.iter().map(|call| {
        Argument::Raw(call.value_and_filter().1.cloned().unwrap_or(Expr::boolean(true)))
    });
    let passed = Kernel::function(Symbol::AggregationBits)
        .call([Argument::List(filters.collect())], TypeKind::BigInt);
    (
        Aggregate::shared_accumulator(&members, retracts),
        Tree::row([members[0].value_and_filter().0.clone().nullable(), passed]),
        Layout::row(calls.iter().map(|(column, _)| column.clone())),
    )
}
