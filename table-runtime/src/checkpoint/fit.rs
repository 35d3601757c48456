//! Decides what a job that may have changed can keep of a checkpoint. It changes nothing.

use super::conversion::{Differences, differences};
use super::manifest::{Contents, Format, Heading, Named, SavedPart};
use super::matching::{self, Objection, id};
use super::outputs::{self, Outputs};
use super::{Consumer, JobParts, LateStart, Outline, PartKind, PartState, Recovery, format_1};
use crate::Result;
use crate::state::saved::{Chains, Snapshot};

const GROUP_AGGREGATE: &str = "group-aggregate";

pub(super) struct Fit {
    /// The job's parts that have state, each with its number and the saved part whose state it takes.
    pub parts: Vec<(usize, Heading, Option<usize>)>,
    /// The parts for which the checkpoint's format has no state.
    pub never_saved: Vec<usize>,
    pub outputs: Outputs,
    /// The outputs that get the difference between their old tables and their new ones.
    pub rebuilt: Vec<usize>,
    /// The outputs whose rows so far have passed other filters.
    pub refiltered: Vec<usize>,
    pub warnings: Vec<String>,
}

impl Fit {
    /// Whether all state that leads to this part is kept.
    fn keeps_all_before(&self, outline: &Outline, part: usize) -> bool {
        let before = outline.upstream(part);
        let is_missing = |(at, heading, pair): &(usize, Heading, Option<usize>)| {
            *at != part && before.contains(at) && heading.is_essential && pair.is_none()
        };
        !self.parts.iter().any(is_missing)
    }

    /// An aggregate that starts anew gives its groups anew, and later state would have them twice.
    fn unpair(&mut self, outline: &Outline, part: usize, tag: &str) {
        for (at, heading, pair) in &mut self.parts {
            let follows = || heading.is_essential && outline.upstream(*at).contains(&part);
            pair.take_if(|_| *at == part || tag == GROUP_AGGREGATE && follows());
        }
    }
}

/// Says how an aggregate of `new` differs from all those of `old`.
fn novelty(Named { name, .. }: &Named, old: &Heading, new: &Heading) -> String {
    let is_gone = |own: &&Named| new.aggregates.iter().all(|other| other.identity != own.identity);
    let gone: Vec<_> = old.aggregates.iter().filter(is_gone).map(|own| &own.name).collect();
    match gone[..] {
        _ if gone.contains(&name) => format!("`{name}` has other types or parameter values now"),
        [only] => format!("`{only}` is now `{name}`"),
        _ => format!("`{name}` is new"),
    }
}

