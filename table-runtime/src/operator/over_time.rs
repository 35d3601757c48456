//! `OVER` on a stream, in the order of a time.

use crate::state::Queue;

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::operator::Progress;
use crate::state::{Expiring, Expiry, Resume, Timers, operator_state};

/// The rows that a frame holds. It ends at the row or, in a range, at the last of its millisecond.
#[derive(Clone, Copy, PartialEq)]
pub enum Preceding {
    AllRows,
    WholeRange,
    Rows(usize),
    Millis(i64),
}

/// Takes `(partition, rest, inputs, time)` and gives `(partition, rest, results)`.
pub struct OverTime<K: Value, R: Value, A: Accumulator, E: Expiry> {
    preceding: Preceding,
    waiting: Timers<(K, R, A::In)>,
    peers: Vec<(K, R, A::In)>,
    partitions: Expiring<K, Partition<A>, E>,
    /// When to look whether a partition of [`Preceding::Millis`] can be forgotten.
    lapses: Timers<K>,
    /// The time of the newest row of any partition that has been forgotten.
    forgotten_until: Option<i64>,
    progress: Progress,
    result: A::Out,
    late: LateCounter,
}

#[derive(Default)]
struct Partition<A: Accumulator> {
    accumulator: A,
    /// The inputs that are still to be retracted, with their times.
    frame: Queue<(i64, A::In)>,
    emitted_until: Option<i64>,
    lapses_at: Option<i64>,
    /// Its key may have had rows up to this time, in a partition that has been forgotten.
    incomplete_until: Option<i64>,
}

impl<A: Accumulator> Partition<A> {
    /// Rows leave before the new one joins, so that floats round as in Flink.
    #[inline]
    fn add(&mut self, preceding: Preceding, time: i64, input: Ref<'_, A::In>) -> Result<()> {
        self.emitted_until = Some(time);
        let has_left = |frame: &Queue<(i64, A::In)>| match preceding {
            Preceding::Rows(rows) => Ok(frame.len() > rows),
            Preceding::Millis(millis) => frame
                .get(0)
                .map(|first| first.is_some_and(|(first, _)| *first < time.saturating_sub(millis))),
            _ => Ok(false),
        };
        while has_left(&self.frame)?
            && let Some((_, input)) = self.frame.pop_front()?
        {
            self.accumulator.update(Step::Retract, input.lend())?;
        }
        if let Preceding::Rows(_) | Preceding::Millis(_) = preceding {
            self.frame.push_back((time, A::In::own(input)))?;
        }
        self.accumulator.update(Step::Add, input)
    }
}

impl<K: Value, R: Value, A: Accumulator, E: Expiry> OverTime<K, R, A, E> {
    pub fn new(late: LateCounter, progress: Progress, expiry: E, preceding: Preceding) -> Self {
        let ((waiting, peers, forgotten_until, result), lapses) =
            (Default::default(), Timers::auxiliary());
        let partitions =
            Expiring::new(late.place(), expiry).counting(|own: &Partition<A>| 1 + own.frame.len());
        Self {
            preceding,
            waiting,
            peers,
            partitions,
            lapses,
            forgotten_until,
            progress,
            result,
            late,
        }
    }

    /// Whether a frame holds the peers of its row, which must all be there before any has its result.
    #[inline(always)]
    fn is_range(&self) -> bool {
        matches!(self.preceding, Preceding::WholeRange | Preceding::Millis(_))
    }

    /// Whether a row that is not late has nothing to wait for, as it ties with one that is out.
    #[inline(always)]
    fn follows_its_peer(&mut self, key: K::Ref<'_>, time: i64) -> Result<bool> {
        Ok(time - 1 == self.progress.reached()
            && !self.is_range()
            && self.partitions.peek(key)?.is_some_and(|own| own.emitted_until == Some(time)))
    }

    /// As in Flink, a bounded frame takes a row behind the watermark if its partition is behind too.
    #[inline]
    fn is_late(&mut self, key: K::Ref<'_>, time: i64) -> Result<bool> {
        Ok(time <= self.progress.reached()
            && (matches!(self.preceding, Preceding::AllRows | Preceding::WholeRange)
                || self.partitions.peek(key)?.is_some_and(|own| Some(time) <= own.emitted_until)))
    }

    /// The half as long again is Flink's, and saves most rows a timer. Only a row behind the watermark
    /// can have a frame that reaches back to what has been forgotten.
    #[inline]
    fn keep_partition(&mut self, key: K::Ref<'_>, time: i64, millis: i64) -> Result<()> {
        let (partition, needed_until) =
            (self.partitions.get_or_default(key)?, time.saturating_add(millis));
        if partition.lapses_at.is_none() {
            partition.incomplete_until = self.forgotten_until;
        }
        if Some(time.saturating_sub(millis)) <= partition.incomplete_until {
            self.late.count_partly_late();
        }
        if partition.lapses_at <= Some(needed_until) {
            let lapse = needed_until.saturating_add(millis / 2 + 1);
            partition.lapses_at = Some(lapse);
            self.lapses.push(lapse, K::own(key))?;
        }
        Ok(())
    }

    /// `ties_at` is the time of the watermark, if more rows may have it.
    fn advance(
        &mut self,
        ties_at: Option<i64>,
        next: &mut impl Receiver<(K, R, A::Out)>,
    ) -> Result<()> {
        let (is_range, watermark) = (self.is_range(), ties_at.unwrap_or(self.progress.reached()));
        let last = if is_range { self.progress.reached() } else { watermark };
        while let Some(time) = self.waiting.pop_peers_until(last, &mut self.peers)? {
            self.emit_peers(time, next)?;
        }
        if let (Preceding::Millis(_), Some(time)) = (self.preceding, ties_at) {
            self.close_partitions_before(time)?;
        }
        while let Some((time, key)) = self.lapses.pop_until(watermark)? {
            if self.partitions.peek(key.lend())?.is_some_and(|own| own.lapses_at == Some(time))
                && let Some(own) = self.partitions.remove(key.lend())?
            {
                self.forgotten_until = self.forgotten_until.max(own.emitted_until);
            }
        }
        Ok(())
    }

