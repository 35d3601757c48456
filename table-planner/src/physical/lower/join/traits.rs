//! What is known of a regular join's rows. They have no time attribute and no window.

use table_core::sort::sort_by_key;

use crate::expr::{Column, ColumnSet};
use crate::logical::{Join, JoinKey, JoinKind, ids};
use crate::physical::lower::Lowering;
use crate::physical::lower::stream::widened_column;
use crate::physical::lower::traits::{Traits, Updates};

/// Each join could square the number of keys.
const MAX_KEYS: usize = 8;

impl Lowering<'_> {
    pub(super) fn join_traits(
        &self,
        join: &Join,
        equalities: &[JoinKey],
        [left, right]: [&Traits; 2],
        columns: &[Column],
    ) -> Traits {
        let cause = match join.kind {
            _ if self.settings.is_batch() => None,
            JoinKind::Inner | JoinKind::Semi => None,
            JoinKind::Anti => Some("a row is retracted when a match for it arrives"),
            _ => Some("a row that is padded with NULL is retracted when a match for it arrives"),
        };
        let own = cause.map(|cause| Updates { span: join.span, cause });
        let has_pairs = join.kind.has_right_columns();
        let keys = match has_pairs {
            true => pair_keys(join, equalities, [left, right]),
            false => left.keys.clone(),
        };
        Traits {
            updates: left.updates.clone().or(right.updates.clone()).or(own),
            keys: smallest(keys, &ids(columns)),
            is_bounded: left.is_bounded && (right.is_bounded || !has_pairs),
            ..Traits::default()
        }
    }
}

/// A key of each side identifies a pair. Given one side's row, the columns of the other that the
/// join equates are known, and so need not be part of it.
fn pair_keys(join: &Join, equalities: &[JoinKey], sides: [&Traits; 2]) -> Vec<ColumnSet> {
    let equated = |side: usize| equalities.iter().map(move |key| widened_column(&key.values[side]));
    let mut traits = Traits::default();
    for (own, other) in [(0, 1), (1, 0)].into_iter().filter(|(own, _)| !join.kind.pads()[*own]) {
        let known: ColumnSet = equated(other).flatten().cloned().collect();
        for key in &sides[own].keys {
            traits.keys.extend(sides[other].keys.iter().map(|others| key | &(others - &known)));
        }
    }
    match join.kind {
        JoinKind::Inner => {
            for (left, right) in equated(0).zip(equated(1)).filter_map(|(a, b)| a.zip(b)) {
                traits.add_twin(left, right);
                traits.add_twin(right, left);
            }
        }
        // Two rows that are padded on different sides must not both be NULL throughout.
        JoinKind::Full => {
            let all = join.left.columns.iter().chain(&join.right.columns);
            let present = ids(all.filter(|column| !column.data_type.nullable));
            let unions =
                sides[0].keys.iter().flat_map(|a| sides[1].keys.iter().map(move |b| a | b));
            traits.keys.extend(unions.filter(|key| !key.is_disjoint(&present)));
        }
        _ => {}
    }
    traits.keys
}

/// The keys among these columns that hold no other key.
fn smallest(mut keys: Vec<ColumnSet>, columns: &ColumnSet) -> Vec<ColumnSet> {
    sort_by_key(&mut keys, ColumnSet::len);
    let mut kept: Vec<ColumnSet> = Vec::new();
    for key in keys.into_iter().filter(|key| key.is_subset(columns)) {
        if kept.len() < MAX_KEYS && !kept.iter().any(|smaller| smaller.is_subset(&key)) {
            kept.push(key);
        }
    }
    kept
}
