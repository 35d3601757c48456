//! What the planner says of a job's parts.

use table_core::Value;
use table_core::persist::{State, fingerprint};

use super::format_1::Migration;
use crate::flow::Report;

pub struct Outline {
    /// The nodes, then the inputs, and then the result.
    pub parts: &'static [Part],
    pub first_input: usize,
    /// The table of each `INSERT`, or an empty name for the result, its last part, and whether
    /// its rows update.
    pub sinks: &'static [(&'static str, usize, bool)],
    /// The parameters that its expressions read.
    pub parameters: &'static [usize],
    /// The job's place in its script, from 1.
    pub number: usize,
    /// What `SET` says of checkpoints.
    pub directory: Option<&'static str>,
    pub interval: Option<i64>,
    pub dropped: &'static str,
    pub watermark_reset: Option<i64>,
    /// For each of the user's aggregates, its name and location if it cannot be saved.
    pub unsaved: &'static [fn() -> Option<Call>],
    /// `None` if the job can take a checkpoint of format 1 as it is.
    pub migration: Option<&'static Migration>,
}

type Call = (&'static str, &'static str);

pub struct Part {
    pub label: &'static str,
    pub role: Role,
    /// Two hashes. The second leaves out the filters that can change without harm to the state.
    pub meaning: [u64; 2],
    /// Their values have a share in the meaning.
    pub parameters: &'static [usize],
    pub inputs: &'static [usize],
    pub sink: Option<usize>,
    /// Tells the branches that lead to that sink apart.
    pub branch: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `.explain()` does not show it.
    Hidden,
    Stateless,
    /// It holds only a watermark or a count, and does without them.
    Minor,
    Stateful,
    /// It holds rows only to retract them exactly. Format 1 has no such part.
    Memory,
    Source,
    Result,
}

impl Part {
    /// The table of a part that is a source.
    pub(super) fn table(&self) -> &'static str {
        self.label.trim_start_matches("Scan(").trim_end_matches(')')
    }
}

pub trait Stateful: State + Report {}

impl<T: State + Report> Stateful for T {}

pub fn fingerprint_of(value: &impl Value) -> u64 {
    let mut bytes = Vec::new();
    value.store(&mut bytes);
    fingerprint(&bytes)
}

impl Outline {
    /// The part's line in `.explain()`, and those that lead to it from the state or tables before.
    pub(super) fn describe(&self, part: usize) -> String {
        let Part { label, inputs, .. } = &self.parts[part];
        let input = |&at: &usize| match &self.parts[at] {
            Part { role: Role::Stateful, label, .. } => (*label).to_owned(),
            _ => self.describe(at),
        };
        let inputs = inputs.iter().map(input).collect::<Vec<_>>().join(" and ");
        if label.is_empty() || inputs.is_empty() {
            format!("{label}{inputs}")
        } else {
            format!("{label} of {inputs}")
        }
    }
}
