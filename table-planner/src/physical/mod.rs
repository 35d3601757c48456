//! The physical plan: a typed graph of operators, and the passes that finish it.
//!
//! `lower` builds the graph from logical plans, with one file for each kind of clause. The passes
//! then read it only through the exhaustive matches of [`operator`], and `codegen` names the
//! runtime's types last.

mod accumulation;
mod aggregate;
mod calc;
mod changelog;
mod codegen;
mod expand;
mod explain;
mod flat_map;
pub mod format_1;
mod graph;
mod identity;
mod invariants;
mod join;
mod key;
mod late;
mod layout;
mod lower;
pub mod operator;
mod outline;
mod over;
mod overflow;
mod placement;
mod result;
mod retention;
mod set_aside;
mod set_operation;
mod share;
mod sink;
mod sort;
mod source;
mod stream;
mod time;
mod top_n;
mod traits;
mod trend;
mod union;
mod window;
mod window_aggregate;

pub use calc::{Calc, Step};
pub use codegen::{Code, Component};
pub use graph::{Edge, Incoming, Input, InputOrigin, Job, Lookup, Node, Outlet, Producer, Side};
pub use identity::{CarriedColumn, StateIdentity};
pub use layout::{Layout, Tree};
pub(crate) use lower::plan;
use operator::Axis;
pub use outline::{PartId, PartKind, PartOutline};
pub use placement::{Exchange, Placement, Route, Site};
pub use result::{ResultColumn, ResultRows};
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
        self.placement = settings.has_workers.then(|| placement::place(self, settings.parallelism));
        set_aside::add_guards(self);
        if cfg!(debug_assertions) {
            invariants::check(self);
        }
    }
}
