//! The shape of the tuples that pass between operators.

use crate::expr::{Column, Expr};
use crate::rust::{RustType, nest};

#[derive(Debug, Clone, PartialEq)]
pub enum Tree<T> {
    Leaf(T),
    Tuple(Vec<Tree<T>>),
}

/// Which column stands where in a row.
pub type Layout = Tree<Column>;

impl<T> Tree<T> {
    /// A tuple of any width.
    pub fn row(items: impl IntoIterator<Item = T>) -> Self {
        nest(items.into_iter().map(Self::Leaf).collect(), Self::Tuple)
    }

    pub fn leaves(&self) -> Vec<&T> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Tuple(items) => items.iter().flat_map(Self::leaves).collect(),
        }
    }

    pub fn leaves_mut(&mut self) -> Vec<&mut T> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Tuple(items) => items.iter_mut().flat_map(Self::leaves_mut).collect(),
        }
    }

    /// The same shape in another type of tree.
    pub fn fold<U>(&self, leaf: &impl Fn(&T) -> U, tuple: &impl Fn(Vec<U>) -> U) -> U {
        match self {
            Self::Leaf(own) => leaf(own),
            Self::Tuple(items) => tuple(items.iter().map(|item| item.fold(leaf, tuple)).collect()),
        }
    }

    pub fn map<U>(&self, convert: &impl Fn(&T) -> U) -> Tree<U> {
        self.fold(&|leaf| Tree::Leaf(convert(leaf)), &Tree::Tuple)
    }
}

impl Layout {
    pub fn of(columns: &[Column]) -> Self {
        Self::row(columns.iter().cloned())
    }

    pub fn exprs(&self) -> Tree<Expr> {
        self.map(&Column::expr)
    }

    pub fn rust_type(&self) -> RustType {
        self.fold(&|column| RustType::Value(column.data_type.clone()), &RustType::Tuple)
    }
}

impl Tree<Expr> {
    pub fn rust_type(&self) -> RustType {
        self.fold(&|value| RustType::Value(value.data_type.clone()), &RustType::Tuple)
    }
}
