//! Decides whether a value passes the filter of a path.

use std::borrow::Cow;
use std::cmp::Ordering;

use table_core::json_path::{Filter, Relation, Step, Term};

use super::document::{Json, Kind};
use super::write::name_order;

/// Where the terms of a filter start.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub root: Json<'a>,
    pub current: Json<'a>,
    /// Whether what is missing counts as `null`.
    pub is_lax: bool,
}

/// The characters of a string, or the JSON text of any other value.
type Compared<'a> = (Kind, Cow<'a, str>);

impl<'a> Candidate<'a> {
    pub fn passes(self, filter: &'a Filter) -> bool {
        match filter {
            Filter::Any(filters) => filters.iter().any(|filter| self.passes(filter)),
            Filter::All(filters) => filters.iter().all(|filter| self.passes(filter)),
            Filter::Not(filter) => !self.passes(filter),
            Filter::Exists(term) => self.value(term).is_some(),
            Filter::Compare(left, relation, right) => {
                let value = |term| self.value(term).or(self.is_lax.then_some(NULL));
                match value(left).zip(value(right)) {
                    Some((left, right)) => holds(&left, *relation, &right),
                    None => *relation == Relation::NotEqual,
                }
            }
        }
    }

    fn value(self, term: &'a Term) -> Option<Compared<'a>> {
        let (start, steps) = match term {
            Term::FromCurrent(steps) => (self.current, steps),
            Term::FromRoot(steps) => (self.root, steps),
            Term::Text(text) => return Some((Kind::Text, text.into())),
            Term::Number(number) => return Some((Kind::Number, number.into())),
            Term::Boolean(truth) => {
                return Some((Kind::Boolean, if *truth { "true" } else { "false" }.into()));
            }
            Term::Null => return Some(NULL),
        };
        let found = steps.iter().try_fold(start, single_step)?;
        Some((found.kind(), if found.kind() == Kind::Text { found.text() } else { found.0.into() }))
    }
}

const NULL: Compared<'static> = (Kind::Null, Cow::Borrowed("null"));

/// Where a name or an index leads.
pub(super) fn single_step<'a>(from: Json<'a>, step: &Step) -> Option<Json<'a>> {
    match step {
        Step::Member(name) => from.member(name),
        Step::Element(index) => from.element(*index),
        _ => None,
    }
}

/// A string equals the number that it spells, but has no order against one.
fn holds((kind, left): &Compared<'_>, relation: Relation, (other, right): &Compared<'_>) -> bool {
    let is_equality = matches!(relation, Relation::Equal | Relation::NotEqual);
    let order = match (kind, other) {
        (Kind::Number, Kind::Number) => number_order(left, right),
        (Kind::Text, Kind::Text) => Some(name_order(left, right)),
        _ if !is_equality => None,
        (Kind::Number, Kind::Text) | (Kind::Text, Kind::Number) => number_order(left, right),
        _ => (kind == other).then(|| left.cmp(right)),
    };
    match relation {
        Relation::Equal => order.is_some_and(Ordering::is_eq),
        Relation::NotEqual => order.is_none_or(Ordering::is_ne),
        Relation::Less => order.is_some_and(Ordering::is_lt),
        Relation::LessOrEqual => order.is_some_and(Ordering::is_le),
        Relation::Greater => order.is_some_and(Ordering::is_gt),
        Relation::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
    }
}

fn number_order(left: &str, right: &str) -> Option<Ordering> {
    match (left.parse::<i128>(), right.parse()) {
        (Ok(left), Ok(right)) => Some(left.cmp(&right)),
        _ => left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?),
    }
}
