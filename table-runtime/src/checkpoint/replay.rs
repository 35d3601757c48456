//! Rebuilds the state of a job that has changed, by reading its inputs again as far as its checkpoint.
//!
//! The job starts without state. Its outputs get nothing and it takes no checkpoint until each input has given
//! what it had given, so a refusal or a kill meanwhile leaves everything as it was.

use table_core::persist::Persist;

use super::manifest::{Contents, Format, SavedPart, is_manifest};
use super::outputs::{self, describe_sink};
use super::{Consumer, InputState, JobParts, PartState, Recovery, Stage, matching, refusal};
use crate::io::source::format_1::Snapshot;
use crate::io::source::{AnySource, InnerQuery, Replay, Saved, cannot_replay};
use crate::state::saved::Chains;
use crate::{Error, Result, warn};

fn obstacle(why: impl std::fmt::Display) -> Error {
    refusal(format!(
        "the job has changed, and cannot rebuild its state from its inputs, since {why}; its checkpoint is left as it is"
    ))
}

fn query_of(source: &mut dyn AnySource) -> Option<&mut dyn InnerQuery> {
    let [_, reader] = source.parts().1;
    reader.as_query()
}

/// What the reader of an input has saved, if that is a query.
fn manifest_in(part: &SavedPart) -> Option<Vec<u8>> {
    let (_, source) = <((bool, bool), Snapshot)>::load(&mut &part.state[..])?;
    Some(source.reader).filter(|bytes| is_manifest(bytes))
}

fn saved_as<'a>(bytes: &'a [u8], (chains, recovery): (&'a Chains, &'a Recovery)) -> Saved<'a> {
    Saved { bytes, had_ended: false, has_job_finished: false, recovery, chains }
}

impl<T: JobParts> InnerQuery for T {
    fn wants_replay(&mut self, saved: Saved<'_>) -> Result<bool> {
        let contents = Contents::read_snapshot(saved.bytes)?;
        (self as &mut dyn JobParts).needs_replay(
            &contents,
            saved.chains,
            &saved.recovery.within(false),
        )
    }

    fn start_replay(&mut self, saved: Saved<'_>, feeds_log: bool) -> Result<()> {
        let contents = Contents::read_snapshot(saved.bytes)?;
        (self as &mut dyn JobParts).begin_replay(
            &contents,
            (saved.chains, saved.recovery),
            feeds_log,
        )
    }

    fn is_replayed(&mut self) -> Result<bool> {
        (self as &mut dyn JobParts).has_replayed()
    }

    fn finish_replay(&mut self) -> Result<()> {
        (self as &mut dyn JobParts).end_replay()
    }
}

type InputVisitor<'a> = dyn FnMut(usize, InputState<'_>) -> Result<()> + 'a;

