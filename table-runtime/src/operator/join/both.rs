//! What a join holds of its left and its right input, side by side.

use table_core::persist::Persist;
use table_core::rescaling::on_side;

/// It is stored as a tuple is, and tells the migration from format 1 which side it loads.
#[derive(Default)]
pub(crate) struct Both<L, R>(pub L, pub R);

impl<L: Persist, R: Persist> Persist for Both<L, R> {
    fn store(&self, out: &mut Vec<u8>) {
        self.0.store(out);
        self.1.store(out);
    }

    fn load(saved: &mut &[u8]) -> Option<Self> {
        Some(Self(on_side(0, || L::load(saved))?, on_side(1, || R::load(saved))?))
    }
}
