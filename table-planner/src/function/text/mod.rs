//! Functions of text.

mod concat;
mod edit;
mod find;
mod printf;
mod slice;

pub use concat::concatenate;
use table_core::TypeKind;

use super::Operand;
use super::signature::{Accepts, Entry, kept};
use crate::expr::{Kernel, Symbol};
use crate::function::invocation::Invocation;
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
pub(super) fn writer(symbol: Symbol) -> Kernel {
    Kernel::function(symbol).buffered()
}

pub(super) fn text_array() -> TypeKind {
    TypeKind::Array(TypeKind::STRING.nullable().into())
}

impl Invocation<'_> {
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
