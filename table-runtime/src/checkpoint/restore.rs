//! Gives the state in a checkpoint back to a job's parts.

use std::task::{Context, Waker};

use super::manifest::{Contents, Format, Heading, SavedPart};
use super::matching::{self, Objection, id};
use super::pruning::projections;
use super::{JobParts, PartKind, PartState, Recovery, format_1, outputs};
use crate::io::source::Saved;
use crate::state::Resume;
use crate::state::saved::{Chains, Projection, Share, Snapshot};
use crate::{ErrorKind, Result, warn};

impl dyn JobParts + '_ {
    /// Returns whether every part has got its state, as far as the checkpoint's format has such parts.
    pub(super) fn restore(
        &mut self,
        saved: &Contents,
        chains: &Chains,
        recovery: &Recovery,
    ) -> Result<bool> {
        let recovery = &recovery.after_reset(saved.watermark_reset);
        let (outline, mut headings, mut outputs) =
            (self.outline(), self.headings(), self.outputs());
        let job = (outline, self.parameters());
        let never_saved = format_1::describe_as_released(saved, job, &mut headings, &mut outputs);
        let updating: Vec<_> =
            outline.sinks.iter().filter(|sink| sink.2).map(|sink| sink.0).collect();
        let pairs = matching::pair(saved, &headings, (&outputs, &updating), recovery)
            .map_err(|mismatch| outline.explain_mismatch(mismatch, &saved.format))?;
        let has_state = |sink: Option<usize>| {
            let mut own =
                headings.iter().zip(&pairs).map(|((at, _), pair)| (&outline.parts[*at], pair));
            own.any(|(part, pair)| {
                part.sink == sink && part.kind == PartKind::Essential && pair.is_some()
            })
        };
        let has_job_finished = saved.has_finished && !recovery.is_outer_job_running;
        let mut is_whole = true;
        for ((at, heading), pair) in headings.iter().zip(&pairs) {
            let part = &outline.parts[*at];
            if let Some(SavedPart { heading: old, state: bytes, .. }) =
                pair.map(|pair| &saved.parts[pair])
            {
                let own = Saved { bytes, had_ended: false, has_job_finished, recovery, chains };
                self.restore_from(*at, [old, heading], own, &saved.format)?;
                continue;
            }
            if heading.is_essential {
                warn(format_args!(
                    "{} is not in the checkpoint, and starts without state",
                    heading.description
                ));
            }
            is_whole &= never_saved.contains(at);
            let is_old_sink =
                || saved.outputs.sinks.iter().any(|(name, _)| heading.sink.as_ref() == Some(name));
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
        // Each operator asks for its next tick on the first.
        self.now().inspect(|now| now.wake_at(i64::MIN));
        Ok(is_whole)
    }

    fn restore_from(
        &mut self,
        part: usize,
        [old, new]: [&Heading; 2],
        saved: Saved<'_>,
        format: &Format,
    ) -> Result<()> {
        let pruned = projections(old, new).unwrap_or_default();
        match self.restore_part(part, saved, &pruned, format) {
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
                Err(matching::mismatch(&[Objection::new(old.identity[0], difference)]))
            }
        }
    }

    /// Unless it succeeds, the part stays as it was.
    fn restore_part(
        &mut self,
        part: usize,
        saved: Saved<'_>,
        pruned: &[Projection],
        format: &Format,
    ) -> Result<()> {
        let (outline, now) = (self.outline(), self.now().map_or(0, |now| now.millis()));
        let released = outline.migration.part(part).filter(|_| *format != Format::Two);
        match self.part_state(part) {
            Some(PartState::Operator(mut operator)) => {
                let schemas = operator.local.schemas();
                let mut snapshot = match released {
                    Some(released) => format_1::convert_operator(
                        saved.bytes,
                        (released, outline.parts[part].kind),
                        &schemas,
                        now,
                    )?,
                    None => Snapshot::read(saved.bytes, saved.chains)?,
                };
                if !pruned.is_empty() {
                    snapshot.project(&schemas, pruned)?;
                }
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
