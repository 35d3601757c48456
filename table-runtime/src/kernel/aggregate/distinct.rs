//! `DISTINCT` in an aggregate: a set that lets each value through once.

use table_core::persist::Persist;
use table_core::{Ref, Value, for_each_tuple};

use super::{Accumulator, Step};
use crate::Result;
use crate::state::HashedMap;

/// How often a value has been seen: an `i64`, or a `bool` where nothing is ever retracted.
pub trait Tally: Persist + Default + Copy + Send + 'static {
    fn weight(self) -> i64;

    fn add(&mut self, weight: i64);
}

impl Tally for bool {
    #[inline(always)]
    fn weight(self) -> i64 {
        self.into()
    }

    #[inline(always)]
    fn add(&mut self, weight: i64) {
        *self |= weight > 0;
    }
}

impl Tally for i64 {
    #[inline(always)]
    fn weight(self) -> i64 {
        self
    }

    #[inline(always)]
    fn add(&mut self, weight: i64) {
        *self += weight;
    }
}

/// A tuple of accumulators that all take `V`.
pub trait Members<V: Value>: Accumulator {
    fn update_member(&mut self, index: usize, step: Step, value: V::Ref<'_>) -> Result<()>;

    fn check_member(&self, index: usize, value: V::Ref<'_>) -> Result<()>;
}

macro_rules! tuple_members {
    ($($A:ident $i:tt),*) => {
        #[allow(unused_variables)]
        impl<V: Value, $($A: Accumulator<In = V>),*> Members<V> for ($($A,)*) {
            #[inline(always)]
            fn update_member(&mut self, index: usize, step: Step, value: V::Ref<'_>) -> Result<()> {
                $(if index == $i {
                    self.$i.update(step, value)?;
                })*
                Ok(())
            }

            fn check_member(&self, index: usize, value: V::Ref<'_>) -> Result<()> {
                $(if index == $i {
                    self.$i.check(value)?;
                })*
                Ok(())
            }
        }
    };
}
for_each_tuple!(tuple_members);

/// `N` aggregates of the distinct values of one expression, with one set for all. It takes the
/// value, and a bit for each member whose `FILTER` the row has passed.
#[derive(Clone)]
pub struct SharedDistinct<V, M, T, const N: usize> {
    seen: HashedMap<V, [T; N]>,
    members: M,
}

impl<V, M: Default, T, const N: usize> Default for SharedDistinct<V, M, T, N> {
    fn default() -> Self {
        Self { seen: HashedMap::default(), members: M::default() }
    }
}

impl<V: Value, M: Members<V>, T: Tally, const N: usize> SharedDistinct<V, M, T, N> {
    #[inline]
    fn count(&mut self, value: V::Ref<'_>, weights: [i64; N]) -> Result<()> {
        self.seen.update(
            value,
            || [T::default(); N],
            |tallies| {
                for (index, (tally, weight)) in tallies.iter_mut().zip(weights).enumerate() {
                    let was_there = tally.weight() > 0;
                    tally.add(weight);
                    if was_there != (tally.weight() > 0) {
                        let step = if was_there { Step::Retract } else { Step::Add };
                        self.members.update_member(index, step, value)?;
                    }
                }
                Ok(tallies.iter().any(|tally| tally.weight() != 0))
            },
        )
    }
}

impl<V: Value, M: Members<V>, T: Tally, const N: usize> Accumulator for SharedDistinct<V, M, T, N> {
    type In = (Option<V>, i64);
    type Out = M::Out;

    #[inline]
    fn update(&mut self, step: Step, (value, passed): Ref<'_, Self::In>) -> Result<()> {
        match value {
            Some(value) if passed != 0 => {
                self.count(value, std::array::from_fn(|bit| (passed >> bit & 1) * step.weight()))
            }
            _ => Ok(()),
        }
    }

    fn check(&self, (value, passed): Ref<'_, Self::In>) -> Result<()> {
        let Some(value) = value else { return Ok(()) };
        let tallies = self.seen.get(value)?.copied().unwrap_or([T::default(); N]);
        (0..N)
            .filter(|&bit| passed >> bit & 1 == 1 && tallies[bit].weight() <= 0)
            .try_for_each(|index| self.members.check_member(index, value))
    }

    /// A set has no order of arrival, so the new values come from the least to the greatest.
    fn merge(&mut self, later: &Self) -> Result<()> {
        later.seen.for_each(|(value, tallies)| self.count(value.lend(), tallies.map(T::weight)))
    }

    #[inline(always)]
    fn write(&self, result: &mut M::Out) -> Result<()> {
        self.members.write(result)
    }
}

/// One aggregate of distinct values.
#[derive(Default, Clone)]
pub struct Distinct<A: Accumulator, T>(SharedDistinct<A::In, (A,), T, 1>);

impl<A: Accumulator, T: Tally> Accumulator for Distinct<A, T> {
    type In = A::In;
    type Out = A::Out;

    #[inline(always)]
    fn update(&mut self, step: Step, value: Ref<'_, A::In>) -> Result<()> {
        self.0.count(value, [step.weight()])
    }

    fn check(&self, value: Ref<'_, A::In>) -> Result<()> {
        self.0.check((Some(value), 1))
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        self.0.merge(&later.0)
    }

    #[inline(always)]
    fn write(&self, result: &mut A::Out) -> Result<()> {
        self.0.members.0.write(result)
    }
}

table_core::persist! {
    [V: Value, M: Persist, T: Tally, const N: usize] SharedDistinct<V, M, T, N> { seen, members }
    [A: Accumulator, T: Tally] Distinct<A, T> { 0 }
}
