//! Gives a finished plan the kernels and sums that `'table.exec.overflow'` asks for.
//!
//! A job is planned and hashed with Flink's kernels. So the setting changes neither its operators nor
//! the meaning of their state, and a checkpoint fits under either value.

use super::Job;
use crate::diagnostic::Span;
use crate::expr::{Expr, ExprKind};
use crate::function::aggregate::Accumulator;
use crate::settings::Overflow;

impl Job {
    /// The calls of a node's sums that fail when they overflow.
    pub fn checked_sums(&self, node: usize) -> Vec<Span> {
        match self.overflow {
            Overflow::Fail => self.nodes[node]
                .operator
                .accumulators()
                .into_iter()
                .flat_map(Accumulator::sums)
                .collect(),
            Overflow::AsFlink => Vec::new(),
        }
    }
}

pub(super) fn settle(job: &mut Job) {
    if job.overflow == Overflow::AsFlink {
        return;
    }
    for calc in job.calcs_mut() {
        calc.exprs_mut().for_each(check);
        // More definitions can fail now, and must wait for a `CASE` that guards them.
        calc.inline();
    }
}

/// Only a step of a `TRY_CAST` can become nullable here, and the top of one is nullable already.
fn check(expr: &mut Expr) {
    expr.children_mut().into_iter().for_each(check);
    let was_nullable = expr.is_nullable();
    match &mut expr.kind {
        ExprKind::Constant(inner) => expr.data_type = inner.data_type.clone(),
        ExprKind::Nullable(inner) if inner.is_nullable() => *expr = (**inner).clone(),
        ExprKind::Call(call) => {
            let has_null = call.arguments.iter().any(|given| given.any_strict(Expr::is_nullable));
            expr.data_type.nullable |= has_null;
            if let Some(mut checked) = call.kernel.checked.take() {
                checked.label = call.kernel.label.clone();
                expr.data_type.nullable = has_null || checked.gives_option();
                call.kernel = *checked;
                if was_nullable && !expr.is_nullable() {
                    *expr = expr.clone().nullable();
                }
            }
        }
        _ => {}
    }
}
