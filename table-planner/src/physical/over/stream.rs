//! `OVER` on a stream: in the order of a time, or of a value, where a row updates those after it.

use super::frame::{Preceding, shared_frame};
use super::{describe_calls, over_traits};
use crate::diagnostic::{Diagnostic, Result, all};
use crate::expr::{Column, Expr};
use crate::function::aggregate::Aggregate;
use crate::logical::{Over, OverCall, Rank};
use crate::physical::aggregate::missing_retraction;
use crate::physical::lower::{Lowering, Stage};
use crate::physical::retention::Growth;
use crate::physical::sort::BATCH_ADVICE;
use crate::physical::sorted::SortedRow;
use crate::physical::stream::Stream;
use crate::physical::traits::{Axis, Traits, Updates};
use crate::physical::{Component, Layout, Tree};
use crate::rust::{RustType, Setup, nest};

impl Lowering<'_> {
    pub(super) fn over_stream(
        &mut self,
        stream: Stream,
        over: &Over,
        columns: &[Column],
    ) -> Result<Stream> {
        let preceding = shared_frame(over).map_err(|error| error.help(BATCH_ADVICE))?;
        match preceding.is_bounded() || stream.traits.axis_of(&over.order[0].column.id).is_some() {
            true => self.over_time(stream, over, preceding, columns),
            false => self.over_values(stream, over, preceding, columns),
        }
    }

    fn over_values(
        &mut self,
        stream: Stream,
        over: &Over,
        preceding: Preceding,
        columns: &[Column],
    ) -> Result<Stream> {
        let Calls { accumulators, inputs, results } = Calls::of(over, preceding, Ties::ByValue)?;
        let row = SortedRow::new(
            &over.partition,
            &over.order,
            columns.iter().filter(|c| !results.contains(c)),
        );
        let retention = self.adopting_retention(
            &stream.traits,
            over.state_ttl,
            over.span,
            "every row, since any can change",
        );
        let generics = row.generics().into_iter().chain([accumulators, retention.rust_type]);
        let arguments = [
            self.place("the `OVER`", over.span),
            retention.setup,
            Setup::Boolean(preceding == Preceding::WholeRange),
        ];
        let own = Updates {
            span: over.span,
            cause: "a row updates those after it, since this order is not that of a time attribute",
        };
        let stage = Stage {
            name: "over",
            component: Component::new(RustType::named("operator::OverValues", generics), arguments),
            description: format!("OverValues({}{})", row.description, describe_calls(&over.calls)),
            output: row.output(Layout::of(&results)),
            traits: Traits {
                updates: stream.traits.updates.clone().or(Some(own)),
                ..stream.traits.without_windows()
            },
            growth: retention.growth,
        };
        Ok(self.then(stream, row.input(inputs), stage))
    }

    fn over_time(
        &mut self,
        stream: Stream,
        over: &Over,
        preceding: Preceding,
        columns: &[Column],
    ) -> Result<Stream> {
        let (input, order) = (&stream.traits, &over.order[0].column);
        let axis =
            input.require_time(order, over.span, "on a stream, a frame of limited length")?;
        input.refuse_updates(|| "on a stream, `OVER` needs rows that never change".into())?;

        let time = axis.millis(order, over.span);
        let ties = if axis == Axis::Event { Ties::ByTime(&time) } else { Ties::Never };
        let Calls { accumulators, inputs, results } = Calls::of(over, preceding, ties)?;
        let row =
            SortedRow::new(&over.partition, &[], columns.iter().filter(|c| !results.contains(c)));

        let grows = |(_, call): &(_, OverCall)| matches!(call, OverCall::Aggregate(call, _) if call.grows(false));
        let holds_values = !preceding.is_bounded() && over.calls.iter().any(grows);
        let holds =
            if holds_values { "every partition, with its values" } else { "every partition" };
        let lapses = matches!(preceding, Preceding::Millis(_));
        let mut retention = self.adopting_retention(
            input,
            lapses.then_some(0).or(over.state_ttl),
            over.span,
            holds,
        );
        if lapses || (over.partition.is_empty() && !holds_values) {
            retention.growth = Growth::Bounded;
        }
        let generics =
            [row.partition.rust_type(), row.rest.rust_type(), accumulators, retention.rust_type];
        let arguments = [
            self.late_counter("the `OVER`", over.span),
            axis.progress("UTC"),
            retention.setup,
            preceding.setup(),
        ];
        let stage = Stage {
            name: "over",
            component: Component::new(RustType::named("operator::OverTime", generics), arguments),
            description: format!(
                "OverTime({}order by [{}]; {})",
                row.description,
                order.id.name,
                describe_calls(&over.calls)
            ),
            output: Tree::Tuple(vec![
                row.partition.clone(),
                row.rest.clone(),
                Layout::of(&results),
            ]),
            traits: over_traits(input, &over.partition, &over.calls),
            growth: retention.growth,
        };
        let row = vec![row.partition.exprs(), row.rest.exprs(), inputs, Tree::Leaf(time)];
        Ok(self.then(stream, Tree::Tuple(row), stage))
    }
}

