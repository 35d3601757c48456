//! After any edit, the table is that of the new query alone, or the start is refused.

use fastrand::Rng;
use typed_table::{Checkpoints, Error, ErrorKind};

use super::files;
use super::versions::{Cells, Consumer, Item, Run, Setup, VERSIONS, Version, version};
use crate::checkpoints::Scratch;
use crate::support::{for_seeds, quietly};

fn items(random: &mut Rng) -> Vec<Item> {
    let item = |_| {
        let id = random.i32(0..25);
        Item { id, k: random.i32(0..6), v: random.i32(-5..10), region: format!("r{}", id % 3) }
    };
    (0..40).map(item).collect()
}

fn alone(version: &Version, rows: &[Item]) -> Vec<Cells> {
    let (scratch, mut table) = (Scratch::new(), Vec::new());
    let (checkpoints, configure) = (scratch.checkpoints(), Setup::default());
    (version.run)(
        rows,
        Run { consumer: Consumer::View, checkpoints, configure, table: &mut table },
    )
    .unwrap();
    table.sort();
    table
}

/// Changes the query at a random row. The new one is also restarted once.
fn change(
    random: &mut Rng,
    [old, new]: [&Version; 2],
    consumer: Consumer,
    replays: bool,
) -> Result<(), Error> {
    let (rows, scratch, mut table) = (items(random), Scratch::new(), Vec::new());
    let (cut, restart) = (random.usize(5..30), random.usize(30..40));
    println!("{} to {} at row {cut}, {consumer:?}, replays: {replays}", old.name, new.name);
    let mut run = |version: &Version, count: usize, checkpoints: Checkpoints| {
        let configure = Setup { workers: random.usize(1..3), is_on_disk: random.u8(..4) == 0 };
        (version.run)(&rows[..count], Run { consumer, checkpoints, configure, table: &mut table })
    };
    run(old, cut, scratch.checkpoints()).unwrap();
    let (before, own) = (files(&scratch), scratch.checkpoints());
    if let Err(refusal) = run(new, restart, if replays { own.replay_on_change() } else { own }) {
        assert_eq!(refusal.kind(), ErrorKind::Checkpoint, "{refusal}");
        assert!(files(&scratch) == before, "the checkpoint has changed");
        return Err(refusal);
    }
    run(new, rows.len(), scratch.checkpoints()).unwrap();

    let passes = |(at, row): &(usize, &Item)| {
        let own = if *at < cut && !replays { old } else { new };
        // The filter of such a version stands after its deduplication, which has seen all rows.
        let is_repeat =
            new.name.starts_with("unique") && rows[..*at].iter().any(|own| own.id == row.id);
        !is_repeat && own.filter.is_none_or(|(_, passes)| passes(row))
    };
    let passed: Vec<_> =
        rows.iter().enumerate().filter(passes).map(|(_, row)| row.clone()).collect();
    table.sort();
    assert_eq!(table, alone(new.filter.map_or(new, |(plain, _)| version(plain)), &passed));
    Ok(())
}

#[test]
fn a_changed_query_leaves_its_own_table_or_is_refused() {
    let (mut resumed, mut refused) = (0, 0);
    for_seeds(|random| {
        for _ in 0..4 {
            let old = random.usize(..VERSIONS.len());
            // Neighbours are more alike.
            let new = if random.bool() { random.usize(..) } else { old + random.usize(1..4) };
            let versions = [old, new % VERSIONS.len()].map(|at| &VERSIONS[at]);
            let consumer = *random.choice(&[Consumer::View, Consumer::Changes]).unwrap();
            let replays = random.u8(..3) == 0;
            match change(random, versions, consumer, replays) {
                Ok(()) => resumed += 1,
                Err(_) => refused += 1,
            }
        }
    });
    assert!(resumed > 100 && refused > 100, "{resumed} have resumed, and {refused} were refused");
}

fn for_consumers(edits: &[[&str; 2]], replays: bool, check: impl Fn(Result<(), Error>)) {
    let (_warnings, mut random) = (quietly(), Rng::with_seed(1));
    for names in edits {
        for consumer in [Consumer::View, Consumer::Changes].repeat(3) {
            check(change(&mut random, names.map(version), consumer, replays));
        }
    }
}

#[test]
fn what_still_serves_resumes_by_itself() {
    let edits = [
        ["sums", "filtered"],
        ["filtered", "sums"],
        ["filtered", "by_region"],
        ["unique_sums", "unique_by_region"],
        ["sums", "only_maximum"],
        ["sums", "swapped"],
        ["sums", "wider"],
        ["sums", "nullable"],
        ["sums", "scaled"],
        ["sums", "having"],
        ["having", "sums"],
        ["sums", "more_columns"],
        ["keyless", "keyless_halved"],
        ["top", "top_scaled"],
        ["joined", "joined_scaled"],
    ];
    for_consumers(&edits, false, Result::unwrap);
}

const OTHER_STATE: [[&str; 2]; 5] = [
    ["sums", "counted"],
    ["sums", "other_argument"],
    ["sums", "other_key"],
    ["only_maximum", "sums"],
    ["top", "joined"],
];

#[test]
fn any_other_change_is_refused() {
    for_consumers(&OTHER_STATE, false, |outcome| drop(outcome.unwrap_err()));
    for_consumers(&[["wider", "sums"], ["nullable", "sums"]], false, |outcome| {
        drop(outcome.unwrap_err())
    });
}

#[test]
fn or_else_it_is_replayed() {
    for_consumers(&OTHER_STATE, true, Result::unwrap);
    for_consumers(&[["sums", "filtered"], ["by_region", "sums"]], true, Result::unwrap);
}
