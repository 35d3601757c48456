//! `GROUP BY` in batch mode: only final results, once the input has ended.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::flow::Report;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::state::Groups;
use crate::{Result, Summary};

/// Takes `(key, inputs)` and gives `(key, results)`, in the order in which the groups began.
pub struct BatchAggregate<K, A> {
    groups: Groups<K, A>,
    #[cfg_attr(not(feature = "parallel"), expect(dead_code, reason = "only workers take shares"))]
    is_global: bool,
}

impl<K: Value, A: Accumulator> BatchAggregate<K, A> {
    /// A global aggregate has its one group even if no row comes.
    pub fn new(is_global: bool) -> Self {
        let mut groups = Groups::default();
        if is_global {
            groups.get_or_default(K::default().lend());
        }
        Self { groups, is_global }
    }

    #[inline(never)]
    fn finish(&mut self, next: &mut impl Receiver<(K, A::Out)>) -> Result<()> {
        let mut result = A::Out::default();
        std::mem::take(&mut self.groups).entries().iter().try_for_each(|(key, accumulator)| {
            next.insert_result(accumulator.write(&mut result), (key.lend(), result.lend()))
        })
    }
}

impl<K: Value, A: Accumulator> Operator for BatchAggregate<K, A> {
    type In = (K, A::In);
    type Out = (K, A::Out);

    #[inline(always)]
    fn on_row(
        &mut self,
        _: ChangeKind,
        (key, input): Ref<'_, Self::In>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.groups.get_or_default(key).update(Step::Add, input)
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END) {
            self.finish(next)?;
        }
        next.signal(signal)
    }
}

impl<K: Value, A: Accumulator> Report for BatchAggregate<K, A> {
    fn report(&self, summary: &mut Summary) {
        summary.add_state_entries(self.groups.len());
    }
}

table_core::state! {
    [K: Value, A: Accumulator] BatchAggregate<K, A> { groups } but { is_global }
}

#[cfg(feature = "parallel")]
impl<K: Value, A: Accumulator> crate::execution::workers::Divisible for BatchAggregate<K, A> {
    fn take_share(&mut self, other: &mut Self, share: &crate::execution::workers::Share) {
        // A global aggregate starts with its group, which the other has no more if it has finished.
        if self.is_global {
            self.groups.clear();
        }
        self.groups.take_share(&mut other.groups, share);
    }
}

#[cfg(feature = "parallel")]
impl<K: Value, A: Accumulator> crate::execution::workers::Combine for BatchAggregate<K, A> {
    type Key = K;
    type Sum = A;

    #[inline(always)]
    fn split((key, input): Ref<'_, Self::In>) -> (K::Ref<'_>, Ref<'_, A::In>, i64) {
        (key, input, 0)
    }

    fn add_sum(&mut self, key: K::Ref<'_>, _: i64, _: i64, sum: &A) -> Result<()> {
        self.groups.get_or_default(key).merge(sum)
    }
}
