//! The changes of each kind of state add up to that state, on each backend. No query can stop between any
//! two accesses, so the tests use the state API as an operator does.

use std::fmt::Write;

use table_core::persist::Persist;
use typed_table::__private::Result;
use typed_table::__private::state::saved::{
    Chains, Changes, Conversion, Origin, Projection, Share, Snapshot,
};
use typed_table::__private::state::{
    Fate, KeyedState, Log, OperatorState, Setup, SortBuffer, Sorted, StateStore, TimedValues,
    Timers, Values, Windows,
};
use typed_table::StateBackend;

const WHOLE_KEY: u64 = u64::MAX;

fn backends() -> Vec<StateBackend> {
    let backends =
        [StateBackend::memory(), StateBackend::memory().memory_limit(1 << 30)].into_iter();
    #[cfg(feature = "disk")]
    let backends =
        backends.chain([600, 6000].map(|bytes| StateBackend::disk().memory_limit(bytes)));
    backends.collect()
}

fn opened<S: OperatorState>(mut state: S, backend: &StateBackend) -> S {
    let setup = Setup { store: StateStore::new(backend, Default::default()), label: "a state" };
    (&mut state as &mut dyn OperatorState).open(&setup);
    (&mut state as &mut dyn OperatorState).start_tracking().unwrap();
    state
}

/// Adds the changes to the chains, and returns their size.
fn save(state: &mut dyn OperatorState, chains: &mut Chains) -> (Snapshot, u64) {
    let mut bytes = 0;
    loop {
        let changes = Changes::take(&mut |visit| visit(state)).unwrap();
        changes.chains.iter().for_each(|(id, _)| _ = chains.get_or_add(*id));
        for batch in changes.batches {
            bytes += batch.run.as_ref().map_or(0, |run| run.bytes());
            chains.get_or_add(batch.chain).add(batch).unwrap();
        }
        if changes.backlog == 0 {
            let mut heading = Vec::new();
            state.snapshot(WHOLE_KEY).store(&mut heading);
            return (Snapshot::read(&heading, chains).unwrap(), bytes);
        }
    }
}

fn restore<S: OperatorState>(state: &mut S, saved: &Snapshot, copy: usize, copies: usize) {
    let share = Share { copy, copies, key_mask: WHOLE_KEY, has_counters: true, has_chains: true };
    (state as &mut dyn OperatorState).restore(saved, share).unwrap();
}

/// A key, a time, whether to remove something, and where to write what the state shows.
type Step<S> = fn(&mut S, i64, i64, bool, &mut String) -> Result<()>;

/// `drain` shows all that is left.
fn check<S: OperatorState + KeyedState>(
    new: fn() -> S,
    step: Step<S>,
    drain: fn(&mut S, &mut String) -> Result<()>,
) {
    let backends = backends();
    for seed in 0..12 {
        let (mut random, mut chains) = (fastrand::Rng::with_seed(seed), Chains::default());
        let (mut plain, mut state) =
            (new(), opened(new(), &backends[seed as usize % backends.len()]));
        let (mut expected, mut shown) = (String::new(), String::new());
        for number in 0..400 {
            let (key, time, removes) =
                (random.i64(0..40), number / 20 + random.i64(0..5), random.u8(0..12) == 0);
            step(&mut plain, key, time, removes, &mut expected).unwrap();
            step(&mut state, key, time, removes, &mut shown).unwrap();
            if random.u8(0..8) == 0 {
                let (saved, _) = save(&mut state, &mut chains);
                if random.u8(0..6) == 0 {
                    state = opened(new(), &backends[random.usize(..backends.len())]);
                    restore(&mut state, &saved, 0, 1);
                } else if random.u8(0..4) == 0 {
                    let chain = &mut chains.chains[0];
                    chain.merge_from(random.usize(..=chain.runs.len()), "".as_ref()).unwrap();
                }
            }
        }
        drain(&mut plain, &mut expected).unwrap();
        drain(&mut state, &mut shown).unwrap();
        assert!(expected.len() > 100 && shown == expected, "seed {seed}:\n{shown}\n{expected}");
    }
    for backend in &backends {
        let (mut state, mut chains, shown) =
            (opened(new(), backend), Chains::default(), &mut String::new());
        (0..1000).for_each(|key| step(&mut state, key, 0, false, shown).unwrap());
        let (saved, whole) = save(&mut state, &mut chains);
        let shares = [0, 1].map(|copy| {
            let mut half = opened(new(), backend);
            restore(&mut half, &saved, copy, 2);
            half.entries(typed_table::__private::state::Precision::Exact)
        });
        assert!(shares[0] + shares[1] == 1000 && shares[0].abs_diff(500) < 60, "{shares:?}");

        // A state that is restored goes on with its chain.
        let mut state = opened(new(), backend);
        restore(&mut state, &saved, 0, 1);
        step(&mut state, 7, 0, false, shown).unwrap();
        let (_, changed) = save(&mut state, &mut chains);
        assert!((1..whole / 50).contains(&changed), "{changed} of {whole} bytes");
    }
}

