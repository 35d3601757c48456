//! What the operators that order rows have in common: how they split a row.

use super::explain::names;
use super::{Layout, Tree};
use crate::expr::{Column, Expr};
use crate::logical::{SortKey, ids};
use crate::rust::RustType;

/// A row as its partition, its sort key and the rest. No column is held twice.
pub(super) struct SortedRow {
    pub partition: Layout,
    pub sort_key: Layout,
    pub rest: Layout,
    /// The runtime's `Order`.
    pub order: RustType,
    /// For `.explain()`: empty, or ending in `; `.
    pub description: String,
}

impl SortedRow {
    pub fn new<'a>(
        partition: &[Column],
        order: &[SortKey],
        columns: impl IntoIterator<Item = &'a Column>,
    ) -> Self {
        let mut held = ids(partition);
        let order: Vec<&SortKey> =
            order.iter().filter(|key| held.insert(key.column.id.clone())).collect();
        let shown: Vec<String> = order.iter().map(ToString::to_string).collect();
        let clauses = [("partition", names(partition)), ("order", shown.join(", "))];
        let written = clauses.into_iter().filter(|(_, columns)| !columns.is_empty());
        Self {
            partition: Layout::of(partition),
            sort_key: Layout::row(order.iter().map(|key| key.column.clone())),
            rest: Layout::row(columns.into_iter().filter(|c| !held.contains(&c.id)).cloned()),
            order: RustType::row(order.into_iter().map(order_type)),
            description: written
                .map(|(what, columns)| format!("{what} by [{columns}]; "))
                .collect(),
        }
    }

    /// The row with one more part at its end.
    pub fn input(&self, last: Tree<Expr>) -> Tree<Expr> {
        Tree::Tuple(vec![self.partition.exprs(), self.sort_key.exprs(), self.rest.exprs(), last])
    }

    pub fn output(&self, last: Layout) -> Layout {
        Tree::Tuple(vec![self.partition.clone(), self.sort_key.clone(), self.rest.clone(), last])
    }

    pub fn generics(&self) -> Vec<RustType> {
        vec![self.partition.rust_type(), self.order.clone(), self.rest.rust_type()]
    }
}

fn order_type(key: &SortKey) -> RustType {
    let direction = if key.descends() { "order::Descending" } else { "order::Ascending" };
    let order = RustType::named(direction, [RustType::Value(key.column.data_type.clone())]);
    if key.is_null_lowest() { order } else { RustType::named("order::NullsOpposite", [order]) }
}
