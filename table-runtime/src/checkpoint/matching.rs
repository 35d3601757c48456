//! Which saved state belongs to which part of a job that may have changed.

use table_core::persist::fingerprint;

use super::format::{Contents, Heading};
use super::{Recovery, refusal};
use crate::{Error, Result, warn};

pub const SETTING: &str = "execution.state-recovery.drop";

type Kinship = fn(&Heading, &Heading) -> bool;

/// What the user calls a piece of state.
pub fn id(heading: &Heading) -> String {
    format!("{:08x}", heading.meaning[0] >> 32)
}

/// For each of the job's parts, the saved one whose state it takes. Fails if state would be lost,
/// or if a table would get wrong rows from an operator that has missed the past.
pub fn pair(
    saved: &Contents<&[u8]>,
    parts: &[(usize, Heading)],
    sinks: &[(String, u64)],
    recovery: &Recovery,
) -> Result<Vec<Option<usize>>> {
    let (old, new): (Vec<_>, Vec<_>) = (
        saved.parts.iter().map(|(heading, _)| heading).collect(),
        parts.iter().map(|(_, heading)| heading).collect(),
    );
    let mut pairs = vec![None; new.len()];
    let is_free = |pairs: &[Option<usize>], at: usize| !pairs.contains(&Some(at));
    // A part that still has its use comes first. In each place, an exact match is better than one with other filters.
    let in_place: Kinship =
        |first, second| first.place == second.place && first.sink == second.sink;
    let (of_table, anywhere): (Kinship, Kinship) =
        (|first, second| first.sink == second.sink, |_, _| true);
    for (level, is_akin) in
        [(0, in_place), (1, in_place), (0, of_table), (1, of_table), (0, anywhere)]
    {
        for (at, heading) in new.iter().enumerate() {
            let fits = |other: &Heading| {
                other.meaning[level] == heading.meaning[level] && is_akin(other, heading)
            };
            let mut free =
                (0..old.len()).filter(|&other| is_free(&pairs, other) && fits(old[other]));
            let rivals: Vec<_> = new
                .iter()
                .zip(&pairs)
                .filter(|(other, pair)| pair.is_none() && fits(other))
                .collect();
            // With more of them than before, there is no telling which one is new, unless they are twins.
            let is_clear = rivals.len() == free.clone().count()
                || (level == 0 && rivals.iter().all(|(other, _)| other.place == heading.place));
            pairs[at] = pairs[at].or(free.next().filter(|_| is_clear));
        }
    }

    let mut added: Vec<_> = new
        .iter()
        .zip(&pairs)
        .filter(|(heading, pair)| pair.is_none() && heading.is_essential)
        .map(|(heading, _)| *heading)
        .collect();
    let lost: Vec<_> = (0..old.len())
        .filter(|&at| old[at].is_essential && is_free(&pairs, at))
        .map(|at| old[at])
        .collect();
    let mut objections = Vec::new();
    for heading in &lost {
        let successor = added
            .iter()
            .position(|other| other.sink == heading.sink && kind(other) == kind(heading));
        objections.push((id(heading), difference(heading, successor.map(|at| added.remove(at)))));
    }
    let inserts = |sinks: &[(String, u64)], name: &String| {
        sinks.iter().filter(|(own, _)| own == name).count()
    };
    let has_no_new_insert = |name: &String| inserts(sinks, name) <= inserts(&saved.sinks, name);
    for heading in
        added.into_iter().filter(|heading| heading.sink.as_ref().is_some_and(has_no_new_insert))
    {
        objections.push((
            id(heading),
            format!("{} is new, and has missed the rows so far", heading.description),
        ));
    }
    // Another statement may have come to stand in this one's place, and would be taken for done.
    for sink @ (name, _) in &saved.sinks {
        let (id, rows) = (
            format!("{:08x}", fingerprint(name.as_bytes()) >> 32),
            if name.is_empty() { "its result".to_owned() } else { format!("`{name}`") },
        );
        if inserts(sinks, name) == 0 {
            objections.push((id, format!("it no longer gives rows to {rows}")));
        } else if saved.has_finished && !sinks.contains(sink) {
            objections.push((id, format!("it has finished, with other rows for {rows}; to run it again, remove its directory")));
        }
    }

    let (allowed, objections): (Vec<_>, Vec<_>) =
        objections.into_iter().partition(|(id, _)| recovery.may_drop(id));
    if !objections.is_empty() {
        let (ids, differences): (Vec<_>, Vec<_>) = objections.into_iter().unzip();
        return Err(mismatch(&differences, &ids));
    }
    allowed
        .iter()
        .for_each(|(_, difference)| warn(format_args!("resuming without state: {difference}")));
    Ok(pairs)
}

fn kind(heading: &Heading) -> &str {
    heading.description.split(['(', ' ']).next().unwrap_or_default()
}

fn difference(Heading { description, .. }: &Heading, successor: Option<&Heading>) -> String {
    match successor {
        None => format!("{description} is no longer there"),
        Some(new) if new.description != *description => {
            format!("{description} is now {}", new.description)
        }
        Some(_) => format!(
            "{description} has other types, settings, parameter values or earlier operators now"
        ),
    }
}

pub fn mismatch(differences: &[String], ids: &[String]) -> Error {
    refusal(format!(
        "the job cannot resume from this checkpoint, which is left as it is:\n- {}\n\
         to resume without that state, write `SET '{SETTING}' = '{}'`, or use `Checkpoints::drop_state`",
        differences.join("\n- "),
        ids.join(",")
    ))
}
