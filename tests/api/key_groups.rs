//! Key groups, and the snapshots that are laid out by them. No query can show these, so the tests use the
//! state API as an operator does.

use typed_table::__private::state::{
    Backend, Extent, KeyGroup, KeyedLog, KeyedValues, Memory, OperatorState, Projection, Snapshot,
    SortBuffer, TimedValues, Timers, WindowedValues,
};
use typed_table::__private::{Lend, Result, Value};
use typed_table::value::{Date, Decimal, Timestamp};

const WHOLE_KEY: u64 = u64::MAX;

fn group<K: Value>(key: K) -> usize {
    KeyGroup::of::<K>(Lend::lend(&key), WHOLE_KEY).number()
}

/// Checkpoints hold keys by these numbers, so they must never change.
#[test]
fn the_groups_of_keys_are_fixed() {
    assert_eq!(KeyGroup::COUNT, 4096);
    assert_eq!([0, 1, -1, i64::MAX].map(group), [1789, 1200, 1499, 2740]);
    assert_eq!([group(-1_i8), group(-1_i16), group(-1_i32), group(Some(-1_i64))], [1499; 4]);
    let texts = ["", "é", "Alice", "12345678", "a key of more than 16 bytes"];
    assert_eq!(texts.map(|text| group(text.to_owned())), [1789, 3341, 3298, 1136, 2571]);
    assert_eq!([group(None::<i32>), group(true), group(1.5_f64)], [2682, 1200, 1992]);
    assert_eq!(group(Decimal::<10, 2>::from_unscaled(1250).unwrap()), 4009);
    assert_eq!(group(Date::from_epoch_days(20_000)), 1632);
    assert_eq!(group(Timestamp::from_parts(1_700_000_000_000, 4)), 2312);
    assert_eq!(group(vec![7_i32, 8]), 3032);
    assert_eq!([group((7_i32, "Alice".to_owned())), group(("Alice".to_owned(), 7_i32))], [1840; 2]);
    assert_eq!(KeyGroup::of::<(i64, i64)>((5, 1), 0b10).number(), 1200);
}

#[test]
fn each_worker_owns_a_range_and_gets_its_part_of_the_keys() {
    for workers in [1, 2, 3, 7, 1000, 1024] {
        let mut loads = vec![0; workers];
        for key in 0..400 * workers as i64 {
            let group = KeyGroup::of::<i64>(key * 1000, WHOLE_KEY);
            assert!(KeyGroup::range_of(group.worker(workers), workers).contains(&group.number()));
            loads[group.worker(workers)] += 1;
        }
        assert!(loads.iter().all(|load| (300..600).contains(load)), "{workers} workers");
    }
}

fn snapshot(state: &mut dyn OperatorState, extent: Extent) -> Snapshot<'static> {
    state.snapshot(WHOLE_KEY, extent).unwrap()
}

/// What a new state saves after it has taken the snapshot over.
fn restored<S: OperatorState + Default>(saved: &Snapshot<'_>) -> Vec<u8> {
    let state: &mut dyn OperatorState = &mut S::default();
    state.restore(saved).unwrap();
    snapshot(state, Extent::Whole).into_bytes()
}

/// `change` is given a key, a time, and whether it is to remove something.
fn check<S: OperatorState + Default>(change: fn(&mut S, i64, i64, bool) -> Result<()>) {
    for seed in 0..10 {
        let (mut random, mut state, mut kept) =
            (fastrand::Rng::with_seed(seed), S::default(), Snapshot::default());
        for step in 0..150 {
            change(
                &mut state,
                random.i64(0..30),
                step / 10 + random.i64(0..5),
                random.u8(0..12) == 0,
            )
            .unwrap();
            if random.u8(0..4) == 0 {
                kept.update(snapshot(&mut state, Extent::Changes));
                let whole = snapshot(&mut state, Extent::Whole);
                assert_eq!(restored::<S>(&kept), restored::<S>(&whole), "seed {seed}, step {step}");
            }
        }
    }

    let mut state = S::default();
    (0..1000).for_each(|key| change(&mut state, key, 0, false).unwrap());
    let first = snapshot(&mut state, Extent::Changes);
    let halves = [0, 1].map(|worker| first.select(KeyGroup::range_of(worker, 2), true));
    let [mut joined, other] = halves;
    joined.append(other);
    assert_eq!(restored::<S>(&joined), restored::<S>(&first));
    let half = first.select(KeyGroup::range_of(0, 2), true).into_bytes().len();
    let whole = first.into_bytes().len();
    assert!(half < whole * 6 / 10, "{half} of {whole} bytes");

    change(&mut state, 7, 0, false).unwrap();
    let changed = snapshot(&mut state, Extent::Changes).into_bytes().len();
    assert!(changed < whole / 50, "{changed} of {whole} bytes");
}

