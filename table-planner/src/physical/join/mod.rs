//! Joins. A regular one holds both of its inputs. Time attributes or windows in its condition can
//! make it one that holds them only for a while.

mod append;
mod as_of;
mod distance;
mod in_time;
mod input;
mod lookup;
mod traits;

use input::JoinInput;

use super::lower::{Lowering, Stage};
use super::stream::Stream;
use super::{Calc, Component, Layout, Side, Step, Tree};
use crate::diagnostic::{Diagnostic, Result, both};
use crate::expr::{Column, ColumnId, Expr};
use crate::logical::{Join, JoinCondition, JoinKind, NullMatches, ids};
use crate::rust::{RustType, Setup};

/// The inputs of a join by key, and what it asks of each pair beyond that.
struct Pairing {
    inputs: [JoinInput; 2],
    residual: Calc,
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
        match distance::Distance::of(join, sides)?.filter(|_| !self.settings.is_batch()) {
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
                .help("compute the value in a view of one side, or test it in `WHERE`"));
        }
        let (volatile, steady): (Vec<_>, Vec<_>) =
            join.condition.clone().into_conjuncts().into_iter().partition(Expr::is_volatile);
        let columns = [&join.left.columns[..], &join.right.columns].concat();
        let join = Join { condition: Expr::all(steady), ..join.clone() };
        let mut stream = self.regular_join(&join, streams, &columns)?;
        stream.steps.extend(volatile.into_iter().map(Step::Filter));
        Ok(stream)
    }

    fn pairing(
        &mut self,
        join: &Join,
        [left, right]: [Stream; 2],
        mut condition: JoinCondition,
        columns: &[Column],
    ) -> Result<Pairing> {
        let keys = self.hash_keys(&mut condition, join.span)?;
        let residual = Expr::all(condition.residual.iter().cloned());
        let held = &residual.columns() | &ids(columns);
        let inputs = [(Side::Left, left), (Side::Right, right)].map(|(side, stream)| {
            self.join_input(join, side, stream, (&keys, &condition.filters), &held)
        });
        let residual = residual_calc(residual, inputs.each_ref().map(|input| &input.row), join);
        Ok(Pairing { inputs, residual })
    }

    fn regular_join(
        &mut self,
        join: &Join,
        streams: [Stream; 2],
        columns: &[Column],
    ) -> Result<Stream> {
        let mut condition = join.split_condition();
        let has_wildcard = keep_one_wildcard(&mut condition, join.kind);
        let description = describe(regular_name(&condition), join.kind, &condition);
        let traits = self.join_traits(
            join,
            &condition.keys,
            streams.each_ref().map(|stream| &stream.traits),
            columns,
        );
        let Pairing { inputs: [left, right], residual } =
            self.pairing(join, streams, condition, columns)?;
        let [held_left, held_right] = [&left, &right].map(|input| self.holding(join, input));

        let (operator, key_types) = match &left.key {
            Tree::Tuple(parts) if has_wildcard => ("operator::join::NotInJoin", &parts[..]),
            key if join.kind.has_right_columns() => {
                ("operator::join::Join", std::slice::from_ref(key))
            }
            key => ("operator::join::SemiJoin", std::slice::from_ref(key)),
        };
        let generics = key_types.iter().map(|key| key.rust_type());
        let generics = generics.chain([held_left.rust_type, held_right.rust_type]);
        let expiries = Setup::Tuple(vec![held_left.expiry, held_right.expiry]);
        let arguments = [self.place("the join", join.span), expiries, self.join_mode(join.kind)];
        let stage = Stage {
            name: "join",
            component: Component {
                calcs: vec![residual],
                ..Component::new(RustType::named(operator, generics), arguments)
            },
            description,
            output: match join.kind.has_right_columns() {
                true => Tree::Tuple(vec![left.row.clone(), right.row.clone()]),
                false => left.row.clone(),
            },
            traits,
            growth: held_left.growth.and(held_right.growth),
        };
        Ok(self.gather_join(join, vec![left.into_edge(None), right.into_edge(None)], stage))
    }

    fn gather_join(
        &mut self,
        join: &Join,
        inputs: Vec<(Stream, Tree<Expr>, Side)>,
        stage: Stage,
    ) -> Stream {
        let stream = self.gather(inputs, stage);
        for (plan, _) in
            [&join.left, &join.right].into_iter().zip(join.kind.pads()).filter(|(_, pads)| *pads)
        {
            let padded = ids(&plan.columns);
            self.node_of(&stream)
                .into_iter()
                .for_each(|node| node.gives.retain(|id| !padded.contains(id)));
        }
        stream
    }

    fn join_mode(&self, kind: JoinKind) -> Setup {
        let when = Setup::Path(match self.settings.is_batch() {
            true => "operator::join::Unmatched::WhenFinal",
            false => "operator::join::Unmatched::AtOnce",
        });
        match kind {
            JoinKind::Semi => Setup::Path("operator::join::Keep::Matched"),
            JoinKind::Anti => Setup::Call("operator::join::Keep::Unmatched", vec![when]),
            _ => when,
        }
    }
}

/// A semi or anti join can hash one key whose NULL matches everything, which is put last. Other
/// such keys join the residual. Returns whether there is one.
fn keep_one_wildcard(condition: &mut JoinCondition, kind: JoinKind) -> bool {
    let wildcards = condition.keys.extract_if(.., |key| key.nulls == NullMatches::Everything);
    let mut wildcards = wildcards.collect::<Vec<_>>().into_iter();
    let kept = if kind.has_right_columns() { None } else { wildcards.next() };
    let has_wildcard = kept.is_some();
    condition.keys.extend(kept);
    condition.residual.extend(wildcards.map(|key| key.written));
    has_wildcard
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
