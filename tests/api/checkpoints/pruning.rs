//! A job that no longer reads some columns keeps the state of the operators that only carried them.

use std::sync::{Arc, OnceLock};
use std::task::Poll;

use futures::{StreamExt, stream};
use typed_table::prelude::*;
use typed_table::{Checkpoints, Handle, Resumable};

use super::{Scratch, TO_THE_END, refused_ids, run_with};
use crate::support::quietly;

/// `a` and `b` have one type, so that only their identities tell them apart.
#[derive(Table, Clone)]
struct Click {
    #[table(rowtime, delay = "20ms")]
    at: i64,
    k: i32,
    g: i32,
    a: i32,
    b: i32,
}

const ROWS: usize = 40;

/// Runs a view of `pruning.sql`, and stops when the input has given `$end` rows, if it has more.
macro_rules! runner {
    ($view:ident) => {
        |settings: Checkpoints, end: usize| {
            let handle = Arc::new(OnceLock::<Handle>::new());
            let stopper = handle.clone();
            let clicks = Resumable::new(move |given: Option<u64>| {
                let rows = (1..).zip(clicks()).take(end).skip(given.unwrap_or(0) as usize);
                stream::iter(rows).chain(stream::poll_fn(move |_| match end {
                    ROWS => Poll::Ready(None),
                    _ => {
                        stopper.wait().stop();
                        Poll::Pending
                    }
                }))
            });
            let query = sql_file!("pruning.sql", t: Click = clicks, from $view);
            handle.set(query.handle()).unwrap();
            run_with(settings, query, TO_THE_END)
        }
    };
}

/// Many rows differ only in a column that is pruned, and so become copies of each other.
fn clicks() -> impl Iterator<Item = Click> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..ROWS as i64).map(move |number| Click {
        at: 1000 + number * 7 - random.i64(0..15),
        k: random.i32(0..6),
        g: random.i32(0..2),
        a: random.i32(10..12),
        b: random.i32(20..22),
    })
}

#[test]
fn each_operator_goes_on_as_if_it_had_never_had_those_columns() {
    let _warnings = quietly();
    let (wide, pruned) = (runner!(wide), runner!(pruned));
    let sorted = |mut changes: Vec<String>| {
        changes.sort();
        changes
    };
    for end in [5, 17, 30] {
        let (unchanged, changed) = (Scratch::new(), Scratch::new());
        pruned(unchanged.checkpoints(), end).unwrap();
        let expected = pruned(unchanged.checkpoints(), ROWS).unwrap();

        wide(changed.checkpoints(), end).unwrap();
        // The result updates, so its other columns need the user's consent. No state does.
        let refusal = pruned(changed.checkpoints(), ROWS).unwrap_err();
        assert_eq!(refusal.reason().matches("\n- ").count(), 1, "{refusal}");
        assert!(refusal.reason().contains("its result now has other columns"), "{refusal}");
        let settings = changed.checkpoints().drop_state(refused_ids(&refusal));
        assert_eq!(sorted(pruned(settings, ROWS).unwrap()), sorted(expected), "after {end} rows");
    }

    let scratch = Scratch::new();
    pruned(scratch.checkpoints(), 5).unwrap();
    let refusal = wide(scratch.checkpoints(), ROWS).unwrap_err();
    assert!(
        refusal.reason().contains("holds rows without `b`, which it must now pass on"),
        "{refusal}"
    );
}