fn show(out: &mut String, value: impl std::fmt::Debug) -> Result<()> {
    write!(out, "{value:?} ").unwrap();
    Ok(())
}

#[test]
fn values() {
    check(
        Values::<i64, i64>::default,
        |values, key, time, removes, out| {
            match values.find(key)? {
                Some(slot) if removes => show(out, values.remove(slot)?)?,
                None if removes => values.sweep(key % 2 == 0, &mut |value| {
                    *value += i64::from(*value % 3 == 0);
                    Ok([Fate::Same, Fate::Changed, Fate::Removed][*value as usize % 3])
                })?,
                _ => *values.get_or_default(key)? += time,
            }
            show(out, values.count())
        },
        |values, out| values.for_each_by_key(|key, value| show(out, (key, value))),
    );
}

#[test]
fn values_keep_the_order_of_their_insertion() {
    check(
        Values::<i64, i64>::default,
        |values, key, time, removes, _| {
            *values.get_or_default(key * (time + 1))? += 1;
            let fate = |value: &mut i64| {
                Ok(if removes && *value == 2 { Fate::Removed } else { Fate::Same })
            };
            if removes { values.sweep(true, &mut |value| fate(value)) } else { Ok(()) }
        },
        |values, out| values.for_each(|key, value| show(out, (key, value))),
    );
}

#[test]
fn windows() {
    check(
        Windows::<i64, i64>::default,
        |windows, key, time, removes, out| {
            let window = windows.open(time);
            *windows.get_or_default(window, key)? += 1;
            if removes {
                let add = |whole: &mut i64, part: &i64| {
                    *whole = *whole * 3 + part;
                    Ok(())
                };
                windows.for_each_merged(time - 3..time, key % 2 == 0, add, |key, whole| {
                    show(out, (key, whole))
                })?;
                windows
                    .remove_until(time - 3, |window, key, value| show(out, (window, key, value)))?;
            }
            Ok(())
        },
        |windows, out| {
            windows.remove_until(i64::MAX, |window, key, value| show(out, (window, key, value)))
        },
    );
}

#[test]
fn logs() {
    check(
        Log::<i64, i64>::default,
        |log, key, time, removes, out| match removes {
            true if key == 0 => {
                log.clear();
                Ok(())
            }
            true => log.for_each(log.hash(key), key, |row| show(out, row)),
            false => log.append(log.hash(key), key, time, i64::MAX),
        },
        |log, out| {
            (0..40).try_for_each(|key| log.for_each(log.hash(key), key, |row| show(out, row)))
        },
    );
}

#[test]
fn a_log_forgets_old_rows_and_keeps_all_others() {
    for backend in backends() {
        let (mut log, mut chains) =
            (opened(Log::<i64, i64>::default(), &backend), Chains::default());
        for time in 0..12_000 {
            log.append(log.hash(time % 7), time % 7, time, time).unwrap();
            log.forget_until(time - 500).unwrap();
            if time % 1999 == 0 {
                let (saved, _) = save(&mut log, &mut chains);
                if time % 2 == 0 {
                    log = opened(Log::default(), &backend);
                    restore(&mut log, &saved, 0, 1);
                }
            }
        }
        let mut rows = Vec::new();
        log.for_each(log.hash(3), 3, |row| {
            rows.push(row);
            Ok(())
        })
        .unwrap();
        assert!((8000..11_500).contains(&rows[0]), "{backend:?} has kept row {}", rows[0]);
        assert_eq!(rows, (rows[0]..12_000).step_by(7).collect::<Vec<_>>());
    }
}

