//! Top-N, `LIMIT` and deduplication: which operator keeps the ranks, and what its output is like.

use table_core::TypeKind;

use super::lower::{Lowering, Stage};
use super::retention::Growth;
use super::sorted::SortedRow;
use super::stream::Stream;
use super::traits::{Axis, Traits, Updates};
use super::window::last_millisecond;
use super::{Component, Tree};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Column, ColumnSet, Expr};
use crate::function::temporal::processing_time;
use crate::logical::{Arrival, SortKey, TopN, Window, ids};
use crate::rust::{RustType, Setup};
use crate::syntax::ast::Direction;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    /// Rows are ranked by their arrival and never leave, so it is enough to count them.
    FirstN,
    KeepLast,
    /// By event time, so it waits for the watermark.
    KeepFirst,
    Batch,
    Stream(Feed),
}

/// What the input does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Feed {
    Insertions,
    Improvements,
    AnyChanges,
}

impl Lowering<'_> {
    pub(super) fn top_n(&mut self, top: &TopN, columns: &[Column]) -> Result<Stream> {
        let stream = self.lower(&top.input)?;
        let (stream, top) = self.put_latest_first(stream, top.clone());
        let top = &top;
        let strategy = self.strategy(top, &stream.traits)?;
        let mut windows = stream.traits.windows.iter();
        if let Some((window, axis)) =
            windows.find(|(window, _)| window.is_bounded_by(&top.partition)).cloned()
        {
            return self.window_top_n(stream, top, (&window, axis), columns);
        }
        // A retraction has another processing time than its row had, so that must not be held.
        let is_clock = |column: &&Column| {
            stream.traits.is_updating() && stream.traits.processing_times.contains(&column.id)
        };
        let (clocks, held): (Vec<&Column>, Vec<_>) =
            columns.iter().filter(|column| Some(*column) != top.rank.as_ref()).partition(is_clock);
        let row = SortedRow::new(&top.partition, &top.order, held);
        // Flink updates the one row of a Top-1 too, unless its input can take that row away.
        let updates_ranks = top.rank.is_some()
            || !top.starts_at_top()
            || (top.is_top_one() && strategy != Strategy::Stream(Feed::AnyChanges));

        let (component, name, growth) =
            self.top_n_operator(top, strategy, updates_ranks, &row, &stream.traits);
        let traits = traits(top, strategy, updates_ranks, &stream.traits);
        let stage = self.ranking(top, &row, (component, name, growth), traits);
        let time = (strategy == Strategy::KeepFirst)
            .then(|| Axis::Event.millis(&top.order[0].column, top.span));
        let mut stream = self.rank(stream, top, candidate(top, &row, time), stage);
        clocks.into_iter().for_each(|clock| stream.define(clock, processing_time()));
        Ok(stream)
    }

    /// Only a deduplication of insertions can keep the later of two rows that tie. Any other ranking is
    /// given each row's number as its last key.
    fn put_latest_first(&mut self, stream: Stream, mut top: TopN) -> (Stream, TopN) {
        let input = &stream.traits;
        let is_deduplication = top.is_top_one() && !input.is_updating();
        if top.arrival == Arrival::Earliest || (is_deduplication && top.order.is_empty()) {
            return (stream, top);
        }
        top.arrival = Arrival::Earliest;
        let is_by_latest_time = matches!(&top.order[..], [time] if time.descends() && input.event_times.contains(&time.column.id));
        let sorted_by = ids(top.partition.iter().chain(top.order.iter().map(|key| &key.column)));
        if (is_deduplication && is_by_latest_time && !top.is_limit)
            || input.has_key_within(&sorted_by)
        {
            return (stream, top);
        }
        let arrival = self.ids.column("arrival", TypeKind::BigInt.not_null());
        let numbered = self.number(stream, &arrival, &top.input.columns, (top.state_ttl, top.span));
        top.order.push(SortKey::new(arrival, Direction::Descending, None));
        (numbered, top)
    }

    fn window_top_n(
        &mut self,
        stream: Stream,
        top: &TopN,
        window: (&Window, Axis),
        columns: &[Column],
    ) -> Result<Stream> {
        let input = &stream.traits;
        input.refuse_updates(|| "a Top-N of each window needs rows that never change".into())?;
        if !top.first.is_constant() || !top.last.is_constant() {
            return Err(Diagnostic::new(
                top.span,
                "the ranks of a Top-N of each window must be constant",
            )
            .help("compare the rank with a number or a `:parameter`"));
        }
        let is_by_latest_time = matches!(&top.order[..], [time] if time.descends() && input.event_times.contains(&time.column.id));
        let keeps_last = top.is_top_one() && (is_by_latest_time || top.arrival == Arrival::Latest);
        let row = SortedRow::new(
            &top.partition,
            &top.order,
            columns.iter().filter(|column| Some(*column) != top.rank.as_ref()),
        );
        let mut arguments = self.window_arguments("the ranking", top.span, window);
        arguments.push(Setup::Boolean(keeps_last));
        let component = Component::new(
            RustType::named("operator::window::WindowTopN", row.generics()),
            arguments,
        );
        let traits = traits(top, Strategy::Batch, false, input);
        let stage = self.ranking(top, &row, (component, "WindowTopN", Growth::Bounded), traits);
        Ok(self.rank(stream, top, candidate(top, &row, Some(last_millisecond(window.0))), stage))
    }

    fn rank(&mut self, stream: Stream, top: &TopN, row: Tree<Expr>, stage: Stage) -> Stream {
        let sorted_by = ids(top.partition.iter().chain(top.order.iter().map(|key| &key.column)));
        let has_no_ties = stream.traits.has_key_within(&sorted_by);
        let ranked = self.then(stream, row, stage);
        self.node_of(&ranked).into_iter().for_each(|node| node.has_no_ties = has_no_ties);
        ranked
    }

    fn ranking(
        &mut self,
        top: &TopN,
        row: &SortedRow,
        (component, name, growth): (Component, &str, Growth),
        traits: Traits,
    ) -> Stage {
        let rank = top.rank.clone();
        let rank = rank.unwrap_or_else(|| self.ids.column("rank", TypeKind::BigInt.not_null()));
        let description = format!("{name}({}ranks {} to {})", row.description, top.first, top.last);
        Stage {
            name: "top_n",
            component,
            description,
            output: row.output(Tree::Leaf(rank)),
            traits,
            growth,
        }
    }

    fn strategy(&self, top: &TopN, input: &Traits) -> Result<Strategy> {
        if !top.is_limit
            && !self.settings.is_batch()
            && top.last.as_integer().is_some_and(|last| last < 1)
        {
            return Err(Diagnostic::new(top.span, "the filter on this rank lets no row through")
                .note("`ROW_NUMBER()` counts from 1"));
        }
        let is_by_arrival = top.order.is_empty() && !input.is_updating();
        if is_by_arrival && top.arrival == Arrival::Earliest {
            return Ok(Strategy::FirstN);
        }
        if self.settings.is_batch() {
            return Ok(Strategy::Batch);
        }
        Ok(match &top.order[..] {
            _ if is_by_arrival => Strategy::KeepLast,
            _ if input.is_updating() && self.only_improves(top, input) => {
                Strategy::Stream(Feed::Improvements)
            }
            _ if input.is_updating() => Strategy::Stream(Feed::AnyChanges),
            [time]
                if top.is_top_one()
                    && !top.is_limit
                    && input.event_times.contains(&time.column.id) =>
            {
                if time.descends() {
                    Strategy::KeepLast
                } else {
                    Strategy::KeepFirst
                }
            }
            _ => Strategy::Stream(Feed::Insertions),
        })
    }

    /// With its name in `.explain()`.
    fn top_n_operator(
        &mut self,
        top: &TopN,
        strategy: Strategy,
        updates_ranks: bool,
        row: &SortedRow,
        input: &Traits,
    ) -> (Component, &'static str, Growth) {
        let holds = match strategy {
            Strategy::FirstN => "a count for every partition",
            Strategy::KeepFirst => "every partition that has had its row",
            Strategy::Stream(Feed::AnyChanges) => "every row, since any can move up",
            _ => "the best rows of every partition",
        };
        // The count of a plain `LIMIT` must not expire, or more rows would pass.
        let is_count = strategy == Strategy::FirstN && top.partition.is_empty();
        let hinted = if is_count { Some(0) } else { top.state_ttl };
        let mut retention = self.adopting_retention(input, hinted, top.span, holds);
        if top.partition.is_empty() && strategy != Strategy::Stream(Feed::AnyChanges) {
            retention.growth = Growth::Bounded;
        }
        let (mut generics, mut arguments) =
            (row.generics(), vec![self.place("the ranking", top.span)]);
        let (path, name) = match strategy {
            Strategy::Batch => {
                let rust_type = RustType::named("operator::BatchTopN", generics);
                let keeps_last = Setup::Boolean(top.arrival == Arrival::Latest);
                return (Component::new(rust_type, [keeps_last]), "TopN", Growth::Bounded);
            }
            Strategy::FirstN => {
                generics.remove(1);
                ("operator::FirstN", "FirstN")
            }
            Strategy::KeepFirst => {
                (generics[1], arguments[0]) =
                    (row.sort_key.rust_type(), self.late_counter("the deduplication", top.span));
                ("operator::KeepFirst", "KeepFirst")
            }
            Strategy::KeepLast => {
                arguments.push(Setup::Boolean(!top.order.is_empty()));
                ("operator::KeepLast", "KeepLast")
            }
            Strategy::Stream(feed) => {
                generics.push(RustType::plain(match feed {
                    Feed::Insertions => "operator::Insertions",
                    Feed::Improvements => "operator::Improvements",
                    Feed::AnyChanges => "operator::AnyChanges",
                }));
                arguments.push(Setup::Boolean(updates_ranks));
                ("operator::TopN", "TopN")
            }
        };
        generics.push(retention.rust_type);
        arguments.push(retention.setup);
        (Component::new(RustType::named(path, generics), arguments), name, retention.growth)
    }
}

