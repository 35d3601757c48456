//! How release 0.1 identified the parts of a job: by hashes of its Rust names, which it called meanings.

use super::{OperatorLayout, Rescaling};
use crate::checkpoint::manifest::{Contents, Format, Heading};
use crate::checkpoint::outputs::Outputs;
use crate::checkpoint::{Identity, Outline};

/// What the planner says of a job's state in format 1.
pub struct Migration {
    pub parts: &'static [ReleasedPart],
    /// Whether it has found no safe way to rescale the job's decimals.
    pub is_refused: bool,
}

pub struct ReleasedPart {
    pub part: usize,
    pub meaning: Identity,
    pub layout: OperatorLayout,
    /// `None` if its decimals have the places that they had.
    pub rescaling: Option<Rescaling>,
}

impl Migration {
    pub(in crate::checkpoint) fn part(&self, part: usize) -> Option<&'static ReleasedPart> {
        self.parts.iter().find(|released| released.part == part)
    }
}

/// The release stored no tag, but each description starts with the kind of its part.
pub(super) fn tag(description: &str) -> String {
    description.split(['(', ' ']).next().unwrap_or_default().to_owned()
}

/// If `saved` has format 1, describes the job as the release would have, so that the two can be compared.
/// Returns the parts that the release ran without, which start empty and are missed by nobody.
pub(in crate::checkpoint) fn describe_as_released(
    saved: &Contents,
    (outline, parameters): (&Outline, &[u64]),
    headings: &mut [(usize, Heading)],
    outputs: &mut Outputs,
) -> Vec<usize> {
    if saved.format == Format::Two {
        return Vec::new();
    }
    let released = |part| outline.migration.part(part).map(|released| &released.meaning);
    let of_sink = |sink: usize| {
        released(outline.sinks[sink].1).map_or(0, |meaning| meaning.completed(parameters)[1])
    };
    for (sink, (_, meaning)) in outputs.sinks.iter_mut().enumerate() {
        *meaning = of_sink(sink);
    }
    // The release kept no hash of the whole job.
    outputs.job = saved.outputs.job;
    let mut unreleased = Vec::new();
    for (part, heading) in headings {
        heading.tag = tag(&heading.description);
        (heading.carried, heading.aggregates) = Default::default();
        if let Some(meaning) = released(*part) {
            heading.identity = meaning.completed(parameters);
            heading.place =
                outline.parts[*part].sink.map_or(0, |sink| meaning.place(of_sink(sink)));
        } else {
            heading.is_essential = false;
            unreleased.push(*part);
        }
    }
    unreleased
}
