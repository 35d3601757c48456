//! Copies the state of a job's parts, and gives it back to them.

use std::task::{Context, Poll, ready};

use table_core::persist::{Persist, State};

use super::format::{self, Contents, Format, Heading};
use super::matching::{self, Objection, id};
use super::outputs::Outputs;
use super::{Outline, Recovery, Role, Saved, Stateful, refusal};
use crate::monitor::Gauge;
use crate::source::JobStart;
use crate::{Result, Summary, warn};

const OTHER_WAY: &str = if cfg!(feature = "parallel") {
    "it is stored in another way"
} else {
    "it is stored in another way, perhaps by several workers, which needs the `parallel` feature"
};

/// A source that can go back to where it was.
pub trait Rewind {
    /// It is called first, and can refuse the job before anything is written.
    fn prepare(&mut self, _start: &JobStart) -> Result<()> {
        Ok(())
    }

    /// Whether it saves a position, and not only what tells its rows from others.
    fn is_position(&self) -> bool {
        true
    }

    /// Its position, which is right after the last row that it has given.
    fn save(&mut self, out: &mut Vec<u8>);

    /// It is called before any row is asked for. `Ok(None)` says that the bytes are not this
    /// source's. Unless it succeeds, it changes nothing.
    fn restore(&mut self, saved: Saved<'_>) -> Result<Option<()>>;

    /// Describes input that it has not read, such as a new file. It is asked after `restore`, if it
    /// had ended: a job cannot go on from its end, and must not pass over that input in silence.
    fn news(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    /// For a source that could not tell at once whether it has news. It fails if it has.
    fn poll_no_news(&mut self, _cx: &mut Context<'_>) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// The checkpoint with the last saved position is complete.
    fn commit(&mut self) {}

    /// Whether what it gives depends on when it starts, so that a checkpoint must fix that at once.
    fn depends_on_start(&mut self) -> bool {
        false
    }

    /// The tables behind it that cannot rewind.
    fn unrewindable(&mut self) -> Vec<&'static str> {
        Vec::new()
    }

    /// A table, this or one behind it, that is of no use without checkpoints.
    fn needing_checkpoints(&mut self) -> Option<&'static str> {
        None
    }

    /// The job has ended, and no more checkpoints will be complete.
    fn abandon(&mut self) {}
}

pub struct InputState<'a> {
    pub has_ended: &'a mut bool,
    pub position: Option<&'a mut dyn Rewind>,
    pub summary: Summary,
    /// How many bytes have been read, and how many there are.
    pub progress: Option<(u64, u64)>,
}

