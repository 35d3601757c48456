//! Arrays, maps and rows.

mod array;
mod construct;
mod index;
mod map;

pub use construct::{array, map, row};
pub use index::index;
use table_core::{DataType, TypeKind};

use super::signature::{Accepts, Entry};
use crate::expr::{Kernel, Symbol};
use crate::rust::RustType;
use crate::types::parts;

const ARRAY: Accepts = Accepts {
    description: "an array",
    passed_as: |given| matches!(given, TypeKind::Array(_)).then(|| given.clone()),
};

const MAP: Accepts = Accepts {
    description: "a map",
    passed_as: |given| matches!(given, TypeKind::Map(..)).then(|| given.clone()),
};

pub(super) fn entries() -> Vec<Entry> {
    array::entries().into_iter().chain(map::entries()).collect()
}

/// The type of an array's elements, or of a map's keys.
fn element_type(collection: &TypeKind) -> DataType {
    parts(collection)[0].clone()
}

/// A kernel that is told the type of the elements that are not NULL.
fn of_elements(symbol: Symbol, element: &TypeKind) -> Kernel {
    Kernel::function(symbol).generic(RustType::Value(element.clone().not_null()))
}
