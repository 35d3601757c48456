//! Steps that several scans of a table begin with, and that run once for all of them.

use std::sync::Mutex;

use typed_table::function;
use typed_table::prelude::*;

use crate::support::{Sale, printed, sales};

static TESTED: Mutex<Vec<i32>> = Mutex::new(Vec::new());

#[function]
fn is_odd(amount: i32) -> bool {
    TESTED.lock().unwrap().push(amount);
    amount % 2 == 1
}

#[function]
fn halved(amount: i32) -> i32 {
    amount / 2
}

#[test]
fn a_view_that_two_inserts_read_tests_each_row_once() {
    let (mut large, mut totals) = (Vec::new(), Vec::new());
    let script = sql!(
        "CREATE VIEW odd AS SELECT * FROM t WHERE is_odd(amount);
         EXECUTE STATEMENT SET BEGIN
           INSERT INTO larger SELECT name, amount FROM odd WHERE amount > 1;
           INSERT INTO totals SELECT 'all', COALESCE(SUM(amount), 0) FROM odd;
         END",
        t: Sale = sales(&[("Ann", 1), ("Bo", 2), ("Cy", 3), ("Di", 5)]),
        larger: Sale = &mut large,
        totals: Change<Sale> = &mut totals,
        fn is_odd,
    );
    script.run_blocking().unwrap();
    assert_eq!(*TESTED.lock().unwrap(), [1, 2, 3, 5]);
    assert_eq!(large.iter().map(|sale| sale.amount).collect::<Vec<_>>(), [3, 5]);
    assert_eq!(totals.iter().map(|change| change.row.amount).collect::<Vec<_>>(), [1, 1, 4, 4, 9]);
}

/// The three readers meet again, two of them at a join and then all at a union.
#[test]
fn readers_that_meet_again_get_each_row_in_their_order() {
    let query = |rows: Vec<Sale>| {
        sql!(
            "WITH v AS (SELECT * FROM t WHERE halved(amount) > 0)
             SELECT a.amount, b.amount FROM v a LEFT JOIN v b ON a.name = b.name
             UNION ALL SELECT amount, 0 FROM v",
            t: Sale = rows,
            fn halved,
        )
    };
    let few = query(sales(&[("Ann", 1), ("Ann", 2)]));
    assert_eq!(few.explain().matches("[shared]").count(), 3, "{}", few.explain());
    assert_eq!(printed(few), ["+I[2, null]", "-D[2, null]", "+I[2, 2]", "+I[2, 0]"]);

    #[cfg(feature = "parallel")]
    {
        let sorted = |workers: usize| {
            let sale = |amount: i32| Sale { name: (amount % 700).to_string(), amount };
            let mut changes =
                printed(query((0..3000).map(sale).collect()).with_parallelism(workers));
            changes.sort();
            changes
        };
        assert_eq!(sorted(3), sorted(1));
    }
}
