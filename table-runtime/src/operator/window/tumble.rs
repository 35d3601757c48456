//! An aggregate over tumbling windows.

use table_core::{ChangeKind, Ref, Value};

use super::open::OpenWindows;
use super::{Aggregated, Group, TimedRow, bounds};
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver, Signal};
use crate::kernel::aggregate::Accumulator;
use crate::kernel::window;
use crate::operator::Progress;
use crate::state::operator_state;

/// With a size of one millisecond, it serves rows that already know their window's last.
pub struct TumbleAggregate<K: Value, A: Accumulator> {
    size: i64,
    offset: i64,
    /// The last millisecond of the last row's window. It saves most rows a division.
    recent: i64,
    windows: OpenWindows<K, Group<A>>,
    result: A::Out,
}

impl<K: Value, A: Accumulator> TumbleAggregate<K, A> {
    pub fn new(late: LateCounter, progress: Progress, size: i64, offset: i64) -> Self {
        let windows = OpenWindows::new(late, progress, Default::default());
        Self { size, offset, recent: offset - 1, windows, result: A::Out::default() }
    }

    /// `None` if the row is late.
    #[inline(always)]
    fn group(&mut self, key: K::Ref<'_>, time: i64) -> Result<Option<&mut Group<A>>> {
        if self.recent.wrapping_sub(time) as u64 >= self.size as u64 {
            self.recent = window::start(time, self.size, self.offset).saturating_add(self.size - 1);
        }
        self.windows.group(self.recent, key)
    }
}

impl<K: Value, A: Accumulator> Operator for TumbleAggregate<K, A> {
    type In = TimedRow<K, A>;
    type Out = Aggregated<K, A>;

    #[inline(always)]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        (key, input, time): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.group(key, time)?.map_or(Ok(()), |group| group.update(kind, input))
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.windows.on_signal(signal, |last, key, group| {
            let bounds = bounds(last.saturating_sub(self.size - 1), last.saturating_add(1));
            group.emit(key, bounds, &mut self.result, next)
        })?;
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, A: Accumulator] TumbleAggregate<K, A> { windows } but { size, offset, recent, result }
}

super::combine_by_group!(TumbleAggregate);
