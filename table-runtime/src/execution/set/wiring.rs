//! Orders the participants of a set, and refuses one that would lose or double rows.

use std::sync::Arc;

use super::participant::{Participant, Work};
use crate::checkpoint::{JobParts, refusal};
use crate::io::control::sharing::Reading;
use crate::io::sink::Guarantee;
use crate::{Error, ErrorKind, Result};

fn invalid(cause: String) -> Error {
    Error::new(ErrorKind::InvalidOption, cause)
}

fn feeds(participant: &Participant<'_>, reading: &Reading) -> bool {
    participant.shared.as_ref().is_some_and(|shared| Arc::ptr_eq(shared, &reading.sharing))
}

/// Puts each after those that it reads, and tells the hubs that they are in a set.
pub fn connect(participants: &mut [Participant<'_>]) -> Result<()> {
    for placed in 0..participants.len() {
        let (earlier, rest) = participants.split_at_mut(placed);
        let has_inputs = |own: &Participant<'_>| {
            own.reads().iter().all(|read| earlier.iter().any(|other| feeds(other, read)))
        };
        let Some(next) = rest.iter().position(has_inputs) else {
            let is_missing = |read| !participants.iter().any(|other| feeds(other, read));
            let reader = participants
                .iter()
                .find(|own| own.reads().iter().any(is_missing))
                .map_or("", |own| own.name);
            return Err(invalid(format!(
                "`{reader}` reads a shared input or query that is not in its set; `add` that query to the same set"
            )));
        };
        rest[..=next].rotate_right(1);
        let name = rest[0].name;
        if earlier.iter().any(|other| other.name == name) {
            return Err(invalid(format!(
                "the set has two parts named `{name}`, and its checkpoints know each by its name"
            )));
        }
        rest[0].shared.iter().for_each(|shared| shared.state().feeder = Some(name));
    }
    Ok(())
}

/// The set would wait for a reader that it does not run.
pub fn check_readers(participants: &[Participant<'_>]) -> Result<()> {
    let has_stranger = |own: &&Participant<'_>| {
        own.shared
            .iter()
            .any(|shared| shared.state().readers.iter().flatten().any(|reader| !reader.is_open))
    };
    participants.iter().find(has_stranger).map_or(Ok(()), |own| {
        Err(invalid(format!(
            "a query that reads `{}` is not in the set; `add` its job, or drop it",
            own.name
        )))
    })
}

/// After a crash, a transaction finds its sink by the name of its table.
pub fn check_transactions(set: &mut dyn JobParts) -> Result<()> {
    let (mut tables, mut twice) = (Vec::new(), None);
    set.sinks(&mut |table, sink| {
        if matches!(sink.guarantee(), Guarantee::ExactlyOnce { .. }) {
            twice = twice.or(tables.contains(&table).then_some(table));
            tables.push(table);
        }
    });
    twice.map_or(Ok(()), |table| {
        Err(invalid(format!("two sinks of the set are named `{table}`; give each its own name")))
    })
}

/// A query that starts empty would get retractions of rows that it has never had.
pub fn check_restored(participants: &[Participant<'_>]) -> Result<()> {
    let is_restored = |own: &Participant<'_>| matches!(&own.work, Work::Query(source) if source.query.is_restored);
    for new in
        participants.iter().filter(|own| matches!(own.work, Work::Query(_)) && !is_restored(own))
    {
        let is_read = |other: &&Participant<'_>| {
            new.reads().iter().any(|read| read.sharing.updates && feeds(other, read))
        };
        if let Some(Participant { name: old, .. }) =
            participants.iter().filter(is_read).find(|own| is_restored(own))
        {
            return Err(refusal(format!(
                "the job cannot resume from this checkpoint, which is left as it is:\n\
                 - `{}` is new, and has missed the rows that `{old}` has given and will retract\n\
                 have it read the inputs of `{old}` through a second copy of that query, which starts empty too",
                new.name
            )));
        }
    }
    Ok(())
}
