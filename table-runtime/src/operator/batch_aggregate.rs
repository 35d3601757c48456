//! `GROUP BY` in batch mode: only final results, once the input has ended.

use table_core::{ChangeKind, Lend, Ref, Value};

use crate::Result;
use crate::flow::{Operator, Receiver, Signal, Watermark};
use crate::kernel::aggregate::{Accumulator, Step};
use crate::operator::Combine;
use crate::state::KeyedState;
use crate::state::{Values, operator_state};

/// Takes `(key, inputs)` and gives `(key, results)`, in the order in which the groups began.
pub struct BatchAggregate<K: Value, A: Accumulator> {
    groups: Values<K, A>,
    is_global: bool,
    has_ended: bool,
}

impl<K: Value, A: Accumulator> BatchAggregate<K, A> {
    /// A global aggregate has its one group even if no row comes.
    pub fn new(is_global: bool) -> Self {
        Self { groups: Default::default(), is_global, has_ended: false }
    }

    #[inline(never)]
    fn finish(&mut self, next: &mut impl Receiver<(K, A::Out)>) -> Result<()> {
        if !std::mem::replace(&mut self.has_ended, true) && self.is_global {
            self.groups.get_or_default(K::default().lend())?;
        }
        let mut result = A::Out::default();
        self.groups.for_each(|key, accumulator| {
            next.insert_result(accumulator.write(&mut result), (K::reborrow(key), result.lend()))
        })?;
        self.groups.clear();
        Ok(())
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
        self.groups.get_or_default(key)?.update(Step::Add, input)
    }

    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if signal == Signal::Watermark(Watermark::END) {
            self.finish(next)?;
        }
        next.signal(signal)
    }
}

operator_state! {
    [K: Value, A: Accumulator] BatchAggregate<K, A> { groups, has_ended } but { is_global }
}

impl<K: Value, A: Accumulator> Combine for BatchAggregate<K, A> {
    type Key = K;
    type Sum = A;

    #[inline(always)]
    fn split((key, input): Ref<'_, Self::In>) -> (K::Ref<'_>, Ref<'_, A::In>, i64) {
        (key, input, 0)
    }

    fn add_sum(&mut self, key: K::Ref<'_>, _: i64, _: i64, sum: &A) -> Result<()> {
        self.groups.get_or_default(key)?.merge(sum)
    }
}
