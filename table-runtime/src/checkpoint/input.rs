//! An input as a part of a checkpoint.

use std::task::{Context, Poll, ready};

use table_core::persist::Persist;

use super::matching::unread_input;
use super::refusal;
use crate::io::source::{AnySource, Saved};
use crate::{Result, Summary};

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

    pub(super) fn save(mut self, out: &mut Vec<u8>) -> Result<()> {
        (*self.has_ended, self.can_rewind()).store(out);
        self.source.map_or(Ok(()), |source| source.save(out))
    }

    /// Unless it succeeds, the input stays as it was.
    pub(super) fn restore(mut self, mut saved: Saved<'_>) -> Result<()> {
        let (had_ended, could_rewind): (_, bool) =
            Persist::load(&mut saved.bytes).ok_or_else(Saved::mismatch)?;
        if could_rewind != self.can_rewind() {
            return Err(refusal("only one of the old source and the new can rewind"));
        }
        self.source.map_or(Ok(()), |source| source.restore(Saved { had_ended, ..saved }))?;
        *self.has_ended = had_ended;
        Ok(())
    }
}

/// Fails if a source that had ended, and could not tell at once, turns out to have unread input.
pub(crate) fn poll_refuse_unread(
    table: &str,
    source: &mut dyn AnySource,
    cx: &mut Context<'_>,
) -> Poll<Result<()>> {
    let unread = ready!(source.poll_unread(cx))?;
    Poll::Ready(unread.map_or(Ok(()), |unread| Err(unread_input(table, &unread))))
}
