//! Which saved state belongs to which part of a job that may have changed.

use super::manifest::{Contents, Heading};
use super::outputs::{self, Outputs};
use super::pruning::projections;
use super::{Recovery, refusal};
use crate::{Error, Result, warn};

pub const SETTING: &str = "execution.state-recovery.drop";

type Kinship = fn(&Heading, &Heading) -> bool;

/// What the user calls a piece of state.
pub fn id(heading: &Heading) -> String {
    short(heading.identity[0])
}

pub fn short(hash: u64) -> String {
    format!("{:08x}", hash >> 32)
}

/// A reason not to resume, which the user can overrule by its id.
pub struct Objection {
    id: String,
    difference: String,
}

impl Objection {
    pub fn new(hash: u64, difference: String) -> Self {
        Self { id: short(hash), difference }
    }
}

/// For each of the job's parts, the saved one whose state it takes. Fails if state would be lost,
/// or if a table would get wrong rows from an operator that has missed the past. `updating` has
/// the tables that get retractions.
pub fn pair(
    saved: &Contents,
    parts: &[(usize, Heading)],
    (outputs, updating): (&Outputs, &[&str]),
    recovery: &Recovery,
) -> Result<Vec<Option<usize>>> {
    let old: Vec<_> = saved.parts.iter().map(|part| &part.heading).collect();
    let new: Vec<_> = parts.iter().map(|(_, heading)| heading).collect();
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
                other.identity[level] == heading.identity[level] && is_akin(other, heading)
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

    // State that lacks a column cannot be read, and is refused below as state that is lost.
    for (heading, pair) in new.iter().zip(&mut pairs) {
        pair.take_if(|&mut at| projections(old[at], heading).is_none());
    }

    let is_added = |&at: &usize| new[at].is_essential && pairs[at].is_none();
    let mut added: Vec<_> = (0..new.len()).filter(is_added).map(|at| new[at]).collect();
    let is_lost = |&at: &usize| old[at].is_essential && is_free(&pairs, at);
    let lost: Vec<_> = (0..old.len()).filter(is_lost).map(|at| old[at]).collect();
    let mut objections = Vec::new();
    for heading in &lost {
        let successor =
            added.iter().position(|other| other.sink == heading.sink && other.tag == heading.tag);
        let difference = difference(heading, successor.map(|at| added.remove(at)));
        objections.push(Objection::new(heading.identity[0], difference));
    }
    let inserts = |sinks: &[(String, u64)], name: &String| {
        sinks.iter().filter(|(own, _)| own == name).count()
    };
    let has_no_new_insert =
        |name: &String| inserts(&outputs.sinks, name) <= inserts(&saved.outputs.sinks, name);
    for heading in
        added.into_iter().filter(|heading| heading.sink.as_ref().is_some_and(has_no_new_insert))
    {
        objections.push(Objection::new(
            heading.identity[0],
            format!("{} is new, and has missed the rows so far", heading.description),
        ));
    }
    // If none of a table's state is left, its rows start anew and nothing is retracted.
    let retracts = |name: &str| {
        let is_own = |part: &Heading| part.is_essential && part.sink.as_deref() == Some(name);
        let has_lost_all = lost.iter().any(|part| is_own(part))
            && new.iter().zip(&pairs).all(|(part, pair)| !is_own(part) || pair.is_none());
        updating.contains(&name) && !has_lost_all
    };
    objections.extend(outputs::objections(saved, outputs, retracts));

    overrule(objections, recovery)?;
    Ok(pairs)
}

/// Fails unless the user has overruled each objection.
pub fn overrule(objections: Vec<Objection>, recovery: &Recovery) -> Result<()> {
    let (allowed, objections): (Vec<_>, Vec<_>) =
        objections.into_iter().partition(|objection| recovery.may_drop(&objection.id));
    if !objections.is_empty() {
        return Err(mismatch(&objections));
    }
    for Objection { difference, .. } in allowed {
        warn(format_args!("resuming without state: {difference}"));
    }
    Ok(())
}

fn difference(old @ Heading { description, .. }: &Heading, successor: Option<&Heading>) -> String {
    match successor {
        None => format!("{description} is no longer there"),
        Some(new) if new.identity[1] == old.identity[1] && projections(old, new).is_none() => {
            format!(
                "{description} must now pass on columns that it has not stored, or has stored with other types"
            )
        }
        Some(new) if new.description != *description => {
            format!("{description} is now {}", new.description)
        }
        Some(_) => format!(
            "{description} has other types, settings, parameter values or earlier operators now"
        ),
    }
}

pub fn mismatch(objections: &[Objection]) -> Error {
    let (ids, differences): (Vec<_>, Vec<_>) =
        objections.iter().map(|own| (own.id.as_str(), own.difference.as_str())).unzip();
    refusal(format!(
        "the job cannot resume from this checkpoint, which is left as it is:\n- {}\n\
         to resume without that state, write `SET '{SETTING}' = '{}'`, or use `Checkpoints::drop_state`",
        differences.join("\n- "),
        ids.join(",")
    )).overrulable()
}
