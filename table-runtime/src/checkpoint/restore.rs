//! Gives the state in a checkpoint back to a job's parts.

use std::task::{Context, Waker};

use table_core::persist::State;

use super::manifest::{Contents, Format, Heading, SavedPart, malformed};
use super::matching::{self, Objection, id};
use super::pruning::projections;
use super::{JobParts, PartKind, PartState, Recovery, format_1};
use crate::io::source::Saved;
use crate::state::{Projection, Resume, Snapshot, unreadable};
use crate::{Result, warn};

impl dyn JobParts + '_ {
    /// Returns whether every part has got its state, as far as the checkpoint's format has such parts.
    pub(super) fn restore(&mut self, saved: &Contents, recovery: &Recovery) -> Result<bool> {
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
                let own = Saved { bytes, had_ended: false, has_job_finished, recovery };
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
        let restored = format_1::convert(self, part, format, saved.bytes)
            .and_then(|bytes| self.restore_part(part, Saved { bytes: &bytes, ..saved }, &pruned));
        match restored {
            Ok(()) => Ok(()),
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
    fn restore_part(&mut self, part: usize, saved: Saved<'_>, pruned: &[Projection]) -> Result<()> {
        let outline = self.outline();
        match self.part_state(part) {
            Some(PartState::Operator(mut operator)) => {
                let (key_mask, has_user_aggregates) =
                    (outline.parts[part].key_mask, !outline.unsaved.is_empty());
                let mut snapshot = Snapshot::read(saved.bytes)?;
                if !pruned.is_empty() {
                    snapshot.project(&operator.schemas(), pruned)?;
                }
                operator.restore(&snapshot, key_mask, has_user_aggregates)
            }
            Some(PartState::Output(output)) => restore_output(output, saved.bytes),
            Some(PartState::Input(input)) => input.restore(saved),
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

fn restore_output(output: &mut dyn State, mut saved: &[u8]) -> Result<()> {
    let mut blank = Vec::new();
    output.save(&mut blank);
    if output.restore(&mut saved).is_some() && saved.is_empty() {
        return Ok(());
    }
    let _ = output.restore(&mut &blank[..]);
    Err(unreadable())
}

/// Returns the schedule, if the job has all its state again.
pub(crate) fn restore_bytes(
    parts: &mut dyn JobParts,
    bytes: &[u8],
    recovery: &Recovery,
) -> Result<Option<Vec<u8>>> {
    let saved = Contents::read(bytes, |_| Err(malformed()))?;
    Ok(parts.restore(&saved, recovery)?.then_some(saved.schedule))
}