#[test]
fn sort_buffers() {
    fn drain(rows: &mut SortBuffer<(i64, i64)>, out: &mut String) -> Result<()> {
        match rows.take()? {
            Sorted::Unsorted(mut rows) => {
                rows.sort_by_key(|row| row.0);
                rows.into_iter().try_for_each(|row| show(out, row))
            }
            Sorted::OnDisk(mut rows) => {
                std::iter::from_fn(|| rows.pop().unwrap()).try_for_each(|row| show(out, row))
            }
        }
    }
    check(
        || SortBuffer::new(|left: &(i64, i64), right| left.0.cmp(&right.0)),
        |rows, key, time, removes, out| {
            if removes && key < 4 { drain(rows, out) } else { rows.push((key, time)) }
        },
        drain,
    );
}

#[test]
fn timers() {
    check(
        Timers::<i64>::default,
        |timers, key, time, removes, out| {
            if !removes {
                return timers.push(time, key);
            }
            (0..key / 2).try_for_each(|_| show(out, (timers.pop_until(time)?, timers.first_time())))
        },
        |timers, out| (0..timers.count()).try_for_each(|_| show(out, timers.pop_until(i64::MAX)?)),
    );
}

#[test]
fn timed_values() {
    check(
        TimedValues::<i64, i64>::default,
        |values, key, time, removes, out| {
            if removes {
                return values.fire_until(time - 2, |due, key, value| {
                    show(out, (due, key, &value))
                        .map(|()| (key % 2 == 0).then_some(due + 1 + *value % 3))
                });
            }
            let slot = values.find(key)?.map_or_else(|| values.insert(key, time), Ok)?;
            *values.get_mut(slot)? += 1;
            values.wake_by(slot, time)
        },
        |values, out| {
            values
                .fire_until(i64::MAX, |due, key, value| show(out, (due, key, value)).map(|()| None))
        },
    );
}

fn whole(state: &mut dyn OperatorState) -> Snapshot {
    state.start_tracking().unwrap();
    save(state, &mut Chains::default()).0
}

#[test]
fn records_are_not_read_under_another_schema() {
    let mut values = Values::<i64, i64>::default();
    values.insert(1, 2).unwrap();
    let other: &mut dyn OperatorState = &mut Values::<i64, i32>::default();
    let error = other.restore(&whole(&mut values), Share::WHOLE).unwrap_err();
    assert_eq!(error.reason(), "it is stored as `{i64,i64}`, and is now `{i64,i32}`");
}

#[test]
fn a_projection_drops_the_pruned_columns_of_each_input() {
    type Rows<L, R> = Values<i64, (Vec<L>, Option<R>)>;
    let mut old = Rows::<(f64, String, Option<i32>), (i64, i64)>::default();
    old.insert(1, (vec![(0.5, "a".into(), None), (1.5, "é".into(), Some(-3))], Some((7, 8))))
        .unwrap();
    let mut new = Rows::<(Option<i32>, String), (i64,)>::default();
    let schemas = (&mut new as &mut dyn OperatorState).schemas();
    let keeping = |saved, kept: &[usize]| Projection {
        saved,
        origins: kept.iter().copied().map(Origin::Saved).collect(),
    };
    let inputs = |left| Conversion {
        inputs: vec![keeping(3, left), keeping(2, &[1])],
        ..Conversion::default()
    };

    let mut saved = whole(&mut old);
    assert!(saved.convert(&schemas, &inputs(&[0, 1])).is_err(), "the types of these differ");
    saved.convert(&schemas, &inputs(&[2, 1])).unwrap();
    (&mut new as &mut dyn OperatorState).restore(&saved, Share::WHOLE).unwrap();
    let slot = new.find(1).unwrap().unwrap();
    assert_eq!(*new.get(slot), (vec![(None, "a".into()), (Some(-3), "é".into())], Some((8,))));
}