    #[inline]
    fn emit_peers(&mut self, time: i64, next: &mut impl Receiver<(K, R, A::Out)>) -> Result<()> {
        let is_range = self.is_range();
        if is_range {
            self.peers.sort_by(|left, right| K::order(left.0.lend(), right.0.lend()));
        }
        for rows in self.peers.chunk_by(|a, b| is_range && K::same(a.0.lend(), b.0.lend())) {
            let partition = self.partitions.get_or_default(rows[0].0.lend())?;
            let mut own_results = Vec::new();
            for (.., input) in rows {
                partition.add(self.preceding, time, input.lend())?;
                if A::IS_POSITIONAL && rows.len() > 1 {
                    // Only a sum can fail, and that counts once all peers are in it.
                    let _ = partition.accumulator.write(own_results.push_mut(A::Out::default()));
                }
            }
            let written = partition.accumulator.write(&mut self.result);
            for (at, (key, rest, _)) in rows.iter().enumerate() {
                if let Some(own) = own_results.get(at) {
                    A::assign_positional(&mut self.result, own);
                }
                next.insert_result(written.clone(), (key.lend(), rest.lend(), self.result.lend()))?;
            }
        }
        Ok(())
    }

    /// The rows that have waited only for their peers at `time` keep their place in the output,
    /// ahead of the older rows of other partitions that have come since.
    #[cold]
    fn emit_closed(&mut self, time: i64, next: &mut impl Receiver<(K, R, A::Out)>) -> Result<()> {
        self.peers.clear();
        let mut rows = Vec::new();
        while let Some(row) = self.waiting.pop_until(time)? {
            rows.push(row);
        }
        for (own_time, row) in rows {
            match self.partitions.peek(row.0.lend())? {
                Some(own) if own.emitted_until == Some(time) => self.peers.push(row),
                _ => self.waiting.push(own_time, row)?,
            }
        }
        self.emit_peers(time, next)
    }

    /// The rows at the watermark wait only for their peers. What is older than them is late.
    fn close_partitions_before(&mut self, time: i64) -> Result<()> {
        self.waiting.pop_peers_until(time, &mut self.peers)?;
        for row in self.peers.drain(..) {
            self.partitions.get_or_default(row.0.lend())?.emitted_until = Some(time);
            self.waiting.push(time, row)?;
        }
        Ok(())
    }

    fn on_resume(&mut self, event: Resume) -> Result<()> {
        let (Resume::WatermarkReset(millis), true) = (event, self.progress.is_event_time()) else {
            return Ok(());
        };
        let (limit, preceding) = (Some(millis), self.preceding);
        self.forgotten_until = self.forgotten_until.min(limit);
        self.partitions.change_all(|own| {
            own.emitted_until = own.emitted_until.min(limit);
            own.incomplete_until = own.incomplete_until.min(limit);
            // A later row would never leave this range, and would keep all behind it in there too.
            let is_ahead = own
                .frame
                .get(own.frame.len().saturating_sub(1))?
                .is_some_and(|(time, _)| *time > millis);
            if is_ahead && matches!(preceding, Preceding::Millis(_)) {
                *own = Partition {
                    lapses_at: own.lapses_at,
                    emitted_until: limit,
                    incomplete_until: limit,
                    ..Partition::default()
                };
            }
            Ok(())
        })
    }
}

impl<K: Value, R: Value, A: Accumulator, E: Expiry> Operator for OverTime<K, R, A, E> {
    type In = (K, R, A::In, i64);
    type Out = (K, R, A::Out);

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        (key, rest, input, time): Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if self.is_late(key, time)? {
            self.late.count();
            return Ok(());
        }
        self.late.note_used();
        let waits = self.progress.is_event_time() && !self.follows_its_peer(key, time)?;
        match self.preceding {
            Preceding::Millis(millis) => self.keep_partition(key, time, millis)?,
            _ if waits => {}
            preceding => {
                let partition = self.partitions.get_or_default(key)?;
                partition.add(preceding, time, input)?;
                let written = partition.accumulator.write(&mut self.result);
                return next.insert_result(
                    written,
                    (K::reborrow(key), R::reborrow(rest), self.result.lend()),
                );
            }
        }
        self.waiting.push(time, (K::own(key), R::own(rest), A::In::own(input)))?;
        self.progress.wait_for(Some(time));
        Ok(())
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.partitions.on_signal(signal)?;
        let before = self.progress.reached();
        if self.progress.follows(signal) {
            if matches!(self.preceding, Preceding::Millis(_))
                && before < self.progress.reached()
                && self.waiting.first_time().is_some_and(|first| first <= before)
            {
                self.emit_closed(before + 1, next)?;
            }
            self.advance(self.progress.ties_at(signal), next)?;
            self.progress.wait_for(self.waiting.first_time());
            self.progress.wait_for(self.lapses.first_time());
        }
        next.signal(signal)
    }
}

table_core::persist! {
    [A: Accumulator] Partition<A> { accumulator, frame, emitted_until, lapses_at, incomplete_until }
}

operator_state! {
    [K: Value, R: Value, A: Accumulator, E: Expiry] OverTime<K, R, A, E>
        { waiting, partitions, lapses, forgotten_until, progress, late } but { preceding, peers, result }
    on_resume |own, event| own.on_resume(event)?;
}
