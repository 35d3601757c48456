//! The output that lends each change to a closure.

use std::marker::PhantomData;

use table_core::{Change, ChangeKind, Ref};

use super::Output;
use crate::Result;
use crate::driver::OutputOf;
use crate::flow::Receiver;
use crate::graph::Sink;
use crate::plan::Plan;

pub(crate) struct ForEach<P, F> {
    consume: F,
    plan: PhantomData<fn() -> P>,
}

impl<P, F> ForEach<P, F> {
    pub fn new(consume: F) -> Self {
        Self { consume, plan: PhantomData }
    }
}

impl<P: Plan, F: for<'a> FnMut(Change<P::Lent<'a>>)> Receiver<OutputOf<P>> for ForEach<P, F> {
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        (self.consume)(Change::new(kind, P::lend_row(row)?));
        Ok(())
    }
}

impl<P, F> Sink for ForEach<P, F> {}

impl<P: Plan, F: for<'a> FnMut(Change<P::Lent<'a>>)> Output<OutputOf<P>> for ForEach<P, F> {}
