//! Finds the values that drift: those that a retraction computes again, and now rounds differently.
//!
//! A rescaled sum is retracted as it was given, but an average or a product of it is not. That does
//! no harm to a sum of such values, or to an output that finds its rows by a key. Any other state
//! would keep the row for good.

use std::collections::BTreeMap;

use table_core::TypeKind;
use table_core::fingerprint;

use super::released;
use crate::bindings::Bindings;
use crate::expr::{ColumnId, Expr, ExprKind};
use crate::function::aggregate::Accumulator;
use crate::physical::operator::{Aggregate, AggregateStrategy, Operator};
use crate::physical::{Calc, Edge, InputOrigin, Job, Step};
use crate::types::decimal::Digits;
use crate::types::parts;

/// Whether each value of a row drifts. It may be empty if none does.
type Drifts = Vec<bool>;

/// A value that drifts is needed to find a row again.
pub(super) struct Unmatched;

/// For each input, the columns that drift in the query which gives them.
pub(super) fn of_inputs(job: &Job, bindings: &Bindings) -> Vec<Drifts> {
    let drifts = job.inputs.iter().map(|input| {
        let InputOrigin::Binding { index, .. } = input.origin else { return Vec::new() };
        let table = &bindings.tables[index];
        let drifts = |name: &str| {
            table.former.iter().any(|own| own.drifts && table.columns[own.column].name == name)
        };
        input.columns[0].iter().map(|field| table.is_changelog && drifts(&field.name)).collect()
    });
    drifts.collect()
}

/// Follows the drifts through the aligned `nodes`, and returns those of the job's result.
pub(super) fn follow(
    job: &Job,
    former: &Job,
    nodes: &[(usize, usize)],
    inputs: &[Drifts],
) -> Result<Drifts, Unmatched> {
    let (mut taken, mut result) = (vec![Drifts::new(); job.nodes.len()], Drifts::new());
    let mut send = |taken: &mut [Drifts], edge, drifts: &Drifts| match edge {
        _ if !drifts.contains(&true) => {}
        Edge::Node(node, _) => taken[node].clone_from(drifts),
        Edge::Output => result.clone_from(drifts),
    };
    for (input, drifts) in job.inputs.iter().zip(inputs) {
        input.readers.iter().for_each(|edge| send(&mut taken, *edge, drifts));
    }
    for &(at, former_at) in nodes {
        let (node, drifts) = (&job.nodes[at], std::mem::take(&mut taken[at]));
        let given = match (&node.operator, &former.nodes[former_at].operator) {
            (Operator::Calc(own), Operator::Calc(other)) => through_calc(own, other, &drifts)?,
            (Operator::Sink(sink), _) => {
                require_steady_key(&drifts, Some(&sink.key).filter(|key| !key.is_empty()))?;
                continue;
            }
            (own, other) => {
                if let Some((own, other)) =
                    own.calc().zip(other.calc()).filter(|_| node.takes_updates())
                {
                    require_steady(&through_calc(own, other, &[])?)?;
                }
                through_operator(own, other, drifts)?
            }
        };
        node.consumers.iter().for_each(|edge| send(&mut taken, *edge, &given));
    }
    require_steady_key(&result, job.result.as_ref().and_then(|rows| rows.key.as_ref().ok()))?;
    Ok(result)
}

fn require_steady(drifts: &[bool]) -> Result<(), Unmatched> {
    if drifts.contains(&true) { Err(Unmatched) } else { Ok(()) }
}

/// Without a key, a row is known by all its values.
fn require_steady_key(drifts: &[bool], key: Option<&Vec<usize>>) -> Result<(), Unmatched> {
    let Some(key) = key else { return require_steady(drifts) };
    require_steady(&key.iter().map(|&at| drifts.get(at) == Some(&true)).collect::<Drifts>())
}

fn through_operator(own: &Operator, other: &Operator, taken: Drifts) -> Result<Drifts, Unmatched> {
    let keys = match own {
        Operator::GrandTotals { .. } => return Ok(taken),
        Operator::Aggregate(Aggregate {
            accumulation,
            strategy: AggregateStrategy::Stream { .. },
        }) => &accumulation.keys,
        _ => return require_steady(&taken).map(|()| taken),
    };
    let (mut given, mut taken) = (vec![false; keys.leaves().len()], taken.into_iter());
    require_steady(&taken.by_ref().take(given.len()).collect::<Drifts>())?;
    for (own, other) in own.accumulators().into_iter().zip(other.accumulators()) {
        // Calls that share a set take one value and their filters, and give a result each.
        let (arguments, calls) = match (own, other) {
            (
                Accumulator::SharedDistinct { members: own, .. },
                Accumulator::SharedDistinct { members: other, .. },
            ) => (2, own.iter().zip(other).collect()),
            call => (1, vec![call]),
        };
        let arguments: Drifts = taken.by_ref().take(arguments).collect();
        if !only_adds(own) {
            require_steady(&arguments)?;
        }
        given.extend(calls.into_iter().map(|(own, other)| {
            is_average(own) && released::accumulator(own) != released::accumulator(other)
        }));
    }
    Ok(given)
}

