//! How many places each decimal in a part's state gains, found by comparing its types in two plans.

use table_core::DataType;

use super::released::{self, Type};
use crate::physical::operator::Operator;
use crate::physical::{Job, codegen};
use crate::rust::{RustType, nest};
use crate::types::decimal::Digits;
use crate::types::{parts, parts_match, same_rust_type};

/// The runtime's type of the same name says what its fields mean.
#[derive(Debug, Clone, Default)]
pub struct Rescaling {
    pub fields: Vec<TupleField>,
    pub elsewhere: Option<u8>,
}

#[derive(Debug, Clone)]
pub struct TupleField {
    pub tuple: RustType,
    pub index: usize,
    pub side: Option<usize>,
    pub gain: Option<u8>,
}

/// Two types differ in more than the digits of their decimals.
pub(super) struct Unlike;

/// Today's, and the former plan's.
type Pair<'a, T> = (&'a T, &'a T);

struct Comparison<'a> {
    jobs: Pair<'a, Job>,
    rescaling: Rescaling,
    has_gain: bool,
    side: Option<usize>,
    /// Whether the operator stores what its accumulators take and give.
    holds_arguments: bool,
}

/// `None` if no decimal gains a place.
pub(super) fn of_node(
    (job, node): (&Job, usize),
    (former, former_node): (&Job, usize),
) -> Result<Option<Rescaling>, Unlike> {
    let operator = &job.nodes[node].operator;
    let signatures = [operator, &former.nodes[former_node].operator].map(released::signature);
    let [Some(own), Some(other)] = signatures else { return Ok(None) };
    require(own.name == other.name)?;
    let mut comparison = Comparison::new(job, former);
    comparison.holds_arguments =
        matches!(operator, Operator::OverTime { .. } | Operator::OverValues { .. });
    // The types of a join's two sides follow those of its key.
    let left = match operator {
        Operator::Join(join) => Some(1 + usize::from(join.sides[0].wildcard.is_some())),
        Operator::LookupJoin(_) => Some(1),
        _ => None,
    };
    for (at, types) in zipped(&own.generics, &other.generics)?.enumerate() {
        comparison.side = left.and_then(|left| at.checked_sub(left));
        comparison.add(types)?;
    }
    // A batch `OVER` stores the arguments of its functions in tuples that its type does not show.
    let has_functions =
        matches!(operator, Operator::Sort { calls, .. } if !calls.functions.leaves().is_empty());
    require(!(has_functions && comparison.has_gain))?;
    Ok(comparison.finish())
}

/// A view stores each row under its key, which is a tuple unless it is one column.
pub(super) fn of_result(job: &Job, former: &Job) -> Result<Option<Rescaling>, Unlike> {
    let (rows, former_rows) = job.result.as_ref().zip(former.result.as_ref()).ok_or(Unlike)?;
    let types = |columns: &[usize]| {
        [rows, former_rows].map(|rows| {
            nest(
                columns.iter().map(|&at| Type::Value(rows.columns[at].data_type.clone())).collect(),
                Type::Tuple,
            )
        })
    };
    let all: Vec<_> = (0..rows.columns.len()).collect();
    require(all.len() == former_rows.columns.len())?;
    let mut comparison = Comparison::new(job, former);
    let [row, former_row] = types(&all);
    comparison.add((&row, &former_row))?;
    if let Ok(columns) = &rows.key {
        let [key, former_key] = types(columns);
        match columns.len() {
            1 => comparison.rescaling.elsewhere = common(&comparison.gains((&key, &former_key))?),
            _ => comparison.add((&key, &former_key))?,
        }
    }
    Ok(comparison.finish())
}

impl<'a> Comparison<'a> {
    fn new(job: &'a Job, former: &'a Job) -> Self {
        let rescaling = Rescaling::default();
        Self { jobs: (job, former), rescaling, has_gain: false, side: None, holds_arguments: false }
    }

    fn finish(self) -> Option<Rescaling> {
        self.has_gain.then_some(self.rescaling)
    }

