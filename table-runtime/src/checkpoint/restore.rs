//! Gives the state in a checkpoint back to a job's parts.

use table_core::persist::State;

use super::manifest::{Contents, Format, Heading, Manifest, Stored};
use super::matching::{self, Objection, id};
use super::{Holder, InputState, PartKind, Parts, Recovery, format_1};
use crate::io::source::Saved;
use crate::{Result, warn};

const OTHER_WAY: &str = if cfg!(feature = "parallel") {
    "it is stored in another way"
} else {
    "it is stored in another way, perhaps by several workers, which needs the `parallel` feature"
};

impl dyn Parts + '_ {
    /// Returns whether every part has got its state, as far as the checkpoint's format has such parts.
    pub(super) fn restore(&mut self, saved: &Contents<&[u8]>, recovery: &Recovery) -> Result<bool> {
        let recovery = &recovery.after_reset(saved.watermark_reset);
        let (outline, mut headings, mut outputs) =
            (self.outline(), self.headings(), self.outputs());
        let job = (outline, self.parameters());
        let never_saved = format_1::describe_as_released(saved, job, &mut headings, &mut outputs);
        let updating: Vec<_> =
            outline.sinks.iter().filter(|sink| sink.2).map(|sink| sink.0).collect();
        let pairs = matching::pair(saved, &headings, (&outputs, &updating), recovery)
            .map_err(|mismatch| outline.explain_mismatch(mismatch, saved.format))?;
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
            if let Some((old, bytes)) = pair.map(|pair| &saved.parts[pair]) {
                let own = Saved { bytes, had_ended: false, has_job_finished, recovery };
                self.restore_from(*at, old, own, saved.format)?;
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
                && let Some(Holder::Operator(operator)) = self.holder(*at)
            {
                operator.resume_empty();
            }
        }
        self.refuse_unread(recovery)?;
        recovery.watermark_reset.into_iter().for_each(|millis| self.reset_watermarks(millis));
        self.restart_timers();
        Ok(is_whole)
    }

    fn restore_from(
        &mut self,
        part: usize,
        old: &Heading,
        saved: Saved<'_>,
        format: Format,
    ) -> Result<()> {
        let restored = self.outline().rescaled(part, format, || {
            let upgraded = match self.holder(part) {
                Some(Holder::Input(input)) if format == Format::One => {
                    Some(format_1::upgrade_input(input, saved.bytes)?)
                }
                _ => None,
            };
            let saved = Saved { bytes: upgraded.as_deref().unwrap_or(saved.bytes), ..saved };
            if self.restore_copies(part, saved.bytes).is_some() {
                return Ok(Some(()));
            }
            self.holder(part).map_or(Ok(Some(())), |holder| restore_part(holder, saved))
        });
        match restored {
            Ok(Some(())) => Ok(()),
            _ if saved.recovery.may_drop(&id(old)) => {
                warn(format_args!("the state of {} is dropped", old.description));
                Ok(())
            }
            // The refusal of a query that this job reads already names the state to drop.
            Err(error) if error.is_overrulable() => Err(error),
            failure => {
                let cause = failure.err().map_or(OTHER_WAY.to_owned(), |error| error.to_string());
                let difference = format!("{}: {cause}", old.description);
                Err(matching::mismatch(&[Objection::new(old.identity[0], difference)]))
            }
        }
    }

    /// Fails if a source that had ended now has more to give.
    fn refuse_unread(&mut self, recovery: &Recovery) -> Result<()> {
        let outline = self.outline();
        for (at, part) in outline.parts.iter().enumerate().skip(outline.first_input) {
            let Some(Holder::Input(InputState { has_ended: true, source: Some(source), .. })) =
                self.holder(at)
            else {
                continue;
            };
            let PartKind::Source(table) = part.kind else { continue };
            if recovery.may_drop(&matching::id_of_unread(table)) {
                warn(format_args!("`{table}` has ended in an earlier run, and is not read again"));
            } else if let Some(unread) = source.find_unread()? {
                return Err(matching::unread_input(table, &unread));
            }
        }
        Ok(())
    }

    /// Those of a source's splits are lowered when it is restored.
    fn reset_watermarks(&mut self, millis: i64) {
        for at in 0..self.outline().first_input {
            if let Some(Holder::Operator(operator)) = self.holder(at) {
                operator.reset_watermark(millis);
            }
        }
        warn(format_args!(
            "the saved watermarks go back to {}, and windows that end after it can fire again",
            crate::flow::time::shown(millis)
        ));
    }
}

/// Unless it succeeds, the part stays as it was.
fn restore_part(holder: Holder<'_>, part: Saved<'_>) -> Result<Option<()>> {
    let mut saved = part.bytes;
    let state: &mut dyn State = match holder {
        Holder::Operator(operator) => operator,
        Holder::Output(output) => output,
        Holder::Input(input) => return input.restore(part).map(Some),
    };
    let mut blank = Vec::new();
    state.save(&mut blank);
    let restored = state.restore(&mut saved).filter(|()| saved.is_empty());
    if restored.is_none() {
        let _ = state.restore(&mut &blank[..]);
    }
    Ok(restored)
}

/// Returns the schedule, if the job has all its state again.
pub(crate) fn restore_bytes(
    parts: &mut dyn Parts,
    bytes: &[u8],
    recovery: &Recovery,
) -> Result<Option<Vec<u8>>> {
    let stored = Stored { manifest: Manifest::verify(bytes.to_vec())?, blobs: Vec::new() };
    let saved = stored.contents()?;
    Ok(parts.restore(&saved, recovery)?.then_some(saved.schedule))
}
