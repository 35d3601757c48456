//! `.upserts()` shows only rows that the result has once an input's change is whole.

use std::collections::BTreeMap;

use ChangeKind::*;
use futures::executor::block_on_stream;
use typed_table::prelude::*;

use super::{on_workers, parallelisms};
use crate::support::for_seeds;

#[derive(Table, Clone)]
struct Person {
    #[table(primary_key)]
    id: i32,
    boss: i32,
    name: String,
}

fn person(kind: ChangeKind, id: i32, boss: i32, name: &str) -> Change<Person> {
    Change::new(kind, Person { id, boss, name: name.to_owned() })
}

fn bosses(changes: &[Change<Person>], workers: usize) -> Vec<Change<(i32, Option<String>)>> {
    let query = sql!(
        "SELECT p.id, b.name FROM people AS p LEFT JOIN people AS b ON p.boss = b.id" => (i32, Option<String>),
        people: Change<Person> = changes,
    );
    block_on_stream(on_workers(query, workers).upserts()).map(Result::unwrap).collect()
}

#[test]
fn an_update_of_the_right_row_of_a_left_join_is_one_upsert() {
    let changes =
        [person(Insert, 2, 9, "Bo"), person(Insert, 1, 2, "Ann"), person(UpdateAfter, 2, 9, "Cy")];
    let upserts: Vec<_> = bosses(&changes, 1).iter().map(Change::to_string).collect();
    assert_eq!(upserts, ["+I[2, null]", "+I[1, Bo]", "+U[1, Cy]"]);
}

#[test]
fn each_upsert_is_a_row_of_the_result() {
    for_seeds(|random| {
        let (mut people, mut changes, mut differences) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut result = BTreeMap::new();
        for _ in 0..25 {
            let (id, boss, name) =
                (random.i32(0..4), random.i32(0..4), random.char('a'..='c').to_string());
            let kind = if random.u8(..4) == 0 && people.remove(&id).is_some() {
                Delete
            } else {
                UpdateAfter
            };
            changes.push(person(kind, id, boss, &name));
            people.extend((kind != Delete).then_some((id, (boss, name))));
            let name_of = |id| people.get(id).map(|(_, name)| name.clone());
            let next: BTreeMap<_, _> =
                people.iter().map(|(id, (boss, _))| (*id, name_of(boss))).collect();
            differences.extend(
                (0..4)
                    .filter(|id| next.get(id) != result.get(id))
                    .map(|id| (id, next.get(&id).cloned())),
            );
            result = next;
        }
        differences.sort_by_key(|(id, _)| *id);
        for workers in parallelisms() {
            let upserts = bosses(&changes, workers).into_iter();
            let mut shown: Vec<_> = upserts
                .map(|Change { kind, row }| (row.0, (kind != Delete).then_some(row.1)))
                .collect();
            shown.sort_by_key(|(id, _)| *id);
            // An update can leave the selected columns as they are.
            shown.dedup();
            assert_eq!(shown, differences);
        }
    });
}
