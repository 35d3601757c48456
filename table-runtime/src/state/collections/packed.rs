//! A row in state, with all of its texts in one allocation.

use table_core::persist::{Persist, Shape};
use table_core::{Form, Lend, Texts, Value};

pub struct Packed<R: Value> {
    slim: R::Slim,
    texts: R::Texts<()>,
}

impl<R: Value> Packed<R> {
    #[inline(always)]
    pub fn new(row: R::Ref<'_>) -> Self {
        Self::reusing(None, row)
    }

    #[inline(always)]
    pub fn reusing(spare: Option<Self>, row: R::Ref<'_>) -> Self {
        let mut texts = spare.map(|spare| spare.texts).unwrap_or_default();
        Self { slim: Self::pack(row, &mut texts), texts }
    }

    /// Reuses the allocation.
    #[inline(always)]
    pub fn assign(&mut self, row: R::Ref<'_>) {
        self.slim = Self::pack(row, &mut self.texts);
    }

    #[inline(always)]
    fn pack(row: R::Ref<'_>, texts: &mut R::Texts<()>) -> R::Slim {
        texts.reset(R::text_length(row));
        R::pack(row, &mut |text| texts.push(text))
    }
}

impl<R: Value> Lend for Packed<R> {
    type Value = R;

    #[inline(always)]
    fn lend(&self) -> R::Ref<'_> {
        R::unpack(&self.slim, &mut self.texts.as_str())
    }
}

impl<R: Value> Persist for Packed<R> {
    const SHAPE: Shape = R::SHAPE;

    fn heap_size(&self) -> usize {
        self.slim.heap_size() + self.texts.heap_size()
    }

    fn store(&self, out: &mut Vec<u8>) {
        R::store_ref(self.lend(), Form::Given, out);
    }

    #[inline]
    fn load(saved: &mut &[u8]) -> Option<Self> {
        let mut texts = R::Texts::default();
        Some(Self { slim: R::load_packed(saved, &mut |text| texts.append(text))?, texts })
    }
}