/// Which rows have the same rank.
#[derive(Clone, Copy)]
enum Ties<'a> {
    Never,
    ByTime(&'a Expr),
    ByValue,
}

/// All calls as one accumulator.
struct Calls {
    accumulators: RustType,
    inputs: Tree<Expr>,
    results: Vec<Column>,
}

impl Calls {
    fn of(over: &Over, preceding: Preceding, ties: Ties<'_>) -> Result<Self> {
        let calls = over.calls.iter().map(|(_, call)| accumulator(call, over, preceding, ties));
        let (accumulators, inputs): (Vec<_>, Vec<_>) = all(calls)?.into_iter().unzip();
        let results = over.calls.iter().map(|(column, _)| column.clone()).collect();
        Ok(Self {
            accumulators: RustType::row(accumulators),
            inputs: nest(inputs, Tree::Tuple),
            results,
        })
    }
}

/// A call's accumulator, and what that takes.
fn accumulator(
    call: &OverCall,
    over: &Over,
    preceding: Preceding,
    ties: Ties<'_>,
) -> Result<(RustType, Tree<Expr>)> {
    let plain = |call: &Aggregate| {
        (call.accumulator(preceding.is_bounded()), Tree::Leaf(call.input.clone()))
    };
    Ok(match call {
        OverCall::Aggregate(call, _) => match call.as_user() {
            Some(user) if preceding.is_bounded() && !user.abilities.retracts => {
                let message =
                    format!("`{}` cannot take back the rows that leave this frame", user.name);
                return Err(missing_retraction(Diagnostic::new(user.span, message)));
            }
            _ => plain(call),
        },
        OverCall::Shifted { ahead, .. } if !ahead.is_constant() => {
            return Err(Diagnostic::unsupported(
                over.span,
                "on a stream, a distance of `LAG` that differs from row to row",
            ));
        }
        OverCall::Shifted { value, .. } => (
            RustType::named("aggregate::Lag", [RustType::Value(value.data_type.clone())]),
            Tree::row(call.exprs().into_iter().cloned()),
        ),
        OverCall::Rank(rank @ (Rank::WithGaps | Rank::Dense)) => match ties {
            Ties::Never => plain(&Aggregate::count_of_rows()),
            Ties::ByTime(time) => (
                RustType::plain("aggregate::RankByTime"),
                Tree::row([time.clone(), Expr::boolean(*rank == Rank::Dense)]),
            ),
            Ties::ByValue => {
                let what = format!(
                    "on a stream, `{}()` by a column that is no time attribute",
                    rank.name()
                );
                return Err(Diagnostic::unsupported(over.span, what).help(BATCH_ADVICE));
            }
        },
        _ => plain(&Aggregate::count_of_rows()),
    })
}