pub(crate) enum Holder<'a> {
    Operator(&'a mut dyn Stateful),
    Input(InputState<'a>),
    Output(&'a mut dyn State),
}

/// A job, whichever driver has it.
pub(crate) trait Parts {
    fn outline(&self) -> &'static Outline;
    fn parameters(&self) -> &[u64];
    fn gauges(&self) -> &[Gauge];
    fn holder(&mut self, part: usize) -> Option<Holder<'_>>;
    /// Has a tick sent soon, on which each operator asks for its next.
    fn restart_timers(&mut self);

    /// Each table that is a directory or a topic, with that.
    fn destinations(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Asks the workers for their figures, if there are any.
    fn refresh(&mut self) {}

    /// Restores an operator from what one or more workers have saved. If that fails, it stays as it was.
    fn restore_copies(&mut self, _part: usize, _saved: &[u8]) -> Option<()> {
        None
    }
}

impl dyn Parts + '_ {
    /// Fails if the state of a user's aggregate cannot be saved.
    pub fn check(&self) -> Result<()> {
        match self.outline().unsaved.iter().find_map(|unsaved| unsaved()) {
            Some((name, location)) => Err(refusal(format!(
                "`{name}` at {location} cannot be part of a checkpoint; add `fn save` and `fn restore` to its `impl Aggregate`"
            ))),
            None => Ok(()),
        }
    }

    pub fn unrewindable(&mut self) -> Vec<&'static str> {
        let parts =
            self.outline().parts.iter().enumerate().filter(|(_, part)| part.role == Role::Source);
        let labels = parts.flat_map(|(at, part)| match self.holder(at) {
            Some(Holder::Input(InputState { position: Some(position), .. })) => {
                position.unrewindable()
            }
            _ => vec![part.table()],
        });
        labels.collect()
    }

    pub fn have_ended(&mut self) -> bool {
        let mut inputs = self.outline().first_input..self.outline().parts.len();
        inputs.all(|at| {
            !matches!(self.holder(at), Some(Holder::Input(InputState { has_ended: false, .. })))
        })
    }

    fn for_each_position(&mut self, mut visit: impl FnMut(&mut dyn Rewind)) {
        for at in self.outline().first_input..self.outline().parts.len() {
            if let Some(Holder::Input(InputState { position: Some(position), .. })) =
                self.holder(at)
            {
                visit(position);
            }
        }
    }

    /// See [`Rewind::poll_no_news`].
    pub fn poll_no_news(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        for at in self.outline().first_input..self.outline().parts.len() {
            if let Some(Holder::Input(InputState { position: Some(position), .. })) =
                self.holder(at)
            {
                ready!(position.poll_no_news(cx))?;
            }
        }
        Poll::Ready(Ok(()))
    }

    /// Tells the sources that the last snapshot is safe.
    pub fn commit(&mut self) {
        self.for_each_position(|position| position.commit());
    }

    /// Tells the sources that no other snapshot will be.
    pub fn abandon(&mut self) {
        self.for_each_position(|position| position.abandon());
    }

    pub fn needing_checkpoints(&mut self) -> Option<&'static str> {
        let mut table = None;
        self.for_each_position(|position| table = table.or(position.needing_checkpoints()));
        table
    }

    fn meaning(&self, part: usize, format: Format) -> [u64; 2] {
        let parameters = self.outline().parts[part].parameters;
        self.outline().meaning_in(part, format).map(|hash| {
            parameters.iter().map(|&parameter| self.parameters()[parameter]).fold(hash, mix)
        })
    }

    fn outputs(&self, format: Format) -> Outputs {
        let Outline { sinks, parameters, .. } = self.outline();
        let exact = sinks
            .iter()
            .map(|&(_, part, _)| self.meaning(part, format)[0])
            .fold(0, u64::wrapping_add);
        Outputs {
            sinks: sinks
                .iter()
                .map(|&(table, part, _)| (table.to_owned(), self.meaning(part, format)[1]))
                .collect(),
            destinations: self.destinations(),
            job: parameters.iter().map(|&parameter| self.parameters()[parameter]).fold(exact, mix),
        }
    }

    /// Whether a source has chosen a start that it could not choose again.
    pub fn want_early_checkpoint(&mut self) -> bool {
        let mut inputs = self.outline().first_input..self.outline().parts.len();
        inputs.any(|at| match self.holder(at) {
            Some(Holder::Input(InputState { position: Some(position), .. })) => {
                position.depends_on_start()
            }
            _ => false,
        })
    }

    /// Those of the parts that hold anything, each after its number.
    fn headings(&mut self, format: Format) -> Vec<(usize, Heading)> {
        let outline = self.outline();
        let with_state: Vec<_> =
            (0..outline.parts.len()).filter(|&at| self.holder(at).is_some()).collect();
        let heading = |at: usize| {
            let part = &outline.parts[at];
            let heading = Heading {
                meaning: self.meaning(at, format),
                place: part.sink.map_or(0, |sink| {
                    mix(self.meaning(outline.sinks[sink].1, format)[1], part.branch)
                }),
                description: outline.describe(at),
                is_essential: part.role != Role::Minor,
                sink: part.sink.map(|sink| outline.sinks[sink].0.to_owned()),
            };
            (at, heading)
        };
        with_state.into_iter().map(heading).collect()
    }

    /// `sizes` has those of the parts in the last snapshot, and gets their new ones.
    pub(super) fn snapshot(&mut self, sizes: &mut Vec<usize>) -> Contents<Vec<u8>> {
        sizes.resize(self.outline().parts.len(), 0);
        let parts = self.headings(Format::default()).into_iter().map(|(at, heading)| {
            let mut state = Vec::with_capacity(sizes[at] + sizes[at] / 8);
            self.holder(at).into_iter().for_each(|holder| save_part(holder, &mut state));
            sizes[at] = state.len();
            (heading, state)
        });
        Contents {
            parts: parts.collect(),
            outputs: self.outputs(Format::default()),
            has_finished: self.have_ended(),
            ..Contents::default()
        }
    }

    /// Returns whether every part has got its state, as far as the checkpoint's format has such parts.
    pub(super) fn restore(&mut self, saved: &Contents<&[u8]>, recovery: &Recovery) -> Result<bool> {
        let recovery = &recovery.after_reset(saved.watermark_reset);
        let (outline, mut headings) = (self.outline(), self.headings(saved.format));
        let is_format_1 = saved.format == Format::One;
        for (at, heading) in &mut headings {
            heading.is_essential &= !(is_format_1 && outline.parts[*at].role == Role::Memory);
        }
        let updating: Vec<_> =
            outline.sinks.iter().filter(|sink| sink.2).map(|sink| sink.0).collect();
        let outputs = self.outputs(saved.format);
        let pairs = matching::pair(saved, &headings, (&outputs, &updating), recovery)
            .map_err(|mismatch| outline.explain_mismatch(mismatch, saved.format))?;
        let has_state = |sink: Option<usize>| {
            let mut own =
                headings.iter().zip(&pairs).map(|((at, _), pair)| (&outline.parts[*at], pair));
            own.any(|(part, pair)| {
                part.sink == sink && part.role == Role::Stateful && pair.is_some()
            })
        };
        let has_job_finished = saved.has_finished && !recovery.is_outer_job_running;
        let mut is_whole = true;
        for ((at, heading), pair) in headings.iter().zip(&pairs) {
            let part = &outline.parts[*at];
            if let Some((old, bytes)) = pair.map(|pair| &saved.parts[pair]) {
                let format = saved.format;
                self.restore_from(
                    *at,
                    old,
                    Saved { bytes, format, had_ended: false, has_job_finished, recovery },
                )?;
                continue;
            }
            if heading.is_essential {
                warn(format_args!(
                    "{} is not in the checkpoint, and starts without state",
                    heading.description
                ));
            }
            is_whole &= is_format_1 && !heading.is_essential;
            let is_old_sink =
                || saved.outputs.sinks.iter().any(|(name, _)| heading.sink.as_ref() == Some(name));
            if (has_state(part.sink) || (is_format_1 && is_old_sink()))
                && let Some(Holder::Operator(operator)) = self.holder(*at)
            {
                operator.resume_empty();
            }
        }
        self.refuse_news(recovery)?;
        recovery.watermark_reset.into_iter().for_each(|millis| self.reset_watermarks(millis));
        self.restart_timers();
        Ok(is_whole)
    }

    fn restore_from(&mut self, part: usize, old: &Heading, saved: Saved<'_>) -> Result<()> {
        let restored = self.outline().rescaled(part, saved.format, || {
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
            Err(error) if error.to_string().contains(matching::SETTING) => Err(error),
            failure => {
                let cause = failure.err().map_or(OTHER_WAY.to_owned(), |error| error.to_string());
                let difference = format!("{}: {cause}", old.description);
                Err(matching::mismatch(&[Objection::new(old.meaning[0], difference)]))
            }
        }
    }

    /// Fails if a source that had ended now has more to give.
    fn refuse_news(&mut self, recovery: &Recovery) -> Result<()> {
        let outline = self.outline();
        for (at, part) in outline.parts.iter().enumerate().skip(outline.first_input) {
            let Some(Holder::Input(InputState {
                has_ended: true, position: Some(position), ..
            })) = self.holder(at)
            else {
                continue;
            };
            let table = part.table();
            if recovery.may_drop(&matching::id_of_unread(table)) {
                warn(format_args!("`{table}` has ended in an earlier run, and is not read again"));
            } else if let Some(news) = position.news()? {
                return Err(matching::unread_input(table, &news));
            }
        }
        Ok(())
    }

    /// A source that keeps watermarks lowers them itself, when it is restored.
    fn reset_watermarks(&mut self, millis: i64) {
        for at in 0..self.outline().first_input {
            if let Some(Holder::Operator(operator)) = self.holder(at) {
                operator.reset_watermark(millis);
            }
        }
        warn(format_args!(
            "the saved watermarks go back to {}, and windows that end after it can fire again",
            crate::time::shown(millis)
        ));
    }
}

fn mix(hash: u64, other: u64) -> u64 {
    (hash ^ other).wrapping_mul(0x100_0000_01b3)
}

pub(crate) fn save_part(holder: Holder<'_>, out: &mut Vec<u8>) {
    match holder {
        Holder::Operator(operator) => operator.save(out),
        Holder::Output(output) => output.save(out),
        Holder::Input(InputState { has_ended, position, .. }) => {
            (*has_ended, position.as_ref().is_some_and(|own| own.is_position())).store(out);
            position.into_iter().for_each(|position| position.save(out));
        }
    }
}

/// Unless it succeeds, the part stays as it was.
fn restore_part(holder: Holder<'_>, part: Saved<'_>) -> Result<Option<()>> {
    let mut saved = part.bytes;
    let state: &mut dyn State = match holder {
        Holder::Operator(operator) => operator,
        Holder::Output(output) => output,
        Holder::Input(InputState { has_ended, position, .. }) => {
            let restored = match (<(bool, bool)>::load(&mut saved), position) {
                (Some((had_ended, is_position)), Some(position))
                    if is_position == position.is_position() =>
                {
                    position.restore(Saved { bytes: saved, had_ended, ..part })?.map(|()| had_ended)
                }
                (Some((had_ended, false)), None) => Some(had_ended),
                _ => return Err(refusal("only one of the old source and the new can rewind")),
            };
            return Ok(restored.map(|had_ended| *has_ended = had_ended));
        }
    };
    let mut blank = Vec::new();
    state.save(&mut blank);
    let restored = state.restore(&mut saved).filter(|()| saved.is_empty());
    if restored.is_none() {
        let _ = state.restore(&mut &blank[..]);
    }
    Ok(restored)
}

/// A whole checkpoint, for a query that has no directory of its own.
pub(crate) fn take_bytes(
    parts: &mut dyn Parts,
    schedule: Vec<u8>,
    watermark_reset: Option<i64>,
) -> Vec<u8> {
    Contents { schedule, watermark_reset, ..parts.snapshot(&mut Vec::new()) }.into_pieces().concat()
}

/// Returns the schedule, if the job has all its state again.
pub(crate) fn restore_bytes(
    parts: &mut dyn Parts,
    bytes: &[u8],
    recovery: &Recovery,
) -> Result<Option<Vec<u8>>> {
    format::verify(bytes)?;
    let saved = format::read(bytes)?;
    Ok(parts.restore(&saved, recovery)?.then_some(saved.schedule))
}
