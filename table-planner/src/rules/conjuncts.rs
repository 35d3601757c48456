//! What the rules that move conditions share.

use crate::expr::{ColumnSet, Expr};

/// Takes out the parts of a condition that `is_wanted` picks and that may be evaluated early.
///
/// A volatile part stays where it is. One that can fail stays behind an earlier part that reads
/// one of its columns, and so may be its guard.
pub fn take_movable(parts: &mut Vec<Expr>, is_wanted: impl Fn(&ColumnSet) -> bool) -> Vec<Expr> {
    let mut guarded = ColumnSet::new();
    let moves = |part: &mut Expr| {
        let read = part.columns();
        let is_held = part.is_volatile() || (part.can_fail() && !read.is_disjoint(&guarded));
        let moves = !is_held && is_wanted(&read);
        if !moves {
            guarded.extend(read);
        }
        moves
    };
    parts.extract_if(.., moves).collect()
}
