//! `ORDER BY` on a stream: by a time, and within one millisecond by any further keys.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::order::Order;
use crate::operator::Progress;
use crate::state::{Resume, Timers, operator_state};

/// Takes `(sort key, rest, time)`. As in Flink, a row is late only if the watermark has reached one
/// at least as new. A tie with a watermark that admits ties is not.
pub struct SortByTime<O: Order, R: Value> {
    waiting: Timers<(O::Key, R)>,
    peers: Vec<(O::Key, R)>,
    /// Rows up to this time are late.
    emitted_until: Option<i64>,
    /// Whether the rows of one millisecond can have another order than that of their arrival.
    sorts_peers: bool,
    progress: Progress,
    late: LateCounter,
}

impl<O: Order, R: Value> SortByTime<O, R> {
    pub fn new(late: LateCounter, progress: Progress) -> Self {
        Self {
            waiting: Default::default(),
            peers: Vec::new(),
            emitted_until: None,
            sorts_peers: true,
            progress,
            late,
        }
    }

    /// For a sort key that is the time in whole milliseconds, so that no row waits for its peers.
    pub fn by_millis_alone(late: LateCounter, progress: Progress) -> Self {
        Self { sorts_peers: false, ..Self::new(late, progress) }
    }
}

impl<O: Order, R: Value> Operator for SortByTime<O, R> {
    type In = (O::Key, R, i64);
    type Out = (O::Key, R);

    #[inline]
    fn on_row(
        &mut self,
        _: ChangeKind,
        (sort_key, rest, time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        if Some(time) <= self.emitted_until {
            self.late.count();
        } else {
            self.late.note_used();
            self.waiting.push(time, (O::Key::own(sort_key), R::own(rest)))?;
            self.progress.wait_for(Some(time));
        }
        Ok(())
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if self.progress.follows(signal) {
            let (reached, ties_at) = (self.progress.reached(), self.progress.ties_at(signal));
            let last = ties_at.filter(|_| !self.sorts_peers).unwrap_or(reached);
            while let Some(time) = self.waiting.pop_peers_until(last, &mut self.peers)? {
                self.emitted_until = Some(time.min(reached));
                self.peers.sort_by(|left, right| O::compare(left.0.lend(), right.0.lend()));
                self.peers.iter().try_for_each(|row| next.row(ChangeKind::Insert, row.lend()))?;
            }
            if ties_at.is_some() && self.waiting.first_time() == ties_at {
                self.emitted_until = Some(reached);
            }
            self.progress.wait_for(self.waiting.first_time());
        }
        next.signal(signal)
    }
}

operator_state! {
    [O: Order, R: Value] SortByTime<O, R> { waiting, emitted_until, progress, late }
        but { peers, sorts_peers }
    on_resume |own, event| if let Resume::WatermarkReset(millis) = event && own.progress.is_event_time() {
        own.emitted_until = own.emitted_until.min(Some(millis));
    };
}