#[test]
fn the_changes_of_values_add_up_to_their_state() {
    check::<<Memory as Backend>::Values<i64, i64>>(|values, key, time, removes| {
        match values.find(key)? {
            Some(slot) if removes => drop(values.remove(slot)),
            _ => *values.get_or_default(key)? += time,
        }
        Ok(())
    });
    check::<<Memory as Backend>::Windows<i64, i64>>(|windows, key, time, removes| {
        let window = windows.open(time);
        *windows.get_or_default(window, key)? += 1;
        if removes { windows.remove_until(time - 2, |_, _, _| Ok(())) } else { Ok(()) }
    });
}

#[test]
fn the_changes_of_logs_add_up_to_their_state() {
    check::<<Memory as Backend>::Log<i64, i64>>(|log, key, time, removes| {
        if removes { log.clear() } else { log.append(log.hash(key), key, time, i64::MAX) }
    });
    check::<<Memory as Backend>::SortBuffer<(i64, i64)>>(|rows, key, time, removes| {
        if removes {
            rows.drain_sorted(Ord::cmp, |_, _| true, |_| Ok(()))
        } else {
            rows.push((key, time))
        }
    });
}

#[test]
fn the_changes_of_timers_add_up_to_their_state() {
    check::<<Memory as Backend>::Timers<i64>>(|timers, key, time, removes| {
        if removes { timers.pop_until(time).map(drop) } else { timers.push(time, key) }
    });
    check::<<Memory as Backend>::TimedValues<i64, i64>>(|values, key, time, removes| {
        if removes {
            return values.fire_until(time, |due, key, _| Ok((key % 2 == 0).then_some(due + 3)));
        }
        let slot = values.find(key)?.map_or_else(|| values.insert(key, time), Ok)?;
        *values.get_mut(slot) += 1;
        values.wake_by(slot, time)
    });
}

#[test]
fn records_are_not_read_under_another_schema() {
    let mut values = <Memory as Backend>::Values::<i64, i64>::default();
    values.insert(1, 2).unwrap();
    let other: &mut dyn OperatorState = &mut <Memory as Backend>::Values::<i64, i32>::default();
    let error = other.restore(&snapshot(&mut values, Extent::Whole)).unwrap_err();
    assert_eq!(error.reason(), "it is stored as `{i64,i64}`, and is now `{i64,i32}`");
}

#[test]
fn a_projection_drops_the_pruned_columns_of_each_input() {
    type Rows<L, R> = <Memory as Backend>::Values<i64, (Vec<L>, Option<R>)>;
    let mut old = Rows::<(f64, String, Option<i32>), (i64, i64)>::default();
    old.insert(1, (vec![(0.5, "a".into(), None), (1.5, "é".into(), Some(-3))], Some((7, 8))))
        .unwrap();
    let mut new = Rows::<(Option<i32>, String), (i64,)>::default();
    let schemas = (&mut new as &mut dyn OperatorState).schemas();
    let inputs = |left| {
        [
            Projection { saved_columns: 3, kept: left },
            Projection { saved_columns: 2, kept: vec![1] },
        ]
    };

    let mut saved = snapshot(&mut old, Extent::Whole);
    assert!(saved.project(&schemas, &inputs(vec![0, 1])).is_err(), "the types of these differ");
    saved.project(&schemas, &inputs(vec![2, 1])).unwrap();
    (&mut new as &mut dyn OperatorState).restore(&saved).unwrap();
    let slot = new.find(1).unwrap().unwrap();
    assert_eq!(*new.get(slot), (vec![(None, "a".into()), (Some(-3), "é".into())], Some((8,))));
}
