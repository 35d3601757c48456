//! The release that wrote format 1 did not heed serde's names for the variants of an enum. Its state
//! has other texts than the rows that come now, and would silently match none of them.

use crate::bindings::Bindings;
use crate::physical::operator::Operator;
use crate::physical::{InputOrigin, Job, PartId};
use crate::types::Variants;

/// Keeps a job that reads such an enum from finding the state that could hold it, so that it is refused.
pub(crate) fn orphan_renamed_variants(job: &mut Job, bindings: &Bindings) {
    let reads_one = job.inputs.iter().any(|input| match &input.origin {
        InputOrigin::Binding { index, positions, .. } => {
            let columns = &bindings.tables[*index].columns;
            positions.iter().any(|&at| is_renamed(&columns[at].value.variants))
        }
        _ => false,
    });
    let mut functions = job.function_uses.iter().map(|used| &bindings.functions[used.function]);
    if !reads_one && !functions.any(|function| is_renamed(&function.result_variants)) {
        return;
    }
    for (part, released) in &mut job.migration.parts {
        let holds_rows = match *part {
            PartId::Node(node) => {
                !matches!(job.nodes[node].operator, Operator::Sink(_) | Operator::Watermarks { .. })
            }
            PartId::Result => true,
            PartId::Input(_) => false,
        };
        if holds_rows {
            released.meaning = released.meaning.map(|hash| hash.wrapping_add(1));
        }
    }
}

fn is_renamed(variants: &Variants) -> bool {
    match variants {
        Variants::Unknown => false,
        Variants::Enum(known) => known.is_renamed_by_serde,
        Variants::Nested(parts) => parts.iter().any(is_renamed),
    }
}
