//! `CURRENT_WATERMARK`.

use std::marker::PhantomData;

use table_core::{ChangeKind, Value};

use crate::Result;
use crate::flow::{Operator, Receiver, Signal};
use crate::state::{Resume, operator_state};

/// Gives each row with the watermark that came before it, if any did.
#[derive(Default)]
pub struct CurrentWatermark<R> {
    millis: Option<i64>,
    row: PhantomData<R>,
}

impl<R: Value> Operator for CurrentWatermark<R> {
    type In = R;
    type Out = (R, Option<i64>);

    #[inline(always)]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: R::Ref<'_>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        next.row(kind, (row, self.millis))
    }

    #[inline(always)]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        if let Signal::Watermark(watermark) = signal {
            self.millis = Some(watermark.millis());
        }
        next.signal(signal)
    }
}

operator_state! {
    [R] CurrentWatermark<R> { millis } but { row }
    on_resume |own, event| if let Resume::WatermarkReset(millis) = event {
        own.millis = own.millis.min(Some(millis));
    };
}
