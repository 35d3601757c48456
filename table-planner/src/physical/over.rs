//! `ORDER BY` without a limit, and `OVER`. In batch mode one operator runs both.

use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::sorted::SortedRow;
use super::stream::Stream;
use super::traits::Traits;
use super::{Component, Layout, Tree};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Column, Expr};
use crate::logical::{Edge, Frame, Over, OverCall, Rank, Sort, SortKey, ids};
use crate::rust::{RustType, Setup, nest};

const BATCH_ADVICE: &str = "if the input ends, run in batch mode: `batch` among the bindings, or `SET 'execution.runtime-mode' = 'batch'`";
const TOP_N_ADVICE: &str =
    "for a Top-N, filter on `ROW_NUMBER()`, as in `QUALIFY ROW_NUMBER() OVER (…) <= 10`";

/// One of the runtime's functions, and what it takes of each row.
struct Function {
    rust_type: RustType,
    setup: Setup,
    input: Tree<Expr>,
}

impl Lowering<'_> {
    pub(super) fn sort(&mut self, sort: &Sort, columns: &[Column]) -> Result<Stream> {
        let stream = self.lower(&sort.input)?;
        if self.settings.is_batch() {
            return Ok(self.sorted(stream, &[], &sort.order, &[], columns));
        }
        let traits = &stream.traits;
        let time = sort.order.first().filter(|key| !key.descends()).map(|key| &key.column.id);
        match time {
            Some(time) if traits.processing_times.contains(time) && sort.order.len() == 1 => {
                traits
                    .refuse_updates(|| "`ORDER BY` a time needs rows that never change".into())?;
                Ok(stream)
            }
            Some(time)
                if traits.processing_times.contains(time) || traits.event_times.contains(time) =>
            {
                Err(Diagnostic::unsupported(sort.span, "sorting a stream by its time"))
            }
            _ => Err(Diagnostic::new(
                sort.span,
                "a stream can be sorted only by its time, ascending",
            )
            .label("a row that is still to come could be the first")
            .help("add `LIMIT` to keep the best rows up to date")
            .help(BATCH_ADVICE)),
        }
    }

    pub(super) fn over(&mut self, over: &Over, columns: &[Column]) -> Result<Stream> {
        let stream = self.lower(&over.input)?;
        if !self.settings.is_batch() {
            return Err(refusal_on_stream(over));
        }
        Ok(self.sorted(stream, &over.partition, &over.order, &over.calls, columns))
    }

    fn sorted(
        &mut self,
        stream: Stream,
        partition: &[Column],
        order: &[SortKey],
        calls: &[(Column, OverCall)],
        columns: &[Column],
    ) -> Stream {
        let results: Vec<Column> = calls.iter().map(|(column, _)| column.clone()).collect();
        let row = SortedRow::new(partition, order, columns.iter().filter(|c| !results.contains(c)));
        let functions: Vec<Function> =
            calls.iter().map(|(_, call)| function(call, order)).collect();
        let mut generics = row.generics();
        generics.push(RustType::row(functions.iter().map(|made| made.rust_type.clone())));
        let setup = nest(functions.iter().map(|made| made.setup.clone()).collect(), Setup::Tuple);
        let inputs = nest(functions.into_iter().map(|made| made.input).collect(), Tree::Tuple);

        let mut traits: Traits = stream.traits.clone();
        let numbers = calls.iter().filter(|(_, call)| *call == OverCall::Rank(Rank::RowNumber));
        traits.keys.extend(numbers.map(|(number, _)| ids(partition.iter().chain([number]))));
        let shown = calls.iter().map(|(column, call)| format!("{} = {call}", column.id.name));
        let description = row.description.clone() + &shown.collect::<Vec<_>>().join(", ");
        let name = if calls.is_empty() { "Sort" } else { "Over" };
        let stage = Stage {
            name: "sort",
            component: Component::new(RustType::named("operator::Sort", generics), [setup]),
            description: format!("{name}({})", description.trim_end_matches("; ")),
            output: row.output(Layout::of(&results)),
            traits,
            growth: Growth::Bounded,
        };
        self.then(stream, row.input(inputs), stage)
    }
}

