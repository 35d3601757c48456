//! The accumulators of a group, marked so that a restore can find them in a record.

use table_core::Ref;
use table_core::persist::{Persist, Shape};

use super::{Accumulator, Step};
use crate::Result;

/// It is the tuple `A` in all but its shape.
#[derive(Default, Clone)]
pub struct Separable<A>(A);

impl<A: Accumulator> Accumulator for Separable<A> {
    type In = A::In;
    type Out = A::Out;

    const MERGES: bool = A::MERGES;

    #[inline(always)]
    fn update(&mut self, step: Step, input: Ref<'_, A::In>) -> Result<()> {
        self.0.update(step, input)
    }

    #[inline(always)]
    fn check(&self, input: Ref<'_, A::In>) -> Result<()> {
        self.0.check(input)
    }

    #[inline(always)]
    fn merge(&mut self, later: &Self) -> Result<()> {
        self.0.merge(&later.0)
    }

    #[inline(always)]
    fn write(&self, result: &mut A::Out) -> Result<()> {
        self.0.write(result)
    }
}

impl<A: Persist> Persist for Separable<A> {
    const SHAPE: Shape = Shape::Aggregates(&A::SHAPE);

    #[inline]
    fn heap_size(&self) -> usize {
        self.0.heap_size()
    }

    #[inline]
    fn store(&self, out: &mut Vec<u8>) {
        self.0.store(out);
    }

    #[inline]
    fn load(saved: &mut &[u8]) -> Option<Self> {
        A::load(saved).map(Self)
    }
}
