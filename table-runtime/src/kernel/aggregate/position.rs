//! `FIRST_VALUE` and `LAST_VALUE`: the ends of the order of arrival.

use std::collections::{BTreeMap, VecDeque};
use std::marker::PhantomData;

use table_core::{Lend, Value};

use super::extreme::End;
use super::{Accumulator, Step};
use crate::Result;
use crate::state::Keyed;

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
    by_number: BTreeMap<u64, V>,
    numbers: Keyed<V, VecDeque<u64>>,
    end: PhantomData<E>,
}

impl<E: End, V: Value> Accumulator for Arrivals<E, V> {
    type In = V;
    type Out = Option<V>;

    fn update(&mut self, step: Step, value: V::Ref<'_>) -> Result<()> {
        if step == Step::Add {
            let number = self.by_number.last_key_value().map_or(0, |(last, _)| last + 1);
            self.by_number.insert(number, V::own(value));
            match self.numbers.get_mut(value) {
                Some(numbers) => numbers.push_back(number),
                None => drop(self.numbers.insert(value, [number].into())),
            }
        } else if let Some(numbers) = self.numbers.get_mut(value) {
            if let Some(oldest) = numbers.pop_front() {
                self.by_number.remove(&oldest);
            }
            if numbers.is_empty() {
                self.numbers.remove(value);
            }
        }
        Ok(())
    }

    fn merge(&mut self, later: &Self) -> Result<()> {
        later.by_number.values().try_for_each(|value| self.update(Step::Add, value.lend()))
    }

    fn write(&self, result: &mut Option<V>) -> Result<()> {
        let mut values = self.by_number.values();
        result.assign(if E::IS_LEAST { values.next() } else { values.next_back() }.map(V::lend));
        Ok(())
    }
}

table_core::persist! {
    [E, V: Value] Outermost<E, V> { 0, 1 }
    [E, V: Value] Arrivals<E, V> { by_number, numbers, end }
}
