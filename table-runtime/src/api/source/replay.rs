//! What becomes of a stream or an iterator after a restart.
//!
//! Neither can rewind, but many give their rows again, as a `Vec` does. Rows that the job has had are
//! then passed over. Other rows in their place are refused, since the job's state and results rest on
//! the old ones.

use std::task::{Poll, ready};

use table_core::persist::Persist;

use super::digest::Digest;
use crate::Result;
use crate::checkpoint::refusal;
use crate::io::source::describe::{counted, only_split};
use crate::io::source::{Saved, Scan};

const OTHER_ROWS: &str = "it now gives other rows";
const OTHER_COLUMNS: &str =
    "the job now reads other columns of it, and cannot tell whether its rows are the same";
const IS_LIVE: &str = "it is now a live input";

/// Takes items without giving them to the job, for as long as there are any and their digest meets
/// the condition. Returns that digest.
type Pass<'a> = &'a mut dyn FnMut(Condition<'_>) -> Poll<Result<Digest>>;
pub(super) type Condition<'a> = &'a dyn Fn(&Digest) -> bool;

pub(super) struct Replay {
    is_live: bool,
    may_not_end: bool,
    /// The digest before any row.
    pub blank: Digest,
    earlier: Earlier,
}

/// What the checkpoint says of the rows of earlier runs.
#[derive(Clone, Copy)]
enum Earlier {
    /// Nothing that still counts.
    Nothing,
    /// The first items of an iterator have been read, and are to be passed over.
    Begun(Digest),
    /// All have been read. A checkpoint need not have a digest of them.
    Ended { digest: Option<Digest>, has_job_finished: bool },
}

impl Replay {
    pub fn new(scan: &Scan, is_live: bool, (least, most): (usize, Option<usize>)) -> Self {
        let blank = Digest::new(scan, (!is_live && most == Some(least)).then_some(least as u64));
        Self { is_live, may_not_end: is_live && most.is_none(), blank, earlier: Earlier::Nothing }
    }

    /// `read` is the digest of the rows of this run.
    pub fn save(&self, read: Option<Digest>, out: &mut Vec<u8>) {
        self.saved_digest(read).iter().for_each(|digest| digest.store(out));
    }

    /// Describes what `save` writes.
    pub fn describe(&self, read: Option<Digest>) -> Vec<(String, String)> {
        match (self.saved_digest(read), self.earlier) {
            (Some(digest), _) => only_split(counted(digest.items, "row")),
            (None, Earlier::Ended { .. }) => only_split("all rows".to_owned()),
            (None, _) => Vec::new(),
        }
    }

    fn saved_digest(&self, read: Option<Digest>) -> Option<Digest> {
        match self.earlier {
            Earlier::Nothing => read,
            Earlier::Begun(digest) => Some(digest),
            Earlier::Ended { digest, .. } => digest,
        }
    }

    pub fn restore(
        &mut self,
        Saved { mut bytes, had_ended, has_job_finished, .. }: Saved<'_>,
    ) -> Result<()> {
        self.earlier = match (Digest::load(&mut bytes), self.blank.length) {
            (digest, _) if had_ended => Earlier::Ended { digest, has_job_finished },
            (Some(old @ Digest { length: Some(all), items: items @ 1.., .. }), Some(length)) => {
                if length != all {
                    return Err(refusal(format!(
                        "the job has read {items} of its {all} rows, and it now has {length}; without that state, it reads all of those"
                    )));
                } else if old.columns != self.blank.columns {
                    return Err(refusal(OTHER_COLUMNS));
                }
                Earlier::Begun(old)
            }
            _ => Earlier::Nothing,
        };
        Ok(())
    }

    /// Passes over the first rows of an iterator, if the job has read those.
    pub fn pass_rows_read(&mut self, table: &str, pass: Pass<'_>) -> Result<()> {
        let Earlier::Begun(old) = self.earlier else { return Ok(()) };
        if !matches!(pass(&|new| new.items < old.items)?, Poll::Ready(new) if new.has_same_rows(&old))
        {
            return Err(refusal(format!(
                "`{table}` now starts with other rows than the {} that the job has read of it; give it \
                 the same rows in the same order, or remove the checkpoints to start anew",
                old.items
            )));
        }
        self.earlier = Earlier::Nothing;
        Ok(())
    }

    /// An input that had ended may give just its old rows again. It may also give none, if it is a
    /// stream or its job has finished.
    pub fn poll_unread(&mut self, pass: Pass<'_>) -> Poll<Result<Option<String>>> {
        let Earlier::Ended { digest, has_job_finished } = self.earlier else {
            return Poll::Ready(Ok(None));
        };
        let unread = match digest {
            Some(old) => {
                let starts_anew = |new: &Digest| new.first.is_some() && new.first != old.first;
                match pass(&|new| new.items <= old.items && !(self.is_live && starts_anew(new)))? {
                    Poll::Ready(new) if new.has_same_rows(&old) => None,
                    Poll::Ready(Digest { items: 0, .. }) if self.is_live || has_job_finished => {
                        None
                    }
                    Poll::Ready(new) if new.columns != old.columns => Some(OTHER_COLUMNS),
                    Poll::Ready(_) => Some(OTHER_ROWS),
                    Poll::Pending if has_job_finished => Some(IS_LIVE),
                    Poll::Pending => return Poll::Pending,
                }
            }
            // The rows that it has now are those to compare with from here on.
            None if self.blank.length.is_some() => {
                let digest = Some(ready!(pass(&|_| true))?);
                self.earlier = Earlier::Ended { digest, has_job_finished };
                None
            }
            None => (has_job_finished && self.may_not_end).then_some(IS_LIVE),
        };
        Poll::Ready(Ok(unread.map(str::to_owned)))
    }
}
