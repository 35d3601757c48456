//! All the filters and projections between two stateful operators, fused into one function.

use std::collections::BTreeMap;

use super::{Layout, Tree};
use crate::expr::{Argument, Column, ColumnSet, Expr, ExprKind};

/// A definition of up to this many nodes may be written out in the places that use it.
const INLINE_LIMIT: usize = 64;

#[derive(Debug)]
pub struct Calc {
    pub input: Layout,
    pub steps: Vec<Step>,
    pub output: Tree<Expr>,
}

#[derive(Debug, Clone)]
pub enum Step {
    Let(Column, Expr),
    /// The row goes no further unless this holds.
    Filter(Expr),
}

impl Step {
    pub fn expr(&self) -> &Expr {
        let (Self::Let(_, expr) | Self::Filter(expr)) = self;
        expr
    }

    pub(super) fn expr_mut(&mut self) -> &mut Expr {
        let (Self::Let(_, expr) | Self::Filter(expr)) = self;
        expr
    }
}

impl Calc {
    pub(super) fn new(input: Layout, steps: Vec<Step>, output: Tree<Expr>) -> Self {
        let mut calc = Self { input, steps, output };
        calc.drop_unused();
        calc.inline();
        calc.filter_first();
        calc.exprs_mut().for_each(mark_constants);
        calc
    }

    /// Whether it passes each row on as it is.
    pub(super) fn is_identity(&self) -> bool {
        self.steps.is_empty() && self.input.exprs() == self.output
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.steps.iter().map(Step::expr).chain(self.output.leaves())
    }

    pub(super) fn filters(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Filter(_)))
    }

    pub(super) fn can_fail(&self) -> bool {
        self.exprs().any(Expr::can_fail)
    }

    pub(super) fn calls_user(&self) -> bool {
        self.exprs().any(Expr::calls_user)
    }

    pub(super) fn reads_clock(&self) -> bool {
        self.exprs().any(|expr| {
            expr.contains(&|part| {
                part.as_call().is_some_and(|call| call.arguments.contains(&Argument::now()))
            })
        })
    }

    pub(super) fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.steps.iter_mut().map(Step::expr_mut).chain(self.output.leaves_mut())
    }

    fn drop_unused(&mut self) {
        let mut needed: ColumnSet =
            self.output.leaves().into_iter().flat_map(Expr::columns).collect();
        self.steps.reverse();
        self.steps.retain(|step| {
            let is_kept = !matches!(step, Step::Let(column, _) if !needed.contains(&column.id));
            needed.extend(is_kept.then(|| step.expr().columns()).into_iter().flatten());
            is_kept
        });
        self.steps.reverse();
    }

    /// Flink merges projections, so a division that an outer `CASE` guards never fails there. To
    /// match that, a definition that can fail is written out where it is used.
    ///
    /// This also gives each column the type that it is read as.
    pub(super) fn inline(&mut self) {
        let mut values = BTreeMap::new();
        for column in self.input.leaves() {
            values.insert(column.id.clone(), column.expr());
        }
        let mut guarded = ColumnSet::new();
        self.exprs().for_each(|expr| guarded_columns(expr, &mut guarded));
        for step in self.steps.iter().rev() {
            if matches!(step, Step::Let(column, _) if guarded.contains(&column.id)) {
                guarded.extend(step.expr().columns());
            }
        }
        self.steps.retain_mut(|step| {
            step.expr_mut().substitute(&|id| values.get(id).cloned());
            let Step::Let(column, value) = step else { return true };
            let is_lazy = guarded.contains(&column.id) && value.can_fail() && !value.is_volatile();
            let is_inlined = value.is_trivial() || (is_lazy && value.size() <= INLINE_LIMIT);
            values
                .insert(column.id.clone(), if is_inlined { value.clone() } else { column.expr() });
            !is_inlined
        });
        self.output
            .leaves_mut()
            .into_iter()
            .for_each(|value| value.substitute(&|id| values.get(id).cloned()));
    }

    /// Puts off each definition until a filter or the output needs it.
    fn filter_first(&mut self) {
        let mut waiting: Vec<Step> = Vec::new();
        for step in std::mem::take(&mut self.steps) {
            let Step::Filter(condition) = &step else {
                waiting.push(step);
                continue;
            };
            let mut needed = condition.columns();
            let is_needed = |step: &Step, needed: &ColumnSet| matches!(step, Step::Let(c, _) if needed.contains(&c.id));
            for earlier in waiting.iter().rev() {
                if is_needed(earlier, &needed) {
                    needed.extend(earlier.expr().columns());
                }
            }
            self.steps.extend(waiting.extract_if(.., |step| is_needed(step, &needed)));
            self.steps.push(step);
        }
        self.steps.extend(waiting);
    }
}

/// Adds the columns that are read only if an earlier operand allows it.
fn guarded_columns(expr: &Expr, guarded: &mut ColumnSet) {
    let is_lazy = matches!(
        expr.kind,
        ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Case(..) | ExprKind::Coalesce(_)
    );
    for (index, child) in expr.children().into_iter().enumerate() {
        if is_lazy && index > 0 {
            guarded.extend(child.columns())
        } else {
            guarded_columns(child, guarded)
        }
    }
}

pub(super) fn mark_constants(expr: &mut Expr) {
    let is_plain_literal = expr.as_literal().is_some();
    if is_plain_literal || matches!(expr.kind, ExprKind::Constant(_)) {
        return;
    }
    if expr.is_constant() && !matches!(expr.kind, ExprKind::Nullable(_)) {
        *expr = Expr::new(ExprKind::Constant(expr.clone().into()), expr.data_type.clone());
    } else {
        expr.children_mut().into_iter().for_each(mark_constants);
    }
}
