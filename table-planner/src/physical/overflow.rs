//! Gives a finished plan the kernels and sums that `'table.exec.overflow'` asks for.
//!
//! A job is planned and hashed with Flink's kernels. So the setting changes neither its operators nor
//! the meaning of their state, and a checkpoint fits under either value.

use super::{Job, NodeKind};
use crate::expr::{Expr, ExprKind};
use crate::rust::RustType;
use crate::settings::Overflow;

pub(crate) fn settle_overflow(job: &mut Job, overflow: Overflow) {
    for node in &mut job.nodes {
        let NodeKind::Operator(operator) = &mut node.kind else { continue };
        operator.rust_type.walk_mut(&mut |part| match (&*part, overflow) {
            (RustType::Site(_), Overflow::AsFlink) => *part = RustType::plain("aggregate::AsFlink"),
            (RustType::Site(span), _) if !job.sum_sites.contains(span) => job.sum_sites.push(*span),
            _ => {}
        });
    }
    if overflow == Overflow::Fail {
        for calc in job.calcs_mut() {
            calc.exprs_mut().for_each(check);
            // More definitions can fail now, and must wait for a `CASE` that guards them.
            calc.inline();
        }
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