fn is_average(accumulator: &Accumulator) -> bool {
    accumulator.parts().iter().any(|part| matches!(part, Accumulator::DecimalAverage { .. }))
}

/// Whether an accumulator takes a value back without looking for it.
fn only_adds(accumulator: &Accumulator) -> bool {
    match accumulator {
        Accumulator::SkipNulls(inner) => only_adds(inner),
        Accumulator::Count
        | Accumulator::CountValues { .. }
        | Accumulator::Sum { .. }
        | Accumulator::Average { .. }
        | Accumulator::DecimalAverage { .. }
        | Accumulator::SquaredDeviations => true,
        _ => false,
    }
}

/// What decides whether a value comes out as it did.
#[derive(Clone, Copy, Default)]
struct Trace {
    /// The sum of a hash for each scale that a step rounds to or depends on.
    roundings: u64,
    reads_drift: bool,
}

impl Trace {
    fn and(self, other: Self) -> Self {
        Self {
            roundings: self.roundings.wrapping_add(other.roundings),
            reads_drift: self.reads_drift || other.reads_drift,
        }
    }

    fn drifts_from(self, former: Self) -> bool {
        self.reads_drift || self.roundings != former.roundings
    }
}

fn through_calc(own: &Calc, other: &Calc, taken: &[bool]) -> Result<Drifts, Unmatched> {
    let ((filters, values), (former_filters, former_values)) =
        (traces(own, taken), traces(other, &[]));
    require_steady(&[filters.drifts_from(former_filters)])?;
    Ok(values.into_iter().zip(former_values).map(|(own, other)| own.drifts_from(other)).collect())
}

/// That of all filters together, and that of each value which it gives.
fn traces(calc: &Calc, taken: &[bool]) -> (Trace, Vec<Trace>) {
    let mut known = BTreeMap::new();
    for (column, _) in calc.input.leaves().into_iter().zip(taken).filter(|(_, drifts)| **drifts) {
        known.insert(&column.id, Trace { roundings: 0, reads_drift: true });
    }
    let mut filters = Trace::default();
    for step in &calc.steps {
        let trace = trace(step.expr(), &known);
        match step {
            Step::Let(column, _) => _ = known.insert(&column.id, trace),
            Step::Filter(_) => filters = filters.and(trace),
        }
    }
    (filters, calc.output.leaves().into_iter().map(|value| trace(value, &known)).collect())
}

fn trace(value: &Expr, known: &BTreeMap<&ColumnId, Trace>) -> Trace {
    let own = match &value.kind {
        ExprKind::Column(id) => known.get(id).copied().unwrap_or_default(),
        ExprKind::Call(_) => Trace { roundings: rounding(value), reads_drift: false },
        _ => Trace::default(),
    };
    value.children().into_iter().map(|child| trace(child, known)).fold(own, Trace::and)
}

/// A hash of the scales that the result of a call depends on, or 0 if there are none.
fn rounding(call: &Expr) -> u64 {
    let (result, operands) = (call.sql_type(), call.children());
    let keeps_digits = match operands[..] {
        [operand] => Digits::of(operand.sql_type())
            .zip(Digits::of(result))
            .is_some_and(|(from, to)| from.scale <= to.scale),
        _ => false,
    };
    if keeps_digits || result.is_integer() || *result == TypeKind::Boolean {
        return 0;
    }
    let mut decisive = scales(result);
    if decisive.is_empty() {
        // A text or a float can show how many places its operand had.
        decisive.extend(operands.into_iter().flat_map(|operand| scales(operand.sql_type())));
    }
    if decisive.is_empty() { 0 } else { fingerprint(&decisive) }
}

fn scales(kind: &TypeKind) -> Vec<u8> {
    match Digits::of(kind).filter(|_| kind.is_decimal()) {
        Some(digits) => vec![digits.scale],
        None => parts(kind).into_iter().flat_map(|part| scales(&part.kind)).collect(),
    }
}
