//! Which columns have decided the worker that a row is on.

use crate::expr::{ColumnId, ColumnSet, Expr};
use crate::physical::operator::Usage;
use crate::physical::{Incoming, Node};

/// For each value that was hashed, the columns that hold it.
pub type Hashed = Vec<ColumnSet>;

/// The columns of a key that have a bit in a mask.
const MOST_COLUMNS: usize = u64::BITS as usize;

/// The row of one input of a node, whose first values are its key.
pub struct KeyedRow<'a> {
    /// By the names that the operator before knows.
    values: Vec<&'a Expr>,
    /// The columns as which the node itself knows those values.
    columns: Vec<Option<ColumnId>>,
    key_width: usize,
}

impl<'a> KeyedRow<'a> {
    pub fn of_inputs(node: &'a Node) -> Vec<Self> {
        let rows = node.operator.inputs().into_iter().zip(&node.inputs);
        let keyed = rows.map(|(row, Incoming { values, .. })| {
            let row = row.leaves();
            let key = row.iter().filter(|input| node.memory.is_some() || input.usage == Usage::Key);
            Self {
                values: values.leaves(),
                columns: row.iter().map(|input| input.value.as_column().cloned()).collect(),
                key_width: key.count().min(MOST_COLUMNS),
            }
        });
        keyed.collect()
    }

    /// A bit for each of the key's columns.
    pub fn whole_mask(&self) -> u64 {
        (0..self.key_width).map(|at| 1 << at).sum()
    }

    /// If rows with one key are on one worker already, the key's columns by which they are.
    pub fn mask_of(&self, hashed: &Hashed) -> Option<u64> {
        hashed.iter().try_fold(0, |mask, holders| {
            let is_free_holder = |&at: &usize| {
                mask >> at & 1 == 0
                    && self.values[at].as_column().is_some_and(|id| holders.contains(id))
            };
            Some(mask | 1 << (0..self.key_width).find(is_free_holder)?)
        })
    }

    /// The columns that the node is given with the row's value of this number.
    pub fn holders(&self, at: usize) -> impl Iterator<Item = &ColumnId> {
        let source = self.values[at].as_column();
        let is_twin = move |other: usize| {
            other == at || source.is_some() && self.values[other].as_column() == source
        };
        let twins = self.columns.iter().enumerate().filter(move |(other, _)| is_twin(*other));
        twins.filter_map(|(_, column)| column.as_ref())
    }

    pub fn key_names(&self, mask: u64) -> String {
        let hashed = (0..self.key_width).filter(|at| mask >> at & 1 == 1);
        hashed.map(|at| self.values[at].to_string()).collect::<Vec<_>>().join(", ")
    }
}
