//! Functions of text.

mod concat;
mod edit;
mod find;
mod printf;
mod slice;

pub use concat::concatenate;
use table_core::TypeKind;

use super::Operand;
use super::signature::{Accepts, Entry, Invocation, kept};
use crate::diagnostic::Result;
use crate::expr::{Argument, Expr, Kernel, Label};
use crate::rust::{RustType, Setup};
use crate::types::length;

pub(super) const BYTES: Accepts = Accepts {
    description: "a binary string",
    passed_as: |given| kept(given, TypeKind::is_binary, TypeKind::BYTES),
};

pub(super) fn entries() -> Vec<Entry> {
    let parts = [concat::entries, slice::entries, find::entries, edit::entries, printf::entries];
    parts.into_iter().flat_map(|entries| entries()).collect()
}

/// A kernel that writes its text into a reused buffer.
pub(super) fn writer(path: &'static str) -> Kernel {
    Kernel::function(path).buffered()
}

/// Builds an entry that only calls a kernel.
pub(super) fn calling(
    kernel: Kernel,
    result: TypeKind,
) -> impl Fn(Invocation<'_>) -> Result<Expr> + Send + Sync {
    move |call| Ok(call.call(kernel.clone(), result.clone()))
}

/// Something that a kernel keeps from row to row, and that starts as its default.
pub(super) fn state(rust_type: RustType) -> Argument {
    Argument::State(rust_type, Setup::by_default())
}

/// A buffer for a result that is no text.
pub(super) fn buffer_for(kind: &TypeKind) -> Argument {
    state(RustType::Value(kind.clone().not_null()))
}

pub(super) fn text_array() -> TypeKind {
    TypeKind::Array(TypeKind::STRING.nullable().into())
}

/// Flink declares some results nullable that never are NULL.
pub(super) fn declared_nullable(
    name: &str,
    kernel: Kernel,
    call: Invocation<'_>,
    result: TypeKind,
) -> Expr {
    call.call(kernel.labelled(Label::Function(name.to_owned())), result).nullable()
}

impl Invocation<'_> {
    /// Calls a kernel with `leading` before the arguments.
    pub(super) fn call_after(
        self,
        leading: impl IntoIterator<Item = Argument>,
        kernel: Kernel,
        result: TypeKind,
    ) -> Expr {
        let arguments = self.arguments.into_iter().map(|operand| operand.expr.into());
        kernel.call_at(self.context.span, leading.into_iter().chain(arguments), result)
    }

    /// Supplies the argument at `index` if the call ends before it.
    pub(super) fn or_default(mut self, index: usize, expr: Expr) -> Self {
        if self.arguments.len() == index {
            self.arguments.push(Operand { expr, span: self.context.span });
        }
        self
    }

    pub(super) fn has_nullable_argument(&self) -> bool {
        self.arguments.iter().any(|operand| operand.expr.is_nullable())
    }

    /// The type of a part of the first argument.
    fn part_type(&self) -> TypeKind {
        TypeKind::VarChar(length(self.arguments[0].sql_type()))
    }
}

/// The length of the longest text that joins these.
fn joined_length(operands: &[Operand]) -> u32 {
    let lengths = operands.iter().map(|operand| length(operand.sql_type()));
    lengths.fold(0, u32::saturating_add).min(TypeKind::MAX_LENGTH)
}
