//! Copies the state of a job's parts.

use super::manifest::{Contents, Format, Heading};
use super::outputs::Outputs;
use super::{Holder, Outline, Parts, Role};
use crate::io::source::JobStart;

impl dyn Parts + '_ {
    fn meaning(&self, part: usize, format: Format) -> [u64; 2] {
        let parameters = self.outline().parts[part].parameters;
        self.outline().meaning_in(part, format).map(|hash| {
            parameters.iter().map(|&parameter| self.parameters()[parameter]).fold(hash, mix)
        })
    }

    pub(super) fn outputs(&mut self, format: Format) -> Outputs {
        let mut start = JobStart::default();
        self.sinks(&mut |_, sink| sink.declare(&mut start));
        let Outline { sinks, parameters, .. } = self.outline();
        let exact = sinks
            .iter()
            .map(|&(_, part, _)| self.meaning(part, format)[0])
            .fold(0, u64::wrapping_add);
        Outputs {
            sinks: sinks
                .iter()
                .map(|&(table, part, _)| (table.to_owned(), self.meaning(part, format)[1]))
                .collect(),
            destinations: start.destinations,
            job: parameters.iter().map(|&parameter| self.parameters()[parameter]).fold(exact, mix),
        }
    }

    /// Those of the parts that hold anything, each after its number.
    pub(super) fn headings(&mut self, format: Format) -> Vec<(usize, Heading)> {
        let outline = self.outline();
        let with_state: Vec<_> =
            (0..outline.parts.len()).filter(|&at| self.holder(at).is_some()).collect();
        let heading = |at: usize| {
            let part = &outline.parts[at];
            let heading = Heading {
                meaning: self.meaning(at, format),
                place: part.sink.map_or(0, |sink| {
                    mix(self.meaning(outline.sinks[sink].1, format)[1], part.branch)
                }),
                description: outline.describe(at),
                is_essential: part.role != Role::Minor,
                sink: part.sink.map(|sink| outline.sinks[sink].0.to_owned()),
            };
            (at, heading)
        };
        with_state.into_iter().map(heading).collect()
    }

    /// `sizes` has those of the parts in the last snapshot, and gets their new ones.
    pub(super) fn snapshot(&mut self, sizes: &mut Vec<usize>) -> Contents<Vec<u8>> {
        sizes.resize(self.outline().parts.len(), 0);
        let parts = self.headings(Format::default()).into_iter().map(|(at, heading)| {
            let mut state = Vec::with_capacity(sizes[at] + sizes[at] / 8);
            self.holder(at).into_iter().for_each(|holder| save_part(holder, &mut state));
            sizes[at] = state.len();
            (heading, state)
        });
        Contents {
            parts: parts.collect(),
            outputs: self.outputs(Format::default()),
            has_finished: self.have_ended(),
            ..Contents::default()
        }
    }
}

fn mix(hash: u64, other: u64) -> u64 {
    (hash ^ other).wrapping_mul(0x100_0000_01b3)
}

pub(crate) fn save_part(holder: Holder<'_>, out: &mut Vec<u8>) {
    match holder {
        Holder::Operator(operator) => operator.save(out),
        Holder::Output(output) => output.save(out),
        Holder::Input(input) => input.save(out),
    }
}

/// A whole checkpoint, for a query that has no directory of its own.
pub(crate) fn take_bytes(
    parts: &mut dyn Parts,
    schedule: Vec<u8>,
    watermark_reset: Option<i64>,
) -> Vec<u8> {
    let contents = Contents { schedule, watermark_reset, ..parts.snapshot(&mut Vec::new()) };
    contents.manifest(&vec![None; contents.parts.len()])
}
