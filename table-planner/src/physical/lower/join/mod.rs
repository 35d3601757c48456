//! Joins. A regular one holds both of its inputs. Time attributes or windows in its condition can
//! make it one that holds them only for a while.

mod append;
mod as_of;
mod distance;
mod in_time;
mod input;
mod lookup;
mod traits;

use super::retention::Growth;
use super::stream::Stream;
use super::traits::Traits;
use super::{Lowering, NewNode};
use crate::diagnostic::{Diagnostic, Result, both};
use crate::expr::{Column, ColumnId, Expr};
use crate::logical::{Join, JoinCondition, JoinKind, NullMatches, ids};
use crate::physical::operator::{self, JoinAlgorithm, Operator};
use crate::physical::{Calc, Layout, Step, Tree};
use crate::text::{term, text};

/// What each kind of join decides for itself.
struct JoinPlan {
    /// In `.explain()`.
    name: &'static str,
    algorithm: JoinAlgorithm,
    growth: Growth,
    /// The time that the algorithm takes with each row of a side.
    times: [Option<Expr>; 2],
    traits: Traits,
}

impl Lowering<'_> {
    pub(super) fn join(&mut self, join: &Join, columns: &[Column]) -> Result<Stream> {
        let (left, right) = both(self.lower(&join.left), self.lower(&join.right))?;
        let sides = [&left.traits, &right.traits];
        if join.condition.is_volatile() && sides.iter().any(|side| side.is_updating()) {
            return self.volatile_join(join, [left, right]);
        }
        if let Some(windows) = in_time::shared_windows(join, sides) {
            return self.window_join(join, [left, right], windows, columns);
        }
        match distance::Distance::of(join, sides, self.settings)?
            .filter(|_| !self.settings.is_batch())
        {
            Some(distance) => self.interval_join(join, [left, right], distance, columns),
            None if self.only_appends(join, sides) => {
                self.append_join(join, [left, right], columns)
            }
            None => self.regular_join(join, [left, right], columns),
        }
    }

    /// The condition could hold for a pair when it is made, and not when it is retracted. As a
    /// filter after the join, it remembers its answers.
    fn volatile_join(&mut self, join: &Join, streams: [Stream; 2]) -> Result<Stream> {
        if join.kind != JoinKind::Inner {
            let what = "a volatile function in the condition of an outer join or a subquery, on rows that update,";
            return Err(Diagnostic::unsupported(join.span, what)
                .note("a retraction could miss the pair that its row has made")
                .help(text!(
                    "compute the value in a view of one side, or test it in {}",
                    term::WHERE
                )));
        }
        let (volatile, steady): (Vec<_>, Vec<_>) =
            join.condition.clone().into_conjuncts().into_iter().partition(Expr::is_volatile);
        let columns = [&join.left.columns[..], &join.right.columns].concat();
        let join = Join { condition: Expr::all(steady), ..join.clone() };
        let mut stream = self.regular_join(&join, streams, &columns)?;
        stream.steps.extend(volatile.into_iter().map(Step::Filter));
        Ok(stream)
    }

    fn regular_join(
        &mut self,
        join: &Join,
        streams: [Stream; 2],
        columns: &[Column],
    ) -> Result<Stream> {
        let mut condition = join.split_condition();
        keep_one_wildcard(&mut condition, join.kind);
        let sides = streams.each_ref().map(|stream| &stream.traits);
        let [left, right] = [0, 1].map(|index| self.holding(join, index, sides[index]));
        let plan = JoinPlan {
            name: regular_name(&condition),
            algorithm: JoinAlgorithm::Regular {
                place: self.place("the join", join.span),
                holdings: [left.0, right.0],
                is_batch: self.settings.is_batch(),
            },
            growth: left.1.and(right.1),
            times: [None, None],
            traits: self.join_traits(join, &condition.keys, sides, columns),
        };
        self.add_join(join, streams, condition, plan, columns)
    }

    fn add_join(
        &mut self,
        join: &Join,
        mut streams: [Stream; 2],
        mut condition: JoinCondition,
        JoinPlan { name, algorithm, growth, mut times, traits }: JoinPlan,
        columns: &[Column],
    ) -> Result<Stream> {
        let description = describe(name, join.kind, &condition);
        let keys = self.hash_keys(&mut condition, join.span)?;
        let residual = Expr::all(condition.residual.iter().cloned());
        let held = &residual.columns() | &ids(columns);
        let sides = [0, 1].map(|index| operator::JoinSide {
            time: times[index].take(),
            ..self.join_side(join, index, &mut streams[index], (&keys, &condition.filters), &held)
        });
        let residual = residual_calc(residual, sides.each_ref().map(|side| &side.row), join);
        let operator =
            Operator::Join(operator::Join { kind: join.kind, sides, residual, algorithm }.into());
        Ok(self.gather_two(streams, NewNode { operator, description, traits, growth }))
    }
}

/// A semi or anti join can hash one key whose NULL matches everything, which is put last. Other
/// such keys join the residual.
fn keep_one_wildcard(condition: &mut JoinCondition, kind: JoinKind) {
    let wildcards = condition.keys.extract_if(.., |key| key.nulls == NullMatches::Everything);
    let mut wildcards = wildcards.collect::<Vec<_>>().into_iter();
    let kept = if kind.has_right_columns() { None } else { wildcards.next() };
    condition.keys.extend(kept);
    condition.residual.extend(wildcards.map(|key| key.written));
}

/// A padded side is held with nullable columns, but the residual never sees its padding.
fn residual_calc(mut residual: Expr, rows: [&Layout; 2], join: &Join) -> Calc {
    let input = Tree::Tuple(rows.map(Layout::clone).into());
    let held = input.leaves();
    let unpadded = |id: &ColumnId| {
        let mut written = join.left.columns.iter().chain(&join.right.columns);
        written.find(|column| column.id == *id).filter(|column| !column.data_type.nullable)?;
        let column = held.iter().find(|column| column.id == *id)?;
        Some(column.expr().required("a join's condition has read its padding", join.span))
    };
    residual.substitute(&unpadded);
    let steps = residual.into_conjuncts().into_iter().map(Step::Filter).collect();
    Calc::new(input, steps, Tree::row([]))
}

fn regular_name(condition: &JoinCondition) -> &'static str {
    if condition.keys.is_empty() { "NestedLoopJoin" } else { "HashJoin" }
}

fn describe(
    name: &str,
    kind: JoinKind,
    JoinCondition { keys, filters, residual }: &JoinCondition,
) -> String {
    let shown: Vec<String> = keys.iter().map(|key| key.written.to_string()).collect();
    let rest = Expr::all(filters.iter().flatten().chain(residual).cloned());
    let parts = [
        Some(format!("{kind:?}").to_uppercase()),
        (!keys.is_empty()).then(|| format!("on [{}]", shown.join(", "))),
        (rest.as_boolean() != Some(true)).then(|| format!("WHERE {rest}")),
    ];
    format!("{name}({})", parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
