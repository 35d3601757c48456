//! What a join holds of its left and its right input, side by side.

use table_core::persist::{Persist, Shape};

#[derive(Default)]
pub(crate) struct Both<L, R>(pub L, pub R);

impl<L: Persist, R: Persist> Persist for Both<L, R> {
    const SHAPE: Shape = Shape::Sides(&[L::SHAPE, R::SHAPE]);

    fn heap_size(&self) -> usize {
        self.0.heap_size() + self.1.heap_size()
    }

    fn store(&self, out: &mut Vec<u8>) {
        self.0.store(out);
        self.1.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Some(Self(L::load(saved)?, R::load(saved)?))
    }
}
