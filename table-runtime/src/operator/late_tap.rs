//! Sets aside the late rows that no input is giving, since an earlier operator has held them.

use std::marker::PhantomData;

use table_core::{Change, ChangeKind, Row, Schema, Value};

use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{Operator, Receiver};

pub struct LateTap<R> {
    /// Its place is that of the operator that held the rows.
    late: LateCounter,
    schema: &'static Schema,
    row: PhantomData<R>,
}

impl<R> LateTap<R> {
    pub fn new(schema: &'static Schema, late: LateCounter) -> Self {
        Self { late, schema, row: PhantomData }
    }
}

impl<R: Value> Operator for LateTap<R> {
    type In = R;
    type Out = R;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: R::Ref<'_>,
        next: &mut impl Receiver<R>,
    ) -> Result<()> {
        self.late
            .watch(|| next.row(kind, row), || Change::new(kind, Row::new::<R>(self.schema, row)))
    }
}
