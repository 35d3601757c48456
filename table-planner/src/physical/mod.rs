//! The physical plan: a typed graph of operators, and the passes that finish it.
//!
//! `lower` builds the graph from logical plans. The passes of `Job::finish` then read it through the
//! exhaustive matches of [`operator`], and `codegen` names the runtime's types last.

mod calc;
mod codegen;
mod explain;
pub mod format_1;
mod graph;
mod identity;
mod invariants;
mod layout;
mod lower;
pub mod operator;
mod outline;
mod overflow;
mod placement;
mod rebuild;
mod set_aside;
mod share;

pub use calc::{Calc, Step};
pub use codegen::{Code, Component};
pub use graph::{Edge, Incoming, Input, InputOrigin, Job, Lookup, Node, Outlet, Producer, Side};
pub use identity::{Identity, Member, StateIdentity};
pub use layout::{Layout, Tree};
pub(crate) use lower::plan;
pub use lower::{ResultColumn, ResultRows};
use operator::Axis;
pub use outline::{PartId, PartKind, PartOutline};
pub use placement::{Exchange, Placement, Route, Site};
pub use set_aside::{Guard, Guarded, SetAside};

use crate::settings::Settings;

impl Job {
    /// Runs the passes that follow lowering. `functions` has the name of each use of a user's function.
    pub(crate) fn finish(&mut self, functions: &[&str], settings: &Settings) {
        // State is identified first, so that no later rewrite and none of their settings can orphan it.
        let identities = identity::identities(self, functions);
        self.migration = format_1::Migration::new(self, functions);
        overflow::settle(self);
        share::share_first_steps(self);
        self.parts = outline::parts(self, identities);
        self.explain = explain::job(self, &[]);
        self.placement =
            settings.features.parallel.then(|| placement::place(self, settings.parallelism));
        set_aside::add_guards(self);
        invariants::check(self);
    }
}
