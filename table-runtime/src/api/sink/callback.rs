//! A closure as a sink. It has stored its row when it returns.

use table_core::{ChangeKind, SinkType, Value};

use super::{IntoSink, Target, failed};
use crate::Result;
use crate::api::shape::{Always, Shape};
use crate::flow::BoxError;
use crate::io::sink::Sink;
use crate::io::source::Scan;

pub struct Callback<F> {
    consume: F,
    table: &'static str,
}

#[diagnostic::do_not_recommend]
impl<Item, Form, F: FnMut(Item) -> O, O: Outcome> IntoSink<Item, Form, Callback<O>> for F {
    type Target = Callback<F>;

    fn into_target(self, scan: Scan) -> Self::Target {
        Callback { consume: self, table: scan.table }
    }
}

impl<F> Sink for Callback<F> {}

impl<T: SinkType, R: Value, F: FnMut(T::Item) -> O, O: Outcome> Target<T, R> for Callback<F>
where
    Always<T::Table>: Shape<R, Row = T::Row>,
{
    #[inline]
    fn send(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let item = T::item(kind, Always::<T::Table>::own(row)?);
        (self.consume)(item).into_result().map_err(|cause| failed(self.table, cause))
    }
}

/// Tells a closure the type of its parameter.
pub fn callback<T: SinkType, O, F: FnMut(T::Item) -> O>(closure: F) -> F {
    closure
}

/// What a callback returns.
pub trait Outcome {
    fn into_result(self) -> Result<(), BoxError>;
}

impl Outcome for () {
    #[inline(always)]
    fn into_result(self) -> Result<(), BoxError> {
        Ok(())
    }
}

impl<E: Into<BoxError>> Outcome for Result<(), E> {
    fn into_result(self) -> Result<(), BoxError> {
        self.map_err(E::into)
    }
}
