//! `UPDATE` and `DELETE` on a `Vec`.

use typed_table::prelude::*;

use crate::changes::maybe;
use crate::support::for_seeds;

#[derive(Table, Debug, Clone, PartialEq)]
struct Item {
    name: String,
    units: u8,
    note: Option<String>,
    #[table(skip)]
    shelf: char,
}

fn stock() -> Vec<Item> {
    let item =
        |name: &str, units| Item { name: name.into(), units, note: Some("old".into()), shelf: 'x' };
    vec![item("tea", 1), item("rice", 20), item("salt", 200)]
}

#[test]
fn update_sets_only_its_columns_from_the_old_row() -> typed_table::Result<()> {
    let items = &mut stock();
    let count = sql!(
        "UPDATE items AS i SET units = units + :more, name = name || CAST(i.units AS STRING), note = NULL WHERE units < 100",
        items: Item = items,
        more: i32 = 5,
        batch,
    )?;
    assert_eq!(
        (count, &items[1]),
        (2, &Item { name: "rice20".into(), units: 25, note: None, shelf: 'x' })
    );
    assert_eq!(items[2], stock()[2]);
    assert_eq!(sql!("DELETE FROM items", items: Item = items, batch)?, 3);
    Ok(())
}

#[test]
fn after_an_error_nothing_has_changed() {
    let mut items = stock();
    let error =
        sql!("UPDATE items SET note = 'new', units = units * 2", items: Item = &mut items, batch)
            .unwrap_err();
    assert_eq!(error.to_string(), "row 3 of `items`: column `units`: 400 does not fit in `u8`");
    assert!(
        sql!("UPDATE items SET name = NULLIF(name, 'salt')", items: Item = &mut items, batch)
            .is_err()
    );
    assert!(
        sql!("DELETE FROM items WHERE 1 / (units - 200) = 0", items: Item = &mut items, batch)
            .is_err()
    );
    assert_eq!(items, stock());
}

#[test]
fn edits_equal_a_loop() {
    for_seeds(|random| {
        let mut rows: Vec<_> =
            (0..random.usize(..20)).map(|_| (random.i32(0..9), maybe(random, 9))).collect();
        let mut expected = rows.clone();
        let is_chosen = |row: &(i32, Option<i32>)| row.1.is_some_and(|v| v > row.0);
        let count = expected
            .iter_mut()
            .filter(|row| is_chosen(row))
            .map(|row| *row = (row.0 % 3, Some(row.0)))
            .count();
        let updated = sql!("UPDATE t SET k = k % 3, v = k WHERE v > k", t(k, v): (i32, Option<i32>) = &mut rows, batch);
        assert_eq!((updated.unwrap(), &rows), (count, &expected));
        let count = expected.extract_if(.., |row| is_chosen(row)).count();
        let deleted =
            sql!("DELETE FROM t WHERE v > k", t(k, v): (i32, Option<i32>) = &mut rows, batch);
        assert_eq!((deleted.unwrap(), &rows), (count, &expected));
    });
}

#[test]
fn a_subquery_sees_the_table_as_it_was() -> typed_table::Result<()> {
    let mut rows = vec![(1, 10), (1, 30), (2, 5), (2, 5), (3, 7)];
    let updated = sql!(
        "UPDATE t AS a SET v = v + COALESCE((SELECT SUM(v) FROM t WHERE k = a.k), 0)
         WHERE k NOT IN (SELECT f0 FROM closed)",
        t(k, v): (i32, i32) = &mut rows,
        closed: (i32,) = [(3,)],
        batch,
    )?;
    assert_eq!((updated, &rows[..]), (4, &[(1, 50), (1, 70), (2, 15), (2, 15), (3, 7)][..]));
    let deleted = sql!("DELETE FROM t WHERE v < (SELECT AVG(v) FROM t)", t(k, v): (i32, i32) = &mut rows, batch)?;
    assert_eq!((deleted, rows), (3, vec![(1, 50), (1, 70)]));
    Ok(())
}
