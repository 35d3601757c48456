//! An edge while it is being planned.

use super::traits::Traits;
use super::{Layout, Step};
use crate::expr::{Column, Expr};

/// Rows that come from a node, with the stateless steps that have been asked of them since.
#[derive(Debug)]
pub(super) struct Stream {
    pub producer: Producer,
    pub layout: Layout,
    pub steps: Vec<Step>,
    pub traits: Traits,
    /// The operators so far, for `.explain()`.
    pub description: super::explain::Line,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Producer {
    Input(usize),
    Node(usize),
}

impl Stream {
    pub fn define(&mut self, column: &Column, value: Expr) {
        self.steps.push(Step::Let(column.clone(), value));
    }
}
