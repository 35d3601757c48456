//! An edge while it is being planned.

use super::late::Holder;
use super::traits::Traits;
use crate::expr::{Column, ColumnId, Expr, ExprKind, Label};
use crate::physical::{Layout, Producer, Step};
use crate::types::is_widening;

/// Rows that come from a node, with the stateless steps that have been asked of them since.
#[derive(Debug)]
pub(super) struct Stream {
    pub producer: Producer,
    pub layout: Layout,
    pub steps: Vec<Step>,
    pub traits: Traits,
    /// The last one on each way that leads here.
    pub held_by: Vec<Holder>,
    /// If the producer is an input, the line of this scan in `.explain()`.
    pub scan_label: String,
}

impl Stream {
    pub fn define(&mut self, column: &Column, value: Expr) {
        if let Some(original) = widened_column(&value) {
            self.traits.add_twin(original, &column.id);
        }
        if value.is_processing_time() {
            self.traits.processing_times.insert(column.id.clone());
        }
        self.steps.push(Step::Let(column.clone(), value));
    }
}

/// The column whose values this is, in the same type or a wider one.
pub(super) fn widened_column(value: &Expr) -> Option<&ColumnId> {
    let is_widened = |inner: &Expr| match &value.kind {
        ExprKind::Nullable(_) | ExprKind::Coalesce(_) => true,
        ExprKind::Call(_) if value.as_required().is_some() => true,
        ExprKind::Call(call) => {
            call.kernel.label == Label::Cast && is_widening(inner.sql_type(), value.sql_type())
        }
        _ => false,
    };
    match value.children()[..] {
        [inner] if is_widened(inner) => widened_column(inner),
        _ => value.as_column(),
    }
}
