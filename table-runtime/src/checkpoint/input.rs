//! An input as a part of a checkpoint.

use std::task::{Context, Poll, ready};

use table_core::fingerprint;
use table_core::persist::Persist;

use super::matching::{SETTING, short};
use super::refusal;
use crate::io::source::{AnySource, Saved, Tally};
use crate::{Result, Summary, warn};

pub struct InputState<'a> {
    pub table: &'static str,
    pub has_ended: &'a mut bool,
    /// `None` for an input whose rows are pushed by hand, or whose source could not be made.
    pub source: Option<&'a mut dyn AnySource>,
    pub summary: Summary,
    /// How many bytes have been read, and how many there are.
    pub progress: Option<(u64, u64)>,
}

impl InputState<'_> {
    pub(super) fn can_rewind(&mut self) -> bool {
        self.source.as_mut().is_some_and(|source| source.can_rewind())
    }

    pub(super) fn tally(&mut self) -> Option<&mut Option<Box<Tally>>> {
        Some(&mut self.source.as_mut()?.parts().0.tally)
    }

    /// Returns its positions, in words.
    pub(super) fn save(mut self, out: &mut Vec<u8>) -> Result<Vec<(String, String)>> {
        (*self.has_ended, self.can_rewind()).store(out);
        self.source
            .map_or(Ok(Vec::new()), |source| source.save(out).map(|()| source.describe_positions()))
    }

    /// Unless it succeeds, the input stays as it was.
    pub(super) fn restore(mut self, mut saved: Saved<'_>) -> Result<()> {
        let (had_ended, could_rewind): (_, bool) =
            Persist::load(&mut saved.bytes).ok_or_else(Saved::mismatch)?;
        if could_rewind != self.can_rewind() {
            return Err(refusal("only one of the old source and the new can rewind"));
        }
        if let Self { table, source: Some(source), .. } = &mut self {
            let recovery = &saved.recovery.for_input(table);
            source.restore(Saved { had_ended, recovery, ..saved })?;
            if had_ended && saved.recovery.may_drop(&id_of_unread(table)) {
                warn(format_args!("`{table}` has ended in an earlier run, and is not read again"));
            } else if had_ended {
                source.look_for_unread();
            }
        }
        *self.has_ended = had_ended;
        Ok(())
    }
}

/// The id that lets a job pass over the new input of a table that had ended.
fn id_of_unread(table: &str) -> String {
    short(fingerprint(format!("unread {table}").as_bytes()))
}

/// Fails if a source that had ended in an earlier run now has more to give.
pub(crate) fn poll_refuse_unread(
    table: &str,
    source: &mut dyn AnySource,
    cx: &mut Context<'_>,
) -> Poll<Result<()>> {
    let Some(unread) = ready!(source.poll_unread(cx))? else { return Poll::Ready(Ok(())) };
    let cause = format!(
        "`{table}` was read to its end in an earlier run, and {unread}; results that rest on that end \
         cannot be taken back, so remove the checkpoints to start anew. \
         For rows that keep coming, use an input that does not end, such as a watched directory, \
         a `Lookup` or a `durable_channel()`. \
         To go on without reading it, write `SET '{SETTING}' = '{}'`, or use `Checkpoints::drop_state`",
        id_of_unread(table)
    );
    Poll::Ready(Err(refusal(cause).overrulable()))
}