impl dyn JobParts + '_ {
    /// Fails if state would be lost, or if a table would get wrong rows.
    pub(super) fn fit(
        &mut self,
        saved: &Contents,
        chains: &Chains,
        recovery: &Recovery,
    ) -> Result<Fit> {
        let (outline, mut headings, mut outputs) =
            (self.outline(), self.headings(), self.outputs());
        let job = (outline, self.parameters());
        let never_saved = format_1::describe_as_released(saved, job, &mut headings, &mut outputs);
        let old: Vec<_> = saved.parts.iter().map(|part| &part.heading).collect();
        let new: Vec<_> = headings.iter().map(|(_, own)| own).collect();
        let pairs = matching::pair(&old, &new);
        let swaps = matching::swaps(&old, &new, &pairs);
        let parts =
            headings.into_iter().zip(pairs).map(|((at, own), pair)| (at, own, pair)).collect();
        let (rebuilt, refiltered, warnings) = Default::default();
        let mut fit = Fit { parts, never_saved, outputs, rebuilt, refiltered, warnings };

        let (misfits, mut objections) = self.check_pairs(&mut fit, saved, chains, recovery);
        objections.extend(swaps);
        fit.rebuilt = (0..outline.sinks.len())
            .filter(|&sink| self.is_rebuilt(sink, &fit, saved, chains))
            .collect();
        let is_put_right =
            |table: &str| fit.rebuilt.iter().any(|&sink| outline.sinks[sink].0 == table);
        // A view that is rebuilt starts empty.
        let is_needed =
            |part: &Heading| part.is_essential && !(part.tag == "result" && is_put_right(""));
        let is_lost =
            |&at: &usize| is_needed(old[at]) && fit.parts.iter().all(|own| own.2 != Some(at));
        let lost: Vec<_> = (0..old.len()).filter(is_lost).map(|at| old[at]).collect();
        let added = fit.parts.iter().filter(|(_, own, pair)| is_needed(own) && pair.is_none());
        let inserts = |outputs: &Outputs, table| {
            outputs.sinks.iter().filter(|(own, _)| *own == table).count()
        };
        // With one more `INSERT` into a table, a new operator is surely of that one only if the others are unchanged.
        let is_of_old_insert = |part: &Heading| {
            (part.sink.clone()).is_some_and(|table| {
                let has_changed =
                    |own: &(String, u64)| own.0 == table && !fit.outputs.sinks.contains(own);
                saved.outputs.sinks.iter().any(has_changed)
                    || inserts(&fit.outputs, table.clone()) <= inserts(&saved.outputs, table)
            })
        };
        let added = added.map(|(_, own, _)| own).collect();
        objections.extend(matching::objections(&lost, added, &misfits, is_of_old_insert));

        // If none of a table's state is left, its rows start anew and nothing is retracted.
        let retracts = |table: &str| {
            let is_own = |part: &Heading| part.is_essential && part.sink.as_deref() == Some(table);
            let has_lost_all = lost.iter().any(|part| is_own(part))
                && fit.parts.iter().all(|(_, part, pair)| !is_own(part) || pair.is_none());
            outline.sinks.iter().any(|&(own, _, updates)| own == table && updates) && !has_lost_all
        };
        let before = (&saved.outputs, saved.has_finished);
        objections.extend(outputs::objections(before, &fit.outputs, is_put_right, retracts));

        let is_read = self
            .rebuilder()
            .is_some_and(|own| matches!(own.consumer(), (Consumer::Query, _) | (_, true)));
        for (sink, new) in fit.outputs.details.iter().enumerate() {
            let Some(old) = fit.outputs.former(sink, &saved.outputs) else { continue };
            if is_read && !new.updates && lost.is_empty() {
                objections.extend(outputs::redefinitions(old, new));
            }
            let before = outline.upstream(outline.sinks[sink].1);
            let has_state = before.iter().any(|&at| outline.parts[at].kind == PartKind::Essential);
            if old.filters != new.filters && (has_state || is_read || new.updates) {
                fit.refiltered.push(sink);
            }
        }
        fit.warnings = matching::overruled(objections, recovery)
            .map_err(|mismatch| outline.explain_mismatch(mismatch, &saved.format))?;
        Ok(fit)
    }

    /// Unpairs the parts whose records cannot be converted, and says why. The objections are for new aggregates.
    fn check_pairs(
        &mut self,
        fit: &mut Fit,
        saved: &Contents,
        chains: &Chains,
        recovery: &Recovery,
    ) -> (Vec<(String, String)>, Vec<Objection>) {
        let (outline, mut misfits, mut objections) = (self.outline(), Vec::new(), Vec::new());
        for number in 0..fit.parts.len() {
            let (at, new, Some(pair)) = &fit.parts[number] else { continue };
            let (at, old) = (*at, &saved.parts[*pair]);
            if saved.format != Format::Two || old.positions.is_some() {
                continue;
            }
            let own = self.differences(at, &old.heading, new);
            let names = |all: &mut dyn Iterator<Item = &String>| {
                all.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ")
            };
            let news = |aggregate| novelty(aggregate, &old.heading, new);
            let aggregates: Vec<_> = own.new_aggregates.iter().map(|(own, _)| news(own)).collect();
            let can_start =
                own.new_aggregates.iter().all(|(_, start)| *start != LateStart::Impossible);
            let is_dropped = !aggregates.is_empty() && recovery.may_drop(&id(&old.heading));
            let why = match self.converted(at, old, chains, &own) {
                _ if !can_start || is_dropped => {
                    format!(": {}, and cannot start without the rows so far", aggregates.join(", "))
                }
                // Its restore reports what is wrong with its files.
                Err(error) if error.file().is_some() => continue,
                Err(_) if own.conversion.lacks_column => match &own.new_columns[..] {
                    [] => " holds rows whose columns now have another order".to_owned(),
                    columns => format!(
                        " holds rows without {}, which it must now pass on",
                        names(&mut columns.iter().map(|own| &own.name))
                    ),
                },
                Err(error) => format!(": {}", error.reason()),
                Ok(_) => {
                    objections.extend(own.new_aggregates.iter().map(|(own, _)| {
                        let difference = format!(
                            "{}: {}, and would have only the rows from here on; the rest is kept",
                            outline.parts[at].label,
                            news(own)
                        );
                        Objection::new(own.identity, difference)
                    }));
                    continue;
                }
            };
            misfits.push((id(&old.heading), why));
            fit.unpair(outline, at, &old.heading.tag);
        }
        (misfits, objections)
    }

    pub(super) fn differences<'a>(
        &self,
        part: usize,
        old: &Heading,
        new: &'a Heading,
    ) -> Differences<'a> {
        let aggregates = self.outline().parts[part].state.iter().flat_map(|state| state.aggregates);
        differences(old, new, aggregates.map(|(start, _)| *start))
    }

    /// The snapshot of an operator in format 2, from which it gets today's records.
    pub(super) fn converted(
        &mut self,
        part: usize,
        saved: &SavedPart,
        chains: &Chains,
        differences: &Differences<'_>,
    ) -> Result<Snapshot> {
        let has_one_input = self.outline().parts[part].inputs.len() == 1;
        let mut snapshot = Snapshot::read(&saved.state, chains)?;
        // With two inputs, there is no telling which state has the rows of which.
        if differences.conversion.lacks_column && !has_one_input {
            return Err(crate::state::unreadable());
        } else if let Some(PartState::Operator(operator)) = self.part_state(part) {
            snapshot.convert(&operator.local.schemas(), &differences.conversion)?;
        }
        Ok(snapshot)
    }

    /// Whether an output has other rows now, and can be put right from the state before it.
    fn is_rebuilt(&mut self, sink: usize, fit: &Fit, saved: &Contents, chains: &Chains) -> bool {
        let (outline, own @ (table, _)) = (self.outline(), &fit.outputs.sinks[sink]);
        let part = outline.sinks[sink].1;
        let lacks_view = |(at, own, pair): &(usize, Heading, Option<usize>)| {
            *at == part && own.is_essential && pair.is_none()
        };
        let has_changed = !saved.outputs.sinks.contains(own) || fit.parts.iter().any(lacks_view);
        has_changed
            && saved.format == Format::Two
            && !saved.has_finished
            && saved.outputs.only_insert(table).is_some()
            && outline.outputs[sink].is_restatable
            && fit.keeps_all_before(outline, part)
            && self.old_table(sink, &fit.outputs, saved, chains).is_some()
    }
}
