//! Top-N on a stream: each change to the input changes the result at once.

use std::marker::PhantomData;

use table_core::{ChangeKind, Lend, Ref, Value};

use super::board::{Board, Entry};
use super::changes::{Emit, Style};
use super::{Candidate, Ranked, positions, rank};
use crate::flow::{Operator, Place, Receiver, Signal};
use crate::kernel::order::Order;
use crate::state::{Expiring, Expiry, Fate, LossCount, Packed, operator_state};
use crate::{LossKind, Result};

/// What the input of a [`TopN`] does, and so which rows must be held.
pub trait Feed: Send + 'static {
    const RETRACTS: bool;
    /// Whether a row below the result can enter it without changing.
    const PROMOTES: bool;
}

/// Rows are only added.
pub struct Insertions;

/// No row is deleted, and no update moves one down. Each `-U` is directly followed by its `+U`.
pub struct Improvements;

pub struct AnyChanges;

impl Feed for Insertions {
    const RETRACTS: bool = false;
    const PROMOTES: bool = false;
}

impl Feed for Improvements {
    const RETRACTS: bool = true;
    const PROMOTES: bool = false;
}

impl Feed for AnyChanges {
    const RETRACTS: bool = true;
    const PROMOTES: bool = true;
}

pub struct TopN<K: Value, O: Order, R: Value, F, E: Expiry> {
    boards: Expiring<K, Board<O, R, E::Stamp>, E>,
    style: Style,

    /// For [`Improvements`], the position of the row whose `-U` has just come.
    climber: Option<usize>,
    /// The last row that was pushed out, for its allocation.
    spare: Option<Packed<R>>,
    unmatched_retractions: LossCount,
    expired_rows: u64,
    place: Place,
    feed: PhantomData<F>,
}

impl<K: Value, O: Order, R: Value, F: Feed, E: Expiry> TopN<K, O, R, F, E> {
    /// Without `updates_ranks`, the first rank must be 1, and the ranks in the output mean nothing.
    pub fn new(place: Place, updates_ranks: bool, expiry: E) -> Self {
        Self {
            boards: Expiring::unreported(expiry).counting(Board::len),
            style: if updates_ranks { Style::ByRank } else { Style::ByRow },

            climber: None,
            spare: None,
            unmatched_retractions: LossCount::of_unmatched_retractions(place),
            expired_rows: 0,
            place,
            feed: PhantomData,
        }
    }

    /// Gives each of its current rows again.
    #[cold]
    pub fn restate(&mut self, mut next: impl Receiver<Ranked<K, O::Key, R>>) -> Result<()> {
        self.boards.for_each(|key, board| {
            let mut positions = board.shown.start..board.shown.end.min(board.len());
            if positions.is_empty() {
                return Ok(());
            }
            board.entries.scan(positions.start, |entry| {
                let Some(position) = positions.next() else { return Ok(false) };
                send::<K, O::Key, R, E::Stamp>(ChangeKind::Insert, key, entry, position, &mut next)
                    .map(|()| true)
            })
        })
    }

    #[inline]
    fn add(
        &mut self,
        (key, sort_key, rest, ranks): Ref<'_, Candidate<K, O::Key, R>>,
        emit: &mut impl Emit<O::Key, R, E::Stamp>,
    ) -> Result<()> {
        let stamp = self.boards.expiry().stamp();
        let (board, climber) = match self.boards.get_mut(key)? {
            Some(board) => (board, self.climber.take()),
            None => {
                self.climber = None;
                (self.boards.insert(key, Board::new(positions(ranks)))?, None)
            }
        };
        if let Some(from) = climber.filter(|_| F::RETRACTS && !F::PROMOTES) {
            let stays = board
                .entries
                .get(from)?
                .is_some_and(|held| O::Key::same(held.sort_key.lend(), sort_key));
            let (old, to) = if stays {
                (board.replace(from, rest, stamp)?, from)
            } else {
                (board.remove(from)?, board.insert(sort_key, Packed::new(rest), stamp)?)
            };
            return board.climbed(&old, [from, to], self.style, emit);
        }
        if !F::PROMOTES && !board.admits(sort_key)? {
            return Ok(());
        }
        // A partition with a second row is likely to fill up.
        if !F::PROMOTES && board.entries.len() == 1 {
            board.entries.reserve(board.shown.end.saturating_add(1));
        }
        let position = board.insert(sort_key, Packed::reusing(self.spare.take(), rest), stamp)?;
        board.entered(position, self.style, emit)?;
        if !F::PROMOTES {
            self.spare = board.trim()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn retract(
        &mut self,
        (key, sort_key, rest, _): Ref<'_, Candidate<K, O::Key, R>>,
        emit: &mut impl Emit<O::Key, R, E::Stamp>,
    ) -> Result<()> {
        let found = match self.boards.get_mut(key)? {
            Some(board) => board.find(sort_key, rest)?.map(|position| (position, board)),
            None => None,
        };
        if !F::PROMOTES {
            self.climber = found.map(|(position, _)| position);
            return Ok(());
        }
        let Some((position, board)) = found else {
            self.unmatched_retractions.rows += 1;
            return Ok(());
        };
        let gone = board.remove(position)?;
        board.left(&gone, position, self.style, emit)?;
        if board.entries.len() == 0 {
            self.boards.remove(key)?;
        }
        Ok(())
    }
}

impl<K: Value, O: Order, R: Value, F: Feed, E: Expiry> Operator for TopN<K, O, R, F, E> {
    type In = Candidate<K, O::Key, R>;
    type Out = Ranked<K, O::Key, R>;

    #[inline]
    fn on_row(
        &mut self,
        kind: ChangeKind,
        row: Ref<'_, Self::In>,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let mut emit = |kind, entry: &Entry<O::Key, R, E::Stamp>, position| {
            send::<K, O::Key, R, E::Stamp>(kind, row.0, entry, position, next)
        };
        if F::RETRACTS && kind.is_retraction() {
            self.retract(row, &mut emit)
        } else {
            self.add(row, &mut emit)
        }
    }

    /// A partition expires as a whole. In one that lives on, so do the rows below the result.
    #[inline]
    fn on_signal(&mut self, signal: Signal, next: &mut impl Receiver<Self::Out>) -> Result<()> {
        self.boards.on_signal_with(signal, |board, expiry| {
            let (before, mut position) = (board.len(), board.shown.end);
            // A scan keeps no pages in memory, so it finds each next row that has expired.
            while position < board.len() {
                board.entries.scan(position, |row| {
                    let lives = !expiry.has_expired(row.stamp);
                    position += usize::from(lives);
                    Ok(lives)
                })?;
                if position < board.len() {
                    board.remove(position)?;
                }
            }
            self.expired_rows += (before - board.len()) as u64;
            Ok(if board.len() < before { Fate::Changed } else { Fate::Same })
        })?;
        next.signal(signal)
    }
}

#[inline]
fn send<K: Value, S: Value, R: Value, T>(
    kind: ChangeKind,
    key: K::Ref<'_>,
    Entry { sort_key, rest, .. }: &Entry<S, R, T>,
    position: usize,
    next: &mut impl Receiver<Ranked<K, S, R>>,
) -> Result<()> {
    next.row(kind, (K::reborrow(key), sort_key.lend(), rest.lend(), rank(position)))
}

operator_state! {
    [K: Value, O: Order, R: Value, F: Feed, E: Expiry] TopN<K, O, R, F, E>
        { boards, climber, unmatched_retractions, expired_rows }
        but { style, spare, place, feed }
    on_report |own, summary| summary.add_loss(LossKind::Expired, own.place, own.boards.expired() + own.expired_rows);
}
