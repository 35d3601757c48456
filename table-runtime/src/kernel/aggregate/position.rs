//! `FIRST_VALUE` and `LAST_VALUE`: the ends of the order of arrival.

use std::collections::VecDeque;
use std::marker::PhantomData;

use table_core::{Lend, Value};

use super::extreme::End;
use super::{Accumulator, Step};
use crate::Result;
use crate::state::{HashedMap, SortedMap};

/// Holds only the first or the latest value, and so takes no retractions.
#[derive(Default, Clone)]
pub struct Outermost<E, V>(Option<V>, PhantomData<E>);

impl<E: End, V: Value> Accumulator for Outermost<E, V> {
    type In = V;
    type Out = Option<V>;

    #[inline(always)]
    fn update(&mut self, _: Step, value: V::Ref<'_>) -> Result<()> {
        if !E::IS_LEAST || self.0.is_none() {
            self.0.assign(Some(value));
        }
        Ok(())
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        later.0.lend().map_or(Ok(()), |value| self.update(Step::Add, value))
    }

    #[inline(always)]
    fn write(&self, result: &mut Option<V>) -> Result<()> {
        result.assign(self.0.lend());
        Ok(())
    }
}

/// Holds every value. As in Flink, a retraction takes the oldest of those that equal it.
#[derive(Default, Clone)]
pub struct Arrivals<E, V> {
    by_number: SortedMap<u64, V>,
    numbers: HashedMap<V, VecDeque<u64>>,
    end: PhantomData<E>,
}

impl<E: End, V: Value> Accumulator for Arrivals<E, V> {
    type In = V;
    type Out = Option<V>;

    fn update(&mut self, step: Step, value: V::Ref<'_>) -> Result<()> {
        self.numbers.update(value, VecDeque::new, |numbers| {
            if step == Step::Add {
                let number = self.by_number.end(false)?.map_or(0, |(last, _)| last + 1);
                self.by_number.update(number, |_| Some(V::own(value)))?;
                // Most values come once, and a `VecDeque` would start with room for four.
                numbers.reserve_exact(usize::from(numbers.is_empty()));
                numbers.push_back(number);
            } else if let Some(oldest) = numbers.pop_front() {
                self.by_number.update(oldest, |_| None)?;
            }
            Ok(!numbers.is_empty())
        })
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        later.by_number.scan(None, |_, value| self.update(Step::Add, value.lend()).map(|()| true))
    }

    fn write(&self, result: &mut Option<V>) -> Result<()> {
        result.assign(self.by_number.end(E::IS_LEAST)?.map(|(_, value)| value.lend()));
        Ok(())
    }
}

table_core::persist! {
    [E, V: Value] Outermost<E, V> { 0, 1 }
    [E, V: Value] Arrivals<E, V> { by_number, numbers, end }
}
