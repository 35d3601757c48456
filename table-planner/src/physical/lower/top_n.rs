//! Top-N, `LIMIT` and deduplication: which operator keeps the ranks, and what its output is like.

use table_core::TypeKind;

use super::retention::Growth;
use super::stream::Stream;
use super::traits::{Traits, Updates};
use super::window::last_millisecond;
use super::{Lowering, NewNode};
use crate::diagnostic::{Diagnostic, Result};
use crate::expr::{Column, ColumnSet};
use crate::function::temporal::processing_time;
use crate::logical::{Arrival, SortKey, TopN, Window, ids};
use crate::physical::operator::{Axis, Feed, Operator, Rank, RankStrategy, SortedRow};
use crate::syntax::ast::Direction;
use crate::text::{term, text};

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

        let ranking = self.ranking(top, strategy, updates_ranks, &stream.traits);
        let traits = traits(top, strategy, updates_ranks, &stream.traits);
        let mut stream = self.rank(stream, top, row, ranking, traits);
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
        input.refuse_updates(|| "a Top-N of each window needs rows that never change")?;
        if !top.first.is_constant() || !top.last.is_constant() {
            return Err(Diagnostic::new(
                top.span,
                "the ranks of a Top-N of each window must be constant",
            )
            .help(text!("compare the rank with a number or a {}", term::PARAMETER)));
        }
        let is_by_latest_time = matches!(&top.order[..], [time] if time.descends() && input.event_times.contains(&time.column.id));
        let keeps_last = top.is_top_one() && (is_by_latest_time || top.arrival == Arrival::Latest);
        let row = SortedRow::new(
            &top.partition,
            &top.order,
            columns.iter().filter(|column| Some(*column) != top.rank.as_ref()),
        );
        let timing = self.window_timing("the ranking", top.span, window);
        let strategy =
            RankStrategy::Window { time: last_millisecond(window.0), timing, keeps_last };
        let traits = traits(top, Strategy::Batch, false, input);
        Ok(self.rank(stream, top, row, (strategy, "WindowTopN", Growth::Bounded), traits))
    }

    fn rank(
        &mut self,
        stream: Stream,
        top: &TopN,
        row: SortedRow,
        (strategy, name, growth): (RankStrategy, &str, Growth),
        traits: Traits,
    ) -> Stream {
        let sorted_by = ids(top.partition.iter().chain(top.order.iter().map(|key| &key.column)));
        let description =
            format!("{name}({}ranks {} to {})", row.description(), top.first, top.last);
        let rank = top.rank.clone();
        let operator = Operator::Rank(Rank {
            row,
            range: [top.first.clone(), top.last.clone()],
            rank: rank.unwrap_or_else(|| self.ids.column("rank", TypeKind::BigInt.not_null())),
            has_no_ties: stream.traits.has_key_within(&sorted_by),
            strategy,
        });
        self.then(stream, NewNode { operator, description, traits, growth })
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
    fn ranking(
        &self,
        top: &TopN,
        strategy: Strategy,
        updates_ranks: bool,
        input: &Traits,
    ) -> (RankStrategy, &'static str, Growth) {
        let holds = match strategy {
            Strategy::FirstN => "a count for every partition",
            Strategy::KeepFirst => "every partition that has had its row",
            Strategy::Stream(Feed::AnyChanges) => "every row, since any can move up",
            _ => "the best rows of every partition",
        };
        // The count of a plain `LIMIT` must not expire, or more rows would pass.
        let is_count = strategy == Strategy::FirstN && top.partition.is_empty();
        let hinted = if is_count { Some(0) } else { top.state_ttl };
        let (retention, mut growth) = self.retention(input, hinted, top.span, holds);
        if top.partition.is_empty() && strategy != Strategy::Stream(Feed::AnyChanges) {
            growth = Growth::Bounded;
        }
        let place = self.place("the ranking", top.span);
        match strategy {
            Strategy::Batch => {
                let keeps_last = top.arrival == Arrival::Latest;
                (RankStrategy::Batch { keeps_last }, "TopN", Growth::Bounded)
            }
            Strategy::FirstN => (RankStrategy::FirstN { place, retention }, "FirstN", growth),
            Strategy::KeepFirst => {
                let time = Axis::Event.millis(&top.order[0].column, top.span);
                let timing = self.timing("the deduplication", top.span, Axis::Event);
                (RankStrategy::KeepFirst { time, timing, retention }, "KeepFirst", growth)
            }
            Strategy::KeepLast => {
                let by_time = !top.order.is_empty();
                (RankStrategy::KeepLast { place, by_time, retention }, "KeepLast", growth)
            }
            Strategy::Stream(feed) => {
                (RankStrategy::Stream { place, feed, updates_ranks, retention }, "TopN", growth)
            }
        }
    }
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