fn function(call: &OverCall, order: &[SortKey]) -> Function {
    let plain = |rust_type, input| Function { rust_type, setup: Setup::by_default(), input };
    let arguments = || call.exprs().into_iter().cloned();
    match call {
        OverCall::Rank(rank) => {
            let path = match rank {
                Rank::RowNumber => "over::RowNumber",
                Rank::WithGaps => "over::Rank",
                Rank::Dense => "over::DenseRank",
                Rank::Percent => "over::PercentRank",
                Rank::Cumulative => "over::CumeDist",
            };
            plain(RustType::plain(path), Tree::row([]))
        }
        OverCall::Ntile(tiles) => plain(RustType::plain("over::Ntile"), Tree::Leaf(tiles.clone())),
        OverCall::Shifted { value, .. } => {
            let value = RustType::Value(value.data_type.clone());
            plain(RustType::named("over::Shifted", [value]), Tree::row(arguments()))
        }
        OverCall::Aggregate(aggregate, frame) => {
            let (bounds, setup) = match frame {
                Frame::Between(start, end) => (
                    RustType::plain("over::Rows"),
                    Setup::Call("over::Rows", vec![edge(*start), edge(*end)]),
                ),
                Frame::Distance { key, .. } => (
                    RustType::named(
                        "over::Values",
                        [RustType::Value(key.sql_type().clone().not_null())],
                    ),
                    Setup::Call("over::Values::new", vec![Setup::Boolean(order[0].descends())]),
                ),
            };
            let input = Tree::Leaf(aggregate.input.clone());
            Function {
                rust_type: RustType::named("over::Framed", [aggregate.accumulator(false), bounds]),
                setup: Setup::Call("over::Framed::new", vec![setup]),
                input: Tree::Tuple(vec![input, Tree::row(arguments().skip(1))]),
            }
        }
    }
}

fn edge(edge: Edge) -> Setup {
    match edge {
        Edge::Unbounded => Setup::Path("over::Edge::Unbounded"),
        Edge::Peers => Setup::Path("over::Edge::Peers"),
        Edge::Rows(rows) => Setup::Call("over::Edge::Rows", vec![Setup::Integer(rows)]),
    }
}

/// Tells what Flink runs on a stream from what it rejects.
fn refusal_on_stream(over: &Over) -> Diagnostic {
    let error = |message: &str| Diagnostic::new(over.span, message);
    let looks_ahead = |call: &OverCall| match call {
        OverCall::Rank(rank) => rank.is_fraction(),
        OverCall::Ntile(_) => true,
        OverCall::Shifted { ahead, .. } => ahead.as_integer().is_some_and(|rows| rows > 0),
        OverCall::Aggregate(_, Frame::Between(_, end)) => {
            !matches!(end, Edge::Peers | Edge::Rows(0))
        }
        OverCall::Aggregate(_, Frame::Distance { end, .. }) => end.is_null_literal(),
    };
    let error = match &over.calls[..] {
        [(_, OverCall::Rank(Rank::RowNumber))] if over.is_rank_bounded => {
            error("on a stream, a filter on `ROW_NUMBER()` needs an upper bound")
                .help("give it a last rank, as in `<= 10`")
        }
        [(_, OverCall::Rank(rank))] if over.is_rank_bounded => {
            error(&format!("a stream has no Top-N by `{}()`", rank.name()))
                .help("rank with `ROW_NUMBER()`, which breaks ties by arrival")
        }
        calls if calls.iter().any(|(_, call)| looks_ahead(call)) => {
            error("on a stream, a function with `OVER` cannot see the rows that follow")
        }
        _ if over.order.len() != 1 => {
            error("on a stream, `OVER` needs exactly one sort key, unless it makes a Top-N")
                .help(TOP_N_ADVICE)
        }
        _ if over.order[0].descends() => {
            error("on a stream, `OVER` needs an ascending order, unless it makes a Top-N")
                .help(TOP_N_ADVICE)
        }
        _ => Diagnostic::unsupported(over.span, "`OVER` on a stream, other than for a Top-N,"),
    };
    error.help(BATCH_ADVICE)
}
