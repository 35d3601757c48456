//! Which saved state belongs to which part of a job that may have changed.

use super::conversion::are_same;
use super::manifest::Heading;
use super::outline::mix;
use super::{Recovery, refusal};
use crate::{Error, Result, warn};

pub const SETTING: &str = "execution.state-recovery.drop";

type Kinship = fn(&Heading, &Heading) -> bool;

/// What the user calls a piece of state.
pub fn id(heading: &Heading) -> String {
    short(heading.aggregates.iter().map(|own| own.identity).fold(heading.identity[0], mix))
}

pub fn short(hash: u64) -> String {
    format!("{:08x}", hash >> 32)
}

/// A reason not to resume, which the user can overrule by its id.
pub struct Objection {
    id: String,
    difference: String,
    /// Whether nothing is known to differ in the operator itself.
    may_follow_from_another: bool,
}

impl Objection {
    pub fn new(hash: u64, difference: String) -> Self {
        Self { id: short(hash), difference, may_follow_from_another: false }
    }

    pub fn of(part: &Heading, difference: String) -> Self {
        Self { id: id(part), difference, may_follow_from_another: false }
    }
}

/// For each of the job's parts, the saved one that is the same operator.
pub fn pair(old: &[&Heading], new: &[&Heading]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    let is_free = |pairs: &[Option<usize>], at: usize| !pairs.contains(&Some(at));
    // A part that still has its use comes first. In each place, an exact match is better than one with other filters.
    let in_place: Kinship =
        |first, second| first.place == second.place && first.sink == second.sink;
    let (of_table, anywhere): (Kinship, Kinship) =
        (|first, second| first.sink == second.sink, |_, _| true);
    // Branches that differ only in the values of their filters' parameters have the same identity.
    let (as_filtered_in_place, as_filtered): (Kinship, Kinship) = (
        |first, second| {
            first.filters == second.filters
                && first.place == second.place
                && first.sink == second.sink
        },
        |first, second| first.filters == second.filters && first.sink == second.sink,
    );
    let steps = [
        (0, as_filtered_in_place),
        (0, in_place),
        (1, in_place),
        (0, as_filtered),
        (0, of_table),
        (1, of_table),
        (0, anywhere),
    ];
    // An operator that has other aggregates takes state only from its own table, and only if no other wants that.
    let steps = steps
        .map(|step| (step, false))
        .into_iter()
        .chain(steps[..6].iter().map(|step| (*step, true)));
    for ((level, is_akin), allows_other_aggregates) in steps {
        for (at, heading) in new.iter().enumerate() {
            let fits = |other: &Heading| {
                other.identity[level] == heading.identity[level]
                    && is_akin(other, heading)
                    && (allows_other_aggregates
                        || are_same(
                            &Vec::from_iter(&other.aggregates),
                            &Vec::from_iter(&heading.aggregates),
                        ))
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

    pairs
}

/// Those for parts that now have the filters which another branch had, while another has theirs. The branches may have
/// changed places, and would then get each other's state.
pub fn swaps(old: &[&Heading], new: &[&Heading], pairs: &[Option<usize>]) -> Vec<Objection> {
    let has_twin = |own: &Heading, others: &[&Heading]| {
        others.iter().any(|other| {
            other.identity[1] == own.identity[1]
                && other.sink == own.sink
                && other.filters == own.filters
        })
    };
    let has_swapped = |own: &Heading, saved: &Heading| {
        let has_swapped_sides = match (&saved.filters[..], &own.filters[..]) {
            ([left, right], [new_left, new_right]) => {
                left != new_left && right != new_right && (left == new_right || right == new_left)
            }
            _ => false,
        };
        own.is_essential
            && saved.filters != own.filters
            && (has_swapped_sides || has_twin(own, old) && has_twin(saved, new))
    };
    let swapped = new
        .iter()
        .zip(pairs)
        .filter(|(own, pair)| pair.is_some_and(|at| has_swapped(own, old[at])));
    let objection = |(new, _): (&&Heading, _)| {
        let difference = format!(
            "{} has the filters that another branch had, and keeps the state of its place; if the branches have \
             changed places, put them back",
            new.description
        );
        Objection::new(new.filters.iter().copied().fold(new.place, mix), difference)
    };
    swapped.map(objection).collect()
}

/// Those for state that would be lost, and for operators that would give wrong rows since they have missed the past.
/// `misfits` says why some saved parts, by their ids, do not fit the operators that they are of.
pub fn objections(
    lost: &[&Heading],
    mut added: Vec<&Heading>,
    misfits: &[(String, String)],
    is_of_old_insert: impl Fn(&Heading) -> bool,
) -> Vec<Objection> {
    let mut objections = Vec::new();
    for old @ Heading { description, .. } in lost {
        let successor =
            added.iter().position(|other| other.sink == old.sink && other.tag == old.tag);
        let successor = successor.map(|at| added.remove(at));
        let misfit = misfits.iter().find(|(own, _)| *own == id(old));
        objections.push(match (misfit, successor) {
            (Some((_, why)), _) => Objection::of(old, format!("{description}{why}")),
            (_, None) => Objection::of(old, format!("{description} is no longer there")),
            (_, Some(new)) if new.description != *description => {
                Objection::of(old, format!("{description} is now {}", new.description))
            }
            (_, Some(_)) => {
                let difference = format!(
                    "{description} has other types, settings, parameter values or earlier operators now"
                );
                Objection { may_follow_from_another: true, ..Objection::of(old, difference) }
            }
        });
    }
    objections.extend(added.into_iter().filter(|own| is_of_old_insert(own)).map(|new| {
        Objection::of(new, format!("{} is new, and has missed the rows so far", new.description))
    }));
    objections
}

/// Fails unless the user has overruled each objection. Returns the warnings for them.
pub fn overruled(objections: Vec<Objection>, recovery: &Recovery) -> Result<Vec<String>> {
    let (allowed, objections): (Vec<_>, Vec<_>) =
        objections.into_iter().partition(|objection| recovery.may_drop(&objection.id));
    if !objections.is_empty() {
        return Err(mismatch(&objections));
    }
    Ok(allowed.iter().map(|own| format!("resuming without state: {}", own.difference)).collect())
}

/// The same, and it gives the warnings.
pub fn overrule(objections: Vec<Objection>, recovery: &Recovery) -> Result<()> {
    overruled(objections, recovery).map(|warnings| warnings.iter().for_each(warn))
}

pub fn mismatch(objections: &[Objection]) -> Error {
    let ids: Vec<_> = objections.iter().map(|own| own.id.as_str()).collect();
    let has_cause = objections.iter().any(|own| !own.may_follow_from_another);
    let (consequences, causes): (Vec<_>, Vec<_>) =
        objections.iter().partition(|own| has_cause && own.may_follow_from_another);
    let mut differences: Vec<_> = causes.iter().map(|own| own.difference.clone()).collect();
    differences.extend(match consequences.len() {
        0 => None,
        1 => Some("the state of one more operator no longer fits either".to_owned()),
        count => Some(format!("the state of {count} more operators no longer fits either")),
    });
    refusal(format!(
        "the job cannot resume from this checkpoint, which is left as it is:\n- {}\n\
         to resume without that state, write `SET '{SETTING}' = '{}'`, or use `Checkpoints::drop_state`",
        differences.join("\n- "),
        ids.join(",")
    )).overrulable()
}
