//! Copies the state of a job's parts, and gives it back to them.

use table_core::persist::{Persist, State};

use super::format::{self, Contents, Heading};
use super::matching::{self, id};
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
            _ => vec![part.label.trim_start_matches("Scan(").trim_end_matches(')')],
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

    fn meaning(&self, part: usize) -> [u64; 2] {
        let part = &self.outline().parts[part];
        part.meaning.map(|hash| {
            part.parameters.iter().map(|&parameter| self.parameters()[parameter]).fold(hash, mix)
        })
    }

    fn sinks(&self) -> Vec<(String, u64)> {
        self.outline()
            .sinks
            .iter()
            .map(|&(table, part)| (table.to_owned(), self.meaning(part)[1]))
            .collect()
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
    fn headings(&mut self) -> Vec<(usize, Heading)> {
        let outline = self.outline();
        let with_state: Vec<_> =
            (0..outline.parts.len()).filter(|&at| self.holder(at).is_some()).collect();
        let heading = |at: usize| {
            let part = &outline.parts[at];
            let heading = Heading {
                meaning: self.meaning(at),
                place: part
                    .sink
                    .map_or(0, |sink| mix(self.meaning(outline.sinks[sink].1)[1], part.branch)),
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
        let parts = self.headings().into_iter().map(|(at, heading)| {
            let mut state = Vec::with_capacity(sizes[at] + sizes[at] / 8);
            self.holder(at).into_iter().for_each(|holder| save_part(holder, &mut state));
            sizes[at] = state.len();
            (heading, state)
        });
        Contents {
            parts: parts.collect(),
            sinks: self.sinks(),
            has_finished: self.have_ended(),
            ..Contents::default()
        }
    }

    /// Returns whether every part has got its state.
    pub(super) fn restore(&mut self, saved: &Contents<&[u8]>, recovery: &Recovery) -> Result<bool> {
        let recovery = &recovery.after_reset(saved.watermark_reset);
        let headings = self.headings();
        let pairs = matching::pair(saved, &headings, &self.sinks(), recovery)?;
        for ((at, heading), pair) in headings.iter().zip(&pairs) {
            if pair.is_some_and(|pair| self.restore_copies(*at, saved.parts[pair].1).is_some()) {
                continue;
            }
            let (Some(holder), Some((old, state))) =
                (self.holder(*at), pair.map(|pair| &saved.parts[pair]))
            else {
                if heading.is_essential {
                    warn(format_args!(
                        "{} is not in the checkpoint, and starts without state",
                        heading.description
                    ));
                }
                continue;
            };
            match restore_part(holder, Saved { bytes: state, format: saved.format, recovery }) {
                Ok(Some(())) => {}
                _ if recovery.may_drop(&id(old)) => {
                    warn(format_args!("the state of {} is dropped", old.description))
                }
                // That of an inner query names its own state.
                Err(error) if error.to_string().contains(matching::SETTING) => return Err(error),
                failure => {
                    let cause =
                        failure.err().map_or(OTHER_WAY.to_owned(), |error| error.to_string());
                    return Err(matching::mismatch(
                        &[format!("{}: {cause}", old.description)],
                        &[id(old)],
                    ));
                }
            }
        }
        recovery.watermark_reset.into_iter().for_each(|millis| self.reset_watermarks(millis));
        self.restart_timers();
        Ok(pairs.iter().all(Option::is_some))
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
            (*has_ended, position.is_some()).store(out);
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
                (Some((had_ended, true)), Some(position)) => {
                    position.restore(Saved { bytes: saved, ..part })?.map(|()| had_ended)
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