    /// Lists the fields of a tuple, and of the tuples within it.
    fn add(&mut self, types: Pair<'_, Type>) -> Result<(), Unlike> {
        let (tuple @ Type::Tuple(items), Type::Tuple(former_items)) = types else {
            return self.gains(types).map(drop);
        };
        for (index, item) in zipped(items, former_items)?.enumerate() {
            if let Type::Tuple(_) = item.0 {
                self.add(item)?;
                continue;
            }
            let gains = self.gains(item)?;
            let Some(tuple) = self.rust_type(tuple).filter(|_| !gains.is_empty()) else { continue };
            let implied = |alias| RustType::named(alias, [tuple.clone()]);
            let stored = match item.0 {
                Type::Order(_) => vec![implied("migration::SortKeyOf")],
                Type::Accumulator(_) if self.holds_arguments => {
                    vec![
                        tuple.clone(),
                        implied("migration::InputOf"),
                        implied("migration::OutputOf"),
                    ]
                }
                _ => vec![tuple.clone()],
            };
            let (side, gain) = (self.side, common(&gains));
            let fields = stored.into_iter().map(|tuple| TupleField { tuple, index, side, gain });
            self.rescaling.fields.extend(fields);
        }
        Ok(())
    }

    /// The runtime's type for a tuple that an operator stores. `None` if it is of another kind.
    fn rust_type(&self, ty: &Type) -> Option<RustType> {
        match ty {
            Type::Value(value) => Some(RustType::Value(value.clone())),
            Type::Tuple(items) => items
                .iter()
                .map(|item| self.rust_type(item))
                .collect::<Option<_>>()
                .map(RustType::Tuple),
            Type::Order(key) => Some(codegen::sort_order(key)),
            // What a sum does about an overflow is no part of its shape.
            Type::Accumulator(own) => Some(codegen::accumulator(own, &[])),
            Type::Named(..) | Type::Number(_) | Type::Scale(_) | Type::Function(_) => None,
        }
    }

    /// Those of all the decimals within a type.
    fn gains(&mut self, types: Pair<'_, Type>) -> Result<Vec<i64>, Unlike> {
        let mut gains = Vec::new();
        self.gather(types, &mut gains)?;
        self.has_gain |= gains.iter().any(|gain| *gain != 0);
        Ok(gains)
    }

    fn gather(&self, types: Pair<'_, Type>, gains: &mut Vec<i64>) -> Result<(), Unlike> {
        use Type::{Accumulator, Function, Named, Order, Scale, Tuple, Value};
        match types {
            (Named(path, _), Named(former_path, _)) if path != former_path => Err(Unlike),
            (Scale(own), Scale(other)) => {
                gains.push(i64::from(*own) - i64::from(*other));
                Ok(())
            }
            (Order(own), Order(other)) => {
                self.gather((&released::order(own), &released::order(other)), gains)
            }
            (Accumulator(own), Accumulator(other)) => {
                self.gather((&released::accumulator(own), &released::accumulator(other)), gains)
            }
            (Named(_, own), Named(_, other)) | (Tuple(own), Tuple(other)) => {
                zipped(own, other)?.try_for_each(|types| self.gather(types, gains))
            }
            (Value(own), Value(other)) => gather_in_value((own, other), gains),
            (Function(own), Function(other)) => {
                // The result of a user's function has the type that it had.
                gains.push(0);
                let (own, other) =
                    (&self.jobs.0.function_uses[*own], &self.jobs.1.function_uses[*other]);
                zipped(&own.arguments, &other.arguments)?
                    .try_for_each(|types| gather_in_value(types, gains))
            }
            (own, other) => require(own == other),
        }
    }
}

fn gather_in_value((own, other): Pair<'_, DataType>, gains: &mut Vec<i64>) -> Result<(), Unlike> {
    require(own.nullable == other.nullable)?;
    let (own, other) = (&own.kind, &other.kind);
    if let Some((digits, former)) = Digits::of(own).zip(Digits::of(other))
        && own.is_decimal()
        && other.is_decimal()
    {
        gains.push(i64::from(digits.scale) - i64::from(former.scale));
        return Ok(());
    }
    if !own.is_nested() {
        return require(same_rust_type(own, other));
    }
    require(parts_match(own, other, |_, _| true))?;
    parts(own).into_iter().zip(parts(other)).try_for_each(|types| gather_in_value(types, gains))
}

/// `None` unless all are the same, and no loss.
fn common(gains: &[i64]) -> Option<u8> {
    let first = gains.first().filter(|first| gains.iter().all(|gain| gain == *first))?;
    u8::try_from(*first).ok()
}

fn zipped<'a, T>(
    own: &'a [T],
    other: &'a [T],
) -> Result<impl Iterator<Item = Pair<'a, T>>, Unlike> {
    require(own.len() == other.len()).map(|()| own.iter().zip(other))
}

fn require(is_alike: bool) -> Result<(), Unlike> {
    if is_alike { Ok(()) } else { Err(Unlike) }
}
