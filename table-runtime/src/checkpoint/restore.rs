//! Gives the state in a checkpoint back to a job's parts.

use std::task::{Context, Waker};

use super::fit::Fit;
use super::manifest::{Contents, Format, Heading, SavedPart};
use super::matching::{self, Objection, id};
use super::outputs::{self, describe_sink};
use super::snapshot::RECORD;
use super::{JobParts, PartKind, PartState, Recovery, format_1};
use crate::io::source::Saved;
use crate::state::Resume;
use crate::state::saved::{Chains, Share};
use crate::{ErrorKind, Result, warn};

impl dyn JobParts + '_ {
    /// For a job that no other reads. Returns what [`restore`](Self::restore) does.
    pub(super) fn restore_or_replay(
        &mut self,
        saved: &Contents,
        recovery: &Recovery,
    ) -> Result<bool> {
        if recovery.replays && self.needs_replay(saved, &saved.chains, recovery)? {
            return self.begin_replay(saved, (&saved.chains, recovery), false).map(|()| false);
        }
        self.restore(saved, &saved.chains, recovery)
    }

    /// Returns whether every part has got its state, as far as the checkpoint's format has such parts.
    fn restore(&mut self, saved: &Contents, chains: &Chains, recovery: &Recovery) -> Result<bool> {
        let (outline, recovery) = (self.outline(), &recovery.after_reset(saved.watermark_reset));
        let Fit { parts, never_saved, outputs, rebuilt, refiltered, warnings } =
            self.fit(saved, chains, recovery)?;
        warnings.iter().for_each(warn);
        for sink in refiltered {
            warn(format_args!(
                "{} has other filters now, which apply to the rows from this checkpoint on",
                describe_sink(recovery.name_of(&outputs.sinks[sink].0))
            ));
        }
        for &sink in &rebuilt {
            let name = describe_sink(recovery.name_of(&outputs.sinks[sink].0));
            warn(format_args!("{name} has other rows now, and gets the difference"));
        }
        if let Some(job) = self.rebuilder().filter(|_| !rebuilt.is_empty()) {
            job.dismiss_workers()?;
        }
        let has_state = |sink: Option<usize>| {
            let mut own = parts.iter().map(|(at, _, pair)| (&outline.parts[*at], pair));
            own.any(|(part, pair)| {
                part.sink == sink && part.kind == PartKind::Essential && pair.is_some()
            })
        };
        let has_job_finished = saved.has_finished && !recovery.is_outer_job_running;
        let mut is_whole = true;
        for (at, heading, pair) in &parts {
            let (part, sink) = (&outline.parts[*at], outline.sink_at(*at));
            let is_old_sink =
                || saved.outputs.sinks.iter().any(|(name, _)| heading.sink.as_ref() == Some(name));
            if sink.is_some_and(|sink| rebuilt.contains(&sink)) {
                continue;
            }
            // If the user has let an output change without its difference, what it has is no longer known.
            let is_known = |sink: usize| {
                heading.tag != RECORD || saved.outputs.sinks.contains(&outputs.sinks[sink])
            };
            if let Some(old) =
                pair.filter(|_| sink.is_none_or(is_known)).map(|pair| &saved.parts[pair])
            {
                let own = Saved {
                    bytes: &old.state,
                    had_ended: false,
                    has_job_finished,
                    recovery,
                    chains,
                };
                self.restore_from(*at, (old, heading), own, &saved.format)?;
                continue;
            } else if let Some(sink) = sink.filter(|_| heading.tag == RECORD) {
                let job = self.rebuilder().filter(|_| is_old_sink());
                job.into_iter().for_each(|job| job.gate(sink).give_up_record());
                continue;
            }
            if heading.is_essential {
                warn(format_args!(
                    "{} is not in the checkpoint, and starts without state",
                    heading.description
                ));
            }
            is_whole &= never_saved.contains(at);
            if (has_state(part.sink) || (never_saved.contains(at) && is_old_sink()))
                && let Some(PartState::Operator(mut operator)) = self.part_state(*at)
            {
                operator.resume(Resume::Empty)?;
            }
        }
        self.check_restored()?;
        // A source that cannot tell at once is asked again when its turn comes.
        let _ = self.poll_refuse_unread(&mut Context::from_waker(Waker::noop()))?;
        if let Some(millis) = recovery.watermark_reset {
            self.reset_watermarks(millis)?;
        }
        if !rebuilt.is_empty() {
            self.rebuild_from_state((&rebuilt, &outputs), saved, chains)?;
        }
        // Each operator asks for its next tick on the first.
        self.now().inspect(|now| now.wake_at(i64::MIN));
        Ok(is_whole)
    }

    fn restore_from(
        &mut self,
        part: usize,
        (saved_part, new): (&SavedPart, &Heading),
        saved: Saved<'_>,
        format: &Format,
    ) -> Result<()> {
        let (old, names) = (&saved_part.heading, self.outline().column_names(part));
        let restored = self.restore_part(part, (saved_part, new), saved, format);
        if let Some(PartState::Input(mut input)) = self.part_state(part)
            && let Some(tally) = input.tally()
        {
            match (&saved_part.tally, tally.as_mut(), &restored) {
                (Some(saved), Some(own), Ok(())) => own.restore(saved, &names),
                _ => *tally = None,
            }
        }
        match restored {
            Ok(()) => Ok(()),
            // These say nothing against the state, and dropping it is no cure.
            Err(error)
                if error.kind() == ErrorKind::MemoryLimit
                    || old.sink.is_some() && error.file().is_some() =>
            {
                Err(error)
            }
            _ if saved.recovery.may_drop(&id(old)) => {
                warn(format_args!("the state of {} is dropped", old.description));
                Ok(())
            }
            // The refusal of a query that this job reads already names the state to drop.
            Err(error) if error.is_overrulable() => Err(error),
            Err(cause) => {
                let difference = format!("{}: {cause}", old.description);
                Err(matching::mismatch(&[Objection::of(old, difference)]))
            }
        }
    }

    /// Unless it succeeds, the part stays as it was.
    fn restore_part(
        &mut self,
        part: usize,
        (old, new): (&SavedPart, &Heading),
        saved: Saved<'_>,
        format: &Format,
    ) -> Result<()> {
        let (outline, now) = (self.outline(), self.now().map_or(0, |now| now.millis()));
        let released = outline.migration.part(part).filter(|_| *format != Format::Two);
        let is_converted = released.is_none() && old.positions.is_none();
        let differences = self.differences(part, &old.heading, new);
        let converted = is_converted.then(|| self.converted(part, old, saved.chains, &differences));
        match self.part_state(part) {
            Some(PartState::Operator(mut operator)) => {
                let snapshot = match released {
                    Some(released) => format_1::convert_operator(
                        saved.bytes,
                        (released, outline.parts[part].kind),
                        &operator.local.schemas(),
                        now,
                    )?,
                    None => converted.unwrap_or_else(|| Err(Saved::mismatch()))?,
                };
                let share = Share {
                    key_mask: outline.parts[part].key_mask,
                    has_chains: released.is_none(),
                    ..Share::WHOLE
                };
                operator.restore(&snapshot, share, !outline.unsaved.is_empty())
            }
            Some(PartState::Input(mut input)) => {
                let converted = released
                    .map(|_| format_1::convert_input(&mut input, saved.bytes))
                    .transpose()?;
                input.restore(Saved { bytes: converted.as_deref().unwrap_or(saved.bytes), ..saved })
            }
            None => Ok(()),
        }
    }

    /// Lowers the operators' watermarks. A source lowers those of its splits when it is restored.
    fn reset_watermarks(&mut self, millis: i64) -> Result<()> {
        for at in 0..self.outline().first_input {
            if let Some(PartState::Operator(mut operator)) = self.part_state(at) {
                operator.resume(Resume::WatermarkReset(millis))?;
            }
        }
        warn(format_args!(
            "the saved watermarks go back to {}, and windows that end after it can fire again",
            crate::flow::time::shown(millis)
        ));
        Ok(())
    }
}

/// For a query that another reads. Returns the schedule, if the query has all its state again.
pub(crate) fn restore_inner(parts: &mut dyn JobParts, outer: Saved<'_>) -> Result<Option<Vec<u8>>> {
    let (saved, recovery) =
        (Contents::read_snapshot(outer.bytes)?, outer.recovery.within(outer.has_job_finished));
    if parts.outline().gives_unheld_windows {
        matching::overrule(outputs::other_windows(&saved, &parts.outputs()), &recovery)?;
    }
    Ok(parts.restore(&saved, outer.chains, &recovery)?.then_some(saved.schedule))
}

/// For a query that is driven by hand.
pub(crate) fn restore_bytes(parts: &mut dyn JobParts, bytes: &[u8]) -> Result<()> {
    let (saved, recovery) =
        (Contents::read_snapshot(bytes)?, Recovery::default().with_settings(parts.outline()));
    if !saved.blobs().is_empty() {
        return Err(super::refusal(
            "this is the manifest of a job's checkpoint, and has only a part of its state",
        ));
    }
    parts.restore(&saved, &saved.chains, &recovery).map(drop)
}
