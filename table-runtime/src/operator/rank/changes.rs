//! The changes that Flink emits when a row enters, leaves or climbs a [`Board`]. Each function is
//! given the board as it is afterwards.

use table_core::ChangeKind::{self, Delete, Insert, UpdateAfter, UpdateBefore};

use table_core::Value;

use super::board::{Board, Entry};
use crate::Result;
use crate::kernel::order::Order;
use table_core::persist::Persist;

/// How a result tells of a row that moves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// Each rank whose row is another now is updated.
    ByRank,
    /// Only the rows that enter or leave the result are inserted or deleted.
    ByRow,
}

/// Emits a change to the row that has, or had, this position.
pub(super) trait Emit<S, R: Value, T>:
    FnMut(ChangeKind, &Entry<S, R, T>, usize) -> Result<()>
{
}

impl<S, R: Value, T, F: FnMut(ChangeKind, &Entry<S, R, T>, usize) -> Result<()>> Emit<S, R, T>
    for F
{
}

impl<O: Order, R: Value, T: Persist> Board<O, R, T> {
    /// The row at `position` is new, and the one that it has pushed out is still held.
    #[inline(always)]
    pub(super) fn entered(
        &self,
        position: usize,
        style: Style,
        emit: &mut impl Emit<O::Key, R, T>,
    ) -> Result<()> {
        if position >= self.shown.end {
            return Ok(());
        }
        if style == Style::ByRow {
            self.emit_at(Delete, self.shown.end, emit)?;
            return self.emit_at(Insert, position, emit);
        }
        let start = position.max(self.shown.start);
        let mut rows = self.entries.range(start..self.entries.len());
        let mut following = rows.take()?;
        for position in start..self.shown.end {
            let Some(now) = following else { break };
            following = rows.take()?;
            match following {
                Some(before) => {
                    emit(UpdateBefore, before, position)?;
                    emit(UpdateAfter, now, position)?;
                }
                None => emit(Insert, now, position)?,
            }
        }
        Ok(())
    }

    /// `gone` was at `position`.
    #[inline(always)]
    pub(super) fn left(
        &self,
        gone: &Entry<O::Key, R, T>,
        position: usize,
        style: Style,
        emit: &mut impl Emit<O::Key, R, T>,
    ) -> Result<()> {
        if position >= self.shown.end {
            return Ok(());
        }
        if style == Style::ByRow {
            emit(Delete, gone, position)?;
            return self.emit_at(Insert, self.shown.end - 1, emit);
        }
        let start = position.max(self.shown.start);
        let first = if start == position { Some(gone) } else { self.entries.get(start - 1)? };
        let Some(mut before) = first else { return Ok(()) };
        let mut rows = self.entries.range(start..self.shown.end);
        for position in start..self.shown.end {
            let Some(now) = rows.take()? else { return emit(Delete, before, position) };
            emit(UpdateBefore, before, position)?;
            emit(UpdateAfter, now, position)?;
            before = now;
        }
        Ok(())
    }

    /// The row that was `old`, at `from`, is now at `to`, which is no later.
    #[inline(always)]
    pub(super) fn climbed(
        &self,
        old: &Entry<O::Key, R, T>,
        [from, to]: [usize; 2],
        style: Style,
        emit: &mut impl Emit<O::Key, R, T>,
    ) -> Result<()> {
        if style == Style::ByRow {
            emit(UpdateBefore, old, from)?;
            return self.emit_at(UpdateAfter, to, emit);
        }
        let start = to.max(self.shown.start);
        let mut rows = self.entries.range(start..from + 1);
        let mut following = rows.take()?;
        for position in start..=from {
            let Some(now) = following else { break };
            following = rows.take()?;
            if let Some(before) = following {
                emit(UpdateBefore, before, position)?;
            }
            if position == start {
                emit(UpdateBefore, old, from)?;
            }
            emit(UpdateAfter, now, position)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn emit_at(
        &self,
        kind: ChangeKind,
        position: usize,
        emit: &mut impl Emit<O::Key, R, T>,
    ) -> Result<()> {
        self.entries.get(position)?.map_or(Ok(()), |entry| emit(kind, entry, position))
    }
}
