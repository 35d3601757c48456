//! All that the planner knows of checkpoints of format 1, which release 0.1 wrote.
//!
//! That release found state by hashes of its own Rust names. This module is frozen: it has its own
//! copy of those names, and spells them from the typed graph. Changing what it hashes orphans the
//! state of that release's users.

mod decimals;
mod drift;
mod enums;
mod layouts;
mod meanings;
mod released;
mod scales;
mod speller;

use std::collections::BTreeMap;

pub(crate) use decimals::add_migrations;
pub(crate) use enums::orphan_renamed_variants;
pub use layouts::OperatorLayout;
pub use meanings::ReleasedPart;
pub use scales::{Rescaling, TupleField};

use super::{Job, PartId};

/// How a job finds its state in a checkpoint of format 1.
#[derive(Debug, Default)]
pub struct Migration {
    parts: BTreeMap<PartId, ReleasedPart>,
    /// Whether there is no safe way to rescale the decimals in the job's state.
    pub is_refused: bool,
}

impl Migration {
    /// For a job as it has been lowered. `functions` has the name of each use of a user's function.
    pub(super) fn new(job: &Job, functions: &[&str]) -> Self {
        Self { parts: meanings::released_parts(job, functions), is_refused: false }
    }

    /// Those of the job's parts that such a checkpoint knows, each after its number.
    pub fn parts<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = (usize, &'a ReleasedPart)> {
        let existed = |part: &PartId| match *part {
            PartId::Node(node) => {
                let node = &job.nodes[node];
                node.memory.is_none() && !meanings::is_transparent(&node.operator)
            }
            PartId::Input(_) | PartId::Result => true,
        };
        let parts = self.parts.iter().filter(move |(part, _)| existed(part));
        let numbered = parts.map(|(part, released)| (job.part_number(*part), released));
        numbered.filter(|(number, _)| job.parts[*number].identity.is_some())
    }
}