/// What the operator takes, with a time if it goes by one.
fn candidate(top: &TopN, row: &SortedRow, time: Option<Expr>) -> Tree<Expr> {
    let candidate = row.input(Tree::row([top.first.clone(), top.last.clone()]));
    time.into_iter()
        .fold(candidate, |candidate, time| Tree::Tuple(vec![candidate, Tree::Leaf(time)]))
}

fn traits(top: &TopN, strategy: Strategy, updates_ranks: bool, input: &Traits) -> Traits {
    let cause = match strategy {
        Strategy::FirstN | Strategy::KeepFirst | Strategy::Batch => None,
        Strategy::KeepLast => Some("a later row replaces the one of its partition"),
        Strategy::Stream(_) => Some("a new row can push another out of its rank"),
    };
    let mut keys: Vec<ColumnSet> = Vec::new();
    if top.only_rank().is_some() || top.rank.is_some() {
        keys.push(ids(top.partition.iter().chain(&top.rank)));
    }
    // After a retraction, each row below is added at its new rank before it leaves its old one.
    if !(updates_ranks && strategy == Strategy::Stream(Feed::AnyChanges)) {
        keys.extend(input.keys.iter().cloned());
    }
    Traits {
        updates: input.updates.clone().or(cause.map(|cause| Updates { span: top.span, cause })),
        keys,
        is_bounded: input.is_bounded || top.partition.is_empty(),
        windows: if cause.is_none() { input.windows.clone() } else { Vec::new() },
        ..input.clone()
    }
}
