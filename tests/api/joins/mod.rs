//! Regular joins: their changes, their state and their plans.

mod changes;
mod plans;
mod properties;
mod state;
