//! Finds the bounds in time that make an interval join.

use table_core::temporal::MILLIS_PER_DAY;

use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Column, ColumnId, Comparison, Expr, ExprKind, Form, Label, Literal, Symbol};
use crate::logical::{Join, Length, Unit};
use crate::physical::Axis;
use crate::physical::lower::traits::Traits;
use crate::settings::Settings;
use crate::types::second_digits;

pub(super) struct Distance {
    pub axis: Axis,
    pub times: [Column; 2],
    /// For each side, how many milliseconds later than a row its partner can be at most.
    pub reach: [Length; 2],
    /// The parts of the condition that say so.
    pub parts: Vec<Expr>,
}

/// The least and the most milliseconds that an interval can be. They differ for months.
type Extent = [Length; 2];

/// A time attribute with intervals added to it.
type Shifted<'a> = (&'a ColumnId, Extent);

/// `later <= earlier + millis`.
pub(super) struct Bound<'a> {
    pub later: &'a ColumnId,
    pub earlier: &'a ColumnId,
    pub millis: Length,
}

impl Distance {
    /// Bounds with parameters count only if the literal ones are not enough. What an interval join
    /// could not run with them is a regular join, as it is with any other condition.
    pub fn of(join: &Join, sides: [&Traits; 2], settings: &Settings) -> Result<Option<Self>> {
        if let Some(distance) = Self::of_bounds(join, sides, Length::is_fixed) {
            require_one_type(distance.times.each_ref(), "an interval join", join)?;
            return Ok(Some(distance));
        }
        let is_possible =
            settings.parameters_bound_joins && !sides.iter().any(|side| side.is_updating());
        Ok(Self::of_bounds(join, sides, |_| true)
            .filter(|distance| is_possible && have_one_type(distance.times.each_ref())))
    }

    /// As in Flink, there must be exactly one bound each way.
    fn of_bounds(join: &Join, sides: [&Traits; 2], counts: fn(&Length) -> bool) -> Option<Self> {
        let attribute = |side: usize, id: &ColumnId| {
            let column =
                [&join.left, &join.right][side].columns.iter().find(|column| column.id == *id)?;
            Some((column, sides[side].axis_of(id)?))
        };
        let (mut parts, mut found) = (Vec::new(), [Vec::new(), Vec::new()]);
        for part in join.condition.clone().into_conjuncts() {
            for Bound { later, earlier, millis } in
                bounds(&part, None).into_iter().filter(|bound| counts(&bound.millis))
            {
                for (side, found) in found.iter_mut().enumerate() {
                    if let Some((own, other)) =
                        attribute(side, earlier).zip(attribute(1 - side, later))
                    {
                        found.push((own, other, millis.clone()));
                        parts.push(part.clone());
                    }
                }
            }
        }
        let ([(left, right, ahead)], [(same_right, same_left, behind)]) =
            (&found[0][..], &found[1][..])
        else {
            return None;
        };
        if (left, right) != (same_left, same_right)
            || left.1 != right.1
            || !join.kind.has_right_columns()
        {
            return None;
        }
        let times = [left.0.clone(), right.0.clone()];
        Some(Self { axis: left.1, times, reach: [ahead.clone(), behind.clone()], parts })
    }
}

fn have_one_type(times: [&Column; 2]) -> bool {
    let [a, b] = times.map(|time| std::mem::discriminant(&time.data_type.kind));
    a == b
}

/// Watermarks of instants and of wall-clock times cannot be compared.
pub(super) fn require_one_type([left, right]: [&Column; 2], what: &str, join: &Join) -> Result<()> {
    let (a, b) = (&left.data_type.kind, &right.data_type.kind);
    if have_one_type([left, right]) {
        return Ok(());
    }
    Err(Diagnostic::new(join.span, format!("{what} needs time attributes of one type"))
        .label(format!("the left one is {a}, and the right one is {b}")))
}

/// `operand` is what `BETWEEN` tests. A strict bound counts as an inclusive one.
pub(super) fn bounds<'a>(part: &'a Expr, operand: Option<Shifted<'a>>) -> Vec<Bound<'a>> {
    match &part.kind {
        ExprKind::With(value, body) => return bounds(body, shifted(value, operand)),
        ExprKind::And(parts) => {
            return parts.iter().flat_map(|part| bounds(part, operand.clone())).collect();
        }
        _ => {}
    }
    let at_most = |(later, [least, _]): &Shifted<'a>, (earlier, [_, most]): &Shifted<'a>| Bound {
        later,
        earlier,
        millis: most.plus(&least.times(-1)),
    };
    let Some((comparison, a, b)) = part.as_comparison() else { return Vec::new() };
    let Some((a, b)) = &shifted(a, operand.clone()).zip(shifted(b, operand)) else {
        return Vec::new();
    };
    match comparison {
        Comparison::Equal => vec![at_most(a, b), at_most(b, a)],
        Comparison::Less | Comparison::LessOrEqual => vec![at_most(a, b)],
        Comparison::Greater | Comparison::GreaterOrEqual => vec![at_most(b, a)],
        _ => Vec::new(),
    }
}

fn shifted<'a>(value: &'a Expr, operand: Option<Shifted<'a>>) -> Option<Shifted<'a>> {
    let moved = |time, by: Extent| {
        let (id, own) = shifted(time, operand.clone())?;
        Some((id, [0, 1].map(|end| own[end].plus(&by[end]))))
    };
    let kernel = value.as_call().map(|call| &call.kernel);
    match (kernel.map(|kernel| &kernel.form), &value.children()[..]) {
        _ if value.kind == ExprKind::Operand => operand,
        (Some(Form::Function(Symbol::TemporalAdd)), [time, interval]) => {
            moved(time, length(interval)?)
        }
        (Some(Form::Function(Symbol::TemporalSubtract)), [time, interval]) => {
            moved(time, times(length(interval)?, -1))
        }
        // A comparison casts its operands to one type.
        (_, [time]) if kernel.is_some_and(|kernel| kernel.label == Label::Cast) => {
            let (from, to) = (time.sql_type(), value.sql_type());
            shifted(time, operand)
                .filter(|_| to.is_timestamp() && second_digits(to) >= second_digits(from))
        }
        _ => Some((value.as_column()?, [Length::ZERO; 2])),
    }
}

fn length(interval: &Expr) -> Option<Extent> {
    if let Some(length) = Length::of_parameters(interval, Unit::Millis) {
        return Some([length.clone(), length]);
    }
    match (
        interval.as_literal(),
        interval.as_call().map(|call| &call.kernel.form),
        &interval.children()[..],
    ) {
        (Some(Literal::Millis(millis)), ..) => Some([*millis; 2].map(Length::Fixed)),
        (Some(Literal::Months(months)), ..) => Some(times(
            [28 * MILLIS_PER_DAY, 31 * MILLIS_PER_DAY].map(Length::Fixed),
            (*months).into(),
        )),
        (_, Some(Form::Function(Symbol::TemporalMultiply)), [interval, factor]) => {
            Some(times(length(interval)?, factor.as_widened_integer()?))
        }
        _ => None,
    }
}

fn times(extent: Extent, factor: i64) -> Extent {
    let [a, b] = extent.map(|millis| millis.times(factor));
    if factor < 0 { [b, a] } else { [a, b] }
}
