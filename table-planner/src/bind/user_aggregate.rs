//! Calls of the user's aggregate functions.

use super::Binder;
use crate::bindings::{FunctionKind, FunctionUse};
use crate::diagnostic::{Result, Span};
use crate::expr::Expr;
use crate::function::Operand;
use crate::function::aggregate::{UserAggregate, is_aggregate};

impl Binder<'_> {
    /// Whether the name, in upper case, is a built-in aggregate's or one of the user's.
    pub(super) fn is_aggregate_name(&self, name: &str) -> bool {
        self.user_function(name).map_or_else(
            || is_aggregate(name),
            |index| matches!(self.bindings.functions[index].kind, FunctionKind::Aggregate(_)),
        )
    }

    /// If the name is one of the user's, converts the arguments to the types of its parameters.
    pub(super) fn user_aggregate(
        &mut self,
        name: &str,
        arguments: &mut [Operand],
        span: Span,
    ) -> Result<Option<UserAggregate>> {
        let Some(index) = self.user_function(name) else { return Ok(None) };
        let function = &self.bindings.functions[index];
        let FunctionKind::Aggregate(abilities) = function.kind else { return Ok(None) };
        let values = self.row_arguments(function, arguments.to_vec(), span)?;
        let types = values.iter().map(|value: &Expr| value.data_type.clone()).collect();
        arguments.iter_mut().zip(values).for_each(|(argument, value)| argument.expr = value);
        let used = FunctionUse { function: index, arguments: types, span: Some(span) };
        Ok(Some(UserAggregate {
            name: function.name.clone(),
            number: self.function_use(used),
            abilities,
            result: function.result.clone(),
            span,
        }))
    }
}
