//! The key groups by which keys are spread over workers. No query can show them.

use typed_table::__private::state::KeyGroup;
use typed_table::__private::{Lend, Value};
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
