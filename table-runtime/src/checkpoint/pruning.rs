//! Which of the columns that an operator has stored are left in a job that may have changed.

use super::manifest::Heading;
use crate::state::saved::Projection;

/// One for each input of the operator that has lost columns. `None` if the saved rows cannot be made
/// into today's, because a column is new or has another type, or because they only changed places.
pub(super) fn projections(saved: &Heading, new: &Heading) -> Option<Vec<Projection>> {
    let inputs = saved.carried.iter().chain(&new.carried).map(|(input, _)| input + 1).max();
    let mut projections = Vec::new();
    for input in 0..inputs.unwrap_or(0) {
        let [saved, wanted] = [saved, new].map(|heading| {
            let columns = heading.carried.iter().filter(|(own, _)| *own == input);
            columns.map(|(_, identity)| *identity).collect::<Vec<_>>()
        });
        if saved != wanted {
            let position = |column| saved.iter().position(|own| own == column);
            let kept: Vec<usize> = wanted.iter().map(position).collect::<Option<_>>()?;
            if kept.len() >= saved.len() {
                return None;
            }
            projections.push(Projection { saved_columns: saved.len(), kept });
        }
    }
    Some(projections)
}
