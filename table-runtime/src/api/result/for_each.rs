//! The output that lends each change to a closure.

use std::marker::PhantomData;

use table_core::{Change, ChangeKind, Ref};

use crate::api::plan::Plan;
use crate::api::sink::Outcome;
use crate::execution::{Output, OutputOf};
use crate::flow::{BoxError, Receiver};
use crate::{Error, ErrorKind, Result};

pub(crate) struct ForEach<P, F> {
    consume: F,
    plan: PhantomData<fn() -> P>,
}

impl<P, F> ForEach<P, F> {
    pub fn new(consume: F) -> Self {
        Self { consume, plan: PhantomData }
    }
}

impl<P: Plan, F: for<'a> FnMut(Change<P::Lent<'a>>) -> O, O: Outcome> Receiver<OutputOf<P>>
    for ForEach<P, F>
{
    #[inline(always)]
    fn row(&mut self, kind: ChangeKind, row: Ref<'_, OutputOf<P>>) -> Result<()> {
        (self.consume)(Change::new(kind, P::lend_row(row)?)).into_result().map_err(failed)
    }
}

#[cold]
fn failed(cause: BoxError) -> Error {
    Error::new(ErrorKind::Output, cause.to_string()).with_source(cause)
}

impl<P: Plan, F: for<'a> FnMut(Change<P::Lent<'a>>) -> O, O: Outcome> Output<OutputOf<P>>
    for ForEach<P, F>
{
}
