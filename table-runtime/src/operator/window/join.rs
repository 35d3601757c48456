//! A join within each window. Its rows are held until the window closes, and never retracted.

use table_core::{ChangeKind, Ref, Value};

use super::open::OpenWindows;
use crate::Result;
use crate::flow::late::LateCounter;
use crate::flow::{BinaryOperator, Receiver, Side, Signal, SlowestWatermark};
use crate::operator::Progress;
use crate::operator::join::{Both, Residual, emit};
use crate::state::operator_state;
use crate::state::{Queue, Windows};

/// Which rows a join gives. One that stands alone comes with the other side's default row.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeps {
    /// And for each side, whether the rows that have no match.
    Pairs(bool, bool),
    MatchedLeft,
    UnmatchedLeft,
}

type Rows<L, R> = Both<Queue<L>, Queue<R>>;

/// Takes `((key, can_match, row), window)` on each side, where `window` is its last millisecond.
pub struct WindowJoin<K: Value, L: Value, R: Value, C> {
    windows: OpenWindows<(K, bool), Rows<L, R>>,
    watermark: SlowestWatermark,
    keeps: Keeps,
    residual: C,
}

impl<K: Value, L: Value, R: Value, C> WindowJoin<K, L, R, C> {
    pub fn new(late: LateCounter, progress: Progress, keeps: Keeps, residual: C) -> Self {
        let (windows, watermark) = (
            OpenWindows::new(
                late,
                progress,
                Windows::counting(|Both(left, right): &Rows<L, R>| left.len() + right.len()),
            ),
            SlowestWatermark::new(2),
        );
        Self { windows, watermark, keeps, residual }
    }
}

fn join<L: Value, R: Value>(
    Both(left, right): &Rows<L, R>,
    keeps: Keeps,
    mut holds: impl FnMut(&L, &R) -> Result<bool>,
    next: &mut impl Receiver<(L, R)>,
) -> Result<()> {
    let mut emit = |left: &L, right: &R| emit(next, ChangeKind::Insert, left.lend(), right.lend());
    let pads_right = matches!(keeps, Keeps::Pairs(_, true));
    let mut is_unmatched = vec![true; if pads_right { right.len() } else { 0 }];
    left.scan(|row| {
        let (mut has_match, mut flags) = (false, is_unmatched.iter_mut());
        right.scan(|partner| {
            let flag = flags.next();
            if !holds(row, partner)? {
                return Ok(true);
            }
            has_match = true;
            let Keeps::Pairs(..) = keeps else { return Ok(false) };
            flag.into_iter().for_each(|flag| *flag = false);
            emit(row, partner).map(|()| true)
        })?;
        if let (Keeps::Pairs(true, _) | Keeps::UnmatchedLeft, false) | (Keeps::MatchedLeft, true) =
            (keeps, has_match)
        {
            emit(row, &R::default())?;
        }
        Ok(true)
    })?;
    let mut flags = is_unmatched.into_iter();
    right.scan(|row| match flags.next() {
        Some(true) => emit(&L::default(), row).map(|()| true),
        flag => Ok(flag.is_some()),
    })
}

impl<K: Value, L: Value, R: Value, C: Residual<L, R>> BinaryOperator for WindowJoin<K, L, R, C> {
    type Left = ((K, bool, L), i64);
    type Right = ((K, bool, R), i64);
    type Out = (L, R);

    #[inline]
    fn on_left(
        &mut self,
        _: ChangeKind,
        ((key, can_match, row), window): Ref<'_, Self::Left>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let rows = self.windows.group(window, (key, can_match))?;
        rows.map_or(Ok(()), |Both(left, _)| left.push_back(L::own(row)))
    }

    #[inline]
    fn on_right(
        &mut self,
        _: ChangeKind,
        ((key, can_match, row), window): Ref<'_, Self::Right>,
        _: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        let rows = self.windows.group(window, (key, can_match))?;
        rows.map_or(Ok(()), |Both(_, right)| right.push_back(R::own(row)))
    }

    fn on_signal(
        &mut self,
        side: Side,
        signal: Signal,
        next: &mut impl Receiver<Self::Out>,
    ) -> Result<()> {
        self.watermark.pass(side as usize, signal).try_for_each(|signal| {
            self.windows.on_signal(signal, |_, (_, can_match), rows| {
                let holds = |left: &L, right: &R| {
                    Ok(*can_match && self.residual.holds(left.lend(), right.lend())?)
                };
                join(rows, self.keeps, holds, next)
            })?;
            next.signal(signal)
        })
    }
}

operator_state! {
    [K: Value, L: Value, R: Value, C] WindowJoin<K, L, R, C> { windows, watermark } but { keeps, residual }
}