impl dyn JobParts + '_ {
    fn try_each_input(&mut self, visit: &mut InputVisitor<'_>) -> Result<()> {
        (self.outline().first_input..self.outline().parts.len()).try_for_each(|at| {
            if let Some(PartState::Input(input)) = self.part_state(at) {
                visit(at, input)
            } else {
                Ok(())
            }
        })
    }

    /// The saved state of each input that has any, by the input's part.
    fn saved_inputs<'a>(&mut self, saved: &'a Contents) -> Vec<(usize, &'a SavedPart)> {
        let inputs = self.headings().into_iter().filter(|(_, heading)| heading.sink.is_none());
        let of_input = |identity| saved.parts.iter().find(|part| part.heading.identity == identity);
        inputs.filter_map(|(at, heading)| Some((at, of_input(heading.identity)?))).collect()
    }

    /// Whether it, or a query that it reads, has state that does not fit or that has seen other filters.
    pub(super) fn needs_replay(
        &mut self,
        saved: &Contents,
        chains: &Chains,
        recovery: &Recovery,
    ) -> Result<bool> {
        let mut is_needed = match self.fit(saved, chains, recovery) {
            Ok(fit) => !fit.refiltered.is_empty(),
            Err(mismatch) if mismatch.is_overrulable() => return Ok(true),
            Err(error) => return Err(error),
        };
        let inputs = self.saved_inputs(saved);
        self.try_each_input(&mut |at, input| {
            let saved =
                inputs.iter().find(|(own, _)| *own == at).and_then(|(_, part)| manifest_in(part));
            if let Some((query, saved)) = input.source.and_then(query_of).zip(saved) {
                is_needed |= query.wants_replay(saved_as(&saved, (chains, recovery)))?;
            }
            Ok(())
        })?;
        Ok(is_needed)
    }

    /// `feeds_log` says that its rows lead to an output that only inserts, and that has had rows.
    pub(super) fn begin_replay(
        &mut self,
        saved: &Contents,
        (chains, recovery): (&Chains, &Recovery),
        feeds_log: bool,
    ) -> Result<()> {
        if saved.format != Format::Two {
            return Err(obstacle("release 0.1 has not noted what they have given"));
        } else if let Some(why) = self.outline().replay_obstacle {
            return Err(obstacle(why));
        }
        if let Some(job) = self.rebuilder() {
            job.dismiss_workers()?;
            *job.stage_mut() = Stage::Replaying;
        }
        let feeds_log = self.close_gates(saved, (chains, recovery), feeds_log)?;
        let inputs = self.saved_inputs(saved);
        self.try_each_input(&mut |at, InputState { table, source, .. }| {
            let Some(source) = source else { return Ok(()) };
            let refuse = |why: &str| cannot_replay(table, why);
            let Some((_, part)) = inputs.iter().find(|(own, _)| *own == at) else {
                // A new input waits until the replay is over.
                source.parts().0.replay = Some(Replay::Until { tally: Box::default(), had_ended: false });
                return Ok(());
            };
            if let Some(query) = query_of(source) {
                let saved = manifest_in(part).ok_or_else(|| refuse("it was no query before"))?;
                query.start_replay(saved_as(&saved, (chains, recovery)), feeds_log)?;
                source.parts().0.replay = Some(Replay::OfQuery);
                return Ok(());
            } else if source.parts().0.tally.is_none() {
                return Err(refuse("that kind of input cannot be read again in the same order"));
            }
            let tally = part.tally.clone().ok_or_else(|| {
                refuse("its rows were not counted: workers have read it, or it was another kind of input")
            })?;
            let mut bytes = &part.state[..];
            let (had_ended, _can_rewind) = <(bool, bool)>::load(&mut bytes).ok_or_else(Saved::mismatch)?;
            source
                .begin_replay(Saved { had_ended, ..saved_as(bytes, (chains, recovery)) })
                .map_err(|cause| refuse(cause.reason()))?;
            warn(format_args!(
                "the job has changed, and reads the first {} rows of `{table}` again to rebuild its state",
                tally.events
            ));
            source.parts().0.replay = Some(Replay::Until { tally: tally.into(), had_ended });
            Ok(())
        })
    }

    /// Returns whether rows lead to an output that only inserts, and that has had rows.
    fn close_gates(
        &mut self,
        saved: &Contents,
        (chains, recovery): (&Chains, &Recovery),
        mut feeds_log: bool,
    ) -> Result<bool> {
        let (outline, outputs, is_inner_to_log) = (self.outline(), self.outputs(), feeds_log);
        let updates = |table: &str| outline.sinks.iter().any(|own| own.0 == table && own.2);
        let objections = outputs::objections((&saved.outputs, false), &outputs, |_| true, updates);
        matching::overrule(objections, recovery)?;
        for (sink, new) in outputs.details.iter().enumerate() {
            let Some(old) = outputs.former(sink, &saved.outputs) else { continue };
            let name = describe_sink(&outputs.sinks[sink].0);
            // Any other consumer starts empty with the job.
            let has_old_rows = self.consumer_of(sink).0 == Consumer::User;
            let is_log = has_old_rows && !new.updates;
            if (is_log || is_inner_to_log) && old.timing != new.timing {
                return Err(obstacle(format_args!(
                    "{name} now has other tables, watermarks or windows, so there is no telling which rows it has had"
                )));
            } else if is_log && !old.updates {
                self.rebuilder().into_iter().for_each(|job| job.gate(sink).mute());
                feeds_log = true;
            } else if has_old_rows {
                let table = self.old_table(sink, &outputs, saved, chains).ok_or_else(|| {
                    obstacle(format_args!(
                        "the checkpoint does not have the rows of {name} with today's key and types"
                    ))
                })?;
                self.begin_rebuild(sink, &table)?;
            }
        }
        Ok(feeds_log)
    }

    fn has_replayed(&mut self) -> Result<bool> {
        let mut has_all = true;
        self.try_each_input(&mut |_, InputState { source, has_ended, .. }| {
            let Some(source) = source else { return Ok(()) };
            let state = source.parts().0;
            has_all &= match state.replay {
                Some(Replay::Until { had_ended: true, .. }) => *has_ended,
                Some(Replay::Until { .. }) => state.left_to_replay() == 0,
                Some(Replay::OfQuery) => {
                    source.is_settled()
                        && query_of(source).map_or(Ok(true), |query| query.is_replayed())?
                }
                None => true,
            };
            Ok(())
        })?;
        Ok(has_all)
    }

    /// Fails if an input has given other rows than before.
    fn end_replay(&mut self) -> Result<()> {
        let outline = self.outline();
        self.try_each_input(&mut |at, InputState { table, source, .. }| {
            let Some(source) = source else { return Ok(()) };
            let state = source.parts().0;
            match (state.replay.take(), &state.tally) {
                (Some(Replay::Until { tally, .. }), Some(own)) => {
                    let difference = tally.difference(&own.save(&outline.column_names(at)));
                    difference.map_or(Ok(()), |why| Err(cannot_replay(table, &why)))?;
                    source.end_replay().map_err(|cause| cannot_replay(table, cause.reason()))
                }
                (Some(Replay::OfQuery), _) => {
                    query_of(source).map_or(Ok(()), |query| query.finish_replay())
                }
                _ => Ok(()),
            }
        })?;
        self.rebuilder().into_iter().for_each(|job| *job.stage_mut() = Stage::Current);
        Ok(())
    }

    /// For when no input has a row to give. Returns whether the outputs are now to get their differences.
    pub fn end_replay_if_over(&mut self) -> Result<bool> {
        if !self.has_replayed()? {
            return Ok(false);
        }
        self.end_replay()?;
        self.end_rebuild().map(|()| true)
    }
}
