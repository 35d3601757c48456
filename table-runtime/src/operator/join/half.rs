//! How a join holds the rows of one of its inputs.

use table_core::persist::Persist;
use table_core::{ChangeKind, Ref, Value};

use crate::flow::{Signal, Watermark};
use crate::state::{Expiry, RowMap, operator_state};
use crate::{LossKind, Result, Summary};

/// A number beside each row. It is a type, so that a join which has no use for it pays nothing.
pub trait Tally: Persist + Copy + Send + 'static {
    const IS_KEPT: bool;
    fn new(count: u64) -> Self;
    fn get(self) -> u64;
}

#[derive(Clone, Copy)]
pub struct Counted(u64);

/// It reads as one.
#[derive(Clone, Copy)]
pub struct Uncounted;

impl Tally for Counted {
    const IS_KEPT: bool = true;

    #[inline(always)]
    fn new(count: u64) -> Self {
        Self(count)
    }

    #[inline(always)]
    fn get(self) -> u64 {
        self.0
    }
}

impl Tally for Uncounted {
    const IS_KEPT: bool = false;

    #[inline(always)]
    fn new(_: u64) -> Self {
        Self
    }

    #[inline(always)]
    fn get(self) -> u64 {
        1
    }
}

/// The types that describe one side, written as a tuple.
pub trait Holding: 'static {
    type Row: Value;
    /// If counted, equal rows share an entry, which can be found again. If not, rows are only
    /// listed, and must never be retracted nor expire.
    type Copies: Tally;
    /// Counted if the result depends on whether a row has a match.
    type Matches: Tally;
    type Expiry: Expiry;
}

impl<R: Value, C: Tally, M: Tally, E: Expiry> Holding for (R, C, M, E) {
    type Row = R;
    type Copies = C;
    type Matches = M;
    type Expiry = E;
}

pub(super) type RowRef<'a, H> = Ref<'a, <H as Holding>::Row>;

/// The rows of one side that have one key.
pub(super) type Bucket<H> = RowMap<<H as Holding>::Row, Held<H>>;

pub(super) struct Held<H: Holding> {
    pub copies: H::Copies,
    pub matches: H::Matches,
    stamp: <H::Expiry as Expiry>::Stamp,
}

/// What a retraction has found.
pub(super) struct Retracted {
    pub was_last_copy: bool,
    pub matches: u64,
}

/// All that a join knows of one side, apart from its buckets.
pub(super) struct Half<H: Holding> {
    expiry: H::Expiry,
    pub has_ended: bool,
    expired: u64,
    unmatched_retractions: u64,
}

impl<H: Holding> Half<H> {
    pub fn new(expiry: H::Expiry) -> Self {
        Self { expiry, has_ended: false, expired: 0, unmatched_retractions: 0 }
    }

    /// Rows are held for the other side's changes, and for their own retraction.
    #[inline]
    pub fn is_needed_by(&self, other: &Half<impl Holding>) -> bool {
        H::Copies::IS_KEPT || !other.has_ended
    }

    #[inline]
    pub fn is_live(&self, held: &Held<H>) -> bool {
        !self.expiry.has_expired(held.stamp)
    }

    /// Returns whether no equal row is known.
    #[inline]
    pub fn add(
        &mut self,
        bucket: &mut Bucket<H>,
        row: RowRef<'_, H>,
        matches: u64,
    ) -> Result<bool> {
        let stamp = self.expiry.stamp();
        let held =
            |copies| Held { copies: Tally::new(copies), matches: Tally::new(matches), stamp };
        if !H::Copies::IS_KEPT {
            bucket.push(row, held(1))?;
        } else if let Some(position) = self.find(bucket, row)? {
            let known = bucket.at(position)?;
            *known = held(known.copies.get() + 1);
            return Ok(false);
        } else {
            bucket.insert(row, held(1))?;
        }
        Ok(true)
    }

    /// `None`, and counted, if the row is not there.
    pub fn retract(
        &mut self,
        bucket: &mut Bucket<H>,
        row: RowRef<'_, H>,
    ) -> Result<Option<Retracted>> {
        let Some(position) = self.find(bucket, row)? else {
            self.unmatched_retractions += 1;
            return Ok(None);
        };
        let held = bucket.at(position)?;
        let (copies, matches) = (held.copies.get() - 1, held.matches.get());
        (held.copies, held.stamp) = (Tally::new(copies), self.expiry.stamp());
        if copies == 0 {
            bucket.remove(position)?;
        }
        Ok(Some(Retracted { was_last_copy: copies == 0, matches }))
    }

    #[inline]
    fn find(&mut self, bucket: &mut Bucket<H>, row: RowRef<'_, H>) -> Result<Option<usize>> {
        let Some(position) = bucket.position(row)? else { return Ok(None) };
        if !H::Expiry::IS_LIMITED || self.is_live(bucket.at(position)?) {
            return Ok(Some(position));
        }
        bucket.remove(position)?;
        self.expired += 1;
        Ok(None)
    }

    /// Notes that a match of this row has come or gone, and returns whether it is the only one.
    /// As in Flink, that is a write, which starts the row's time to live anew.
    #[inline]
    pub fn count_match(&self, held: &mut Held<H>, kind: ChangeKind) -> bool {
        if !H::Matches::IS_KEPT {
            return false;
        }
        let before = held.matches.get();
        let after = if kind.is_retraction() { before.saturating_sub(1) } else { before + 1 };
        (held.matches, held.stamp) = (Tally::new(after), self.expiry.stamp());
        (before == 0) != (after == 0)
    }

    /// Returns whether this signal, which comes from this side, ends it.
    #[inline]
    pub fn ends_with(&mut self, signal: Signal) -> bool {
        signal == Signal::Watermark(Watermark::END) && !std::mem::replace(&mut self.has_ended, true)
    }

    /// It must be given every signal.
    #[inline]
    pub fn is_time_to_sweep(&mut self, signal: Signal) -> bool {
        self.expiry.is_time_to_sweep(signal)
    }

    /// Drops the rows that have expired, or that nothing can ask for any more. Returns whether there were any.
    pub fn sweep(&mut self, bucket: &mut Bucket<H>, other: &Half<impl Holding>) -> Result<bool> {
        let before = bucket.len();
        if !self.is_needed_by(other) {
            *bucket = Bucket::default();
        } else if H::Expiry::IS_LIMITED {
            bucket.retain(&mut |held| Ok(self.is_live(held)))?;
            self.expired += (before - bucket.len()) as u64;
        }
        Ok(bucket.len() < before)
    }
}

/// Visits each copy of each row that has no match.
pub(super) fn for_each_unmatched<H: Holding>(
    bucket: &Bucket<H>,
    mut visit: impl FnMut(&H::Row) -> Result<()>,
) -> Result<()> {
    bucket.scan(|(row, held)| {
        let copies = if held.matches.get() == 0 { held.copies.get() } else { 0 };
        (0..copies).try_for_each(|_| visit(row)).map(|()| true)
    })
}

pub(super) fn report(
    left: &Half<impl Holding>,
    right: &Half<impl Holding>,
    place: &str,
    summary: &mut Summary,
) {
    summary.add_loss(LossKind::Expired, place, left.expired + right.expired);
    let strays = left.unmatched_retractions + right.unmatched_retractions;
    summary.add_loss(LossKind::UnmatchedRetraction, place, strays);
}

table_core::persist! {
    [] Counted { 0 }
    [] Uncounted {}
    [H: Holding] Held<H> { copies, matches, stamp }
}

operator_state! {
    [H: Holding] Half<H> { has_ended, expired, unmatched_retractions } but { expiry }
}
