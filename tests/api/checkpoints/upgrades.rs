//! A job that has changed since its checkpoint.

use std::fs;
use std::path::PathBuf;

use typed_table::ErrorKind;
use typed_table::prelude::*;

use super::{Scratch, TO_THE_END, four_sales, run_with};
use crate::support::{Sale, quietly};

/// After the sales of 1 and 2.
fn half_done() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(sql!("SELECT name, SUM(amount * :f) AS total FROM t WHERE amount < 9 GROUP BY name", t: Sale = four_sales(), f: i32 = 1), 2).unwrap();
    scratch
}

#[test]
fn other_spellings_aliases_and_filters_of_insertions_resume() {
    let query = sql!(
        "WITH small AS (SELECT name AS who, amount * :f AS n FROM t WHERE amount <> 3)
         select who, sum(n) as everything from small group by who",
        t: Sale = four_sales(),
        f: i32 = 1,
    );
    assert_eq!(half_done().run(query, TO_THE_END).unwrap(), ["-U[Ann, 3]", "+U[Ann, 7]"]);
}

#[test]
fn another_meaning_is_refused_until_its_state_is_dropped() {
    let (_warnings, scratch) = (quietly(), half_done());
    let before = fs::read(&scratch.saved()[0]).unwrap();
    let query =
        || sql!("SELECT name, MAX(amount) AS total FROM t GROUP BY name", t: Sale = four_sales());
    let error = scratch.run(query(), TO_THE_END).unwrap_err();
    let text = error.to_string();
    assert!(
        error.kind() == ErrorKind::Checkpoint
            && text.contains("`SUM(amount * :f)` is now `MAX(amount)`"),
        "{text}"
    );
    assert_eq!(fs::read(&scratch.saved()[0]).unwrap(), before);

    let settings = scratch.checkpoints().drop_state(text.rsplit('\'').nth(1).unwrap());
    assert_eq!(run_with(settings.clone(), query(), 1).unwrap(), ["+I[Ann, 3]"]);
    assert_eq!(run_with(settings, query(), TO_THE_END).unwrap(), ["-U[Ann, 3]", "+U[Ann, 4]"]);
}

#[test]
fn each_change_that_would_give_wrong_rows_is_refused() {
    macro_rules! refusal {
        ($sql:literal, $f:expr) => {
            half_done().run(sql!($sql, t: Sale = four_sales(), f: i32 = $f), TO_THE_END).unwrap_err().to_string()
        };
    }
    for (error, difference) in [
        (
            refusal!(
                "SELECT name, SUM(amount * :f) AS total FROM t WHERE amount < 9 GROUP BY name",
                2
            ),
            "parameter values",
        ),
        (refusal!("SELECT name, SUM(amount + :f) AS total FROM t GROUP BY name", 1), "is now"),
        (refusal!("SELECT name, amount * :f FROM t", 1), "is no longer there"),
        (
            refusal!(
                "SELECT SUM(total) FROM (SELECT SUM(amount * :f) AS total FROM t GROUP BY name)",
                1
            ),
            "is new",
        ),
    ] {
        assert!(error.contains(difference), "{error}");
    }

    let scratch = Scratch::new();
    scratch.run(sql!("SELECT COUNT(*) FROM (SELECT SUM(amount) AS n FROM t) WHERE n > 0", t: Sale = four_sales()), 1).unwrap();
    let error = scratch.run(sql!("SELECT COUNT(*) FROM (SELECT SUM(amount) AS n FROM t) WHERE n > 2", t: Sale = four_sales()), 1).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("is now GroupAggregate(by []; count = COUNT(*)) of Calc(WHERE sum > 2)"),
        "{error}"
    );
}

#[test]
fn another_path_is_refused() {
    let scratch = Scratch::new();
    let run = |name: &str| {
        fs::write(scratch.path(name), "name,amount\nAnn,1\n").unwrap();
        scratch.run(sql!("SELECT name FROM t", t: Sale = FileSystem::new(scratch.path(name))), 1)
    };
    run("old").unwrap();
    assert!(run("new").unwrap_err().to_string().contains("old, and now reads"));
}

#[test]
fn one_more_insert_resumes_beside_the_others() {
    let (_warnings, scratch) = (quietly(), Scratch::new());
    let lines: String = (1..=3000).map(|amount| format!("Ann,{amount},x\n")).collect();
    fs::write(scratch.path("in"), lines).unwrap();
    let (mut totals, mut notes) = (Vec::new(), Vec::new());

    let handle = std::sync::OnceLock::<typed_table::Handle>::new();
    let first = sql!(
        "CREATE TABLE t (name STRING NOT NULL, amount INT NOT NULL, note STRING NOT NULL) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         INSERT INTO totals SELECT name, SUM(amount) FROM t GROUP BY name",
        path: PathBuf = scratch.path("in"),
        totals: Change<Sale> = |_| handle.wait().stop(),
    );
    handle.set(first.handle()).unwrap();
    assert!(first.with_checkpoints(scratch.checkpoints()).run_blocking().unwrap().was_stopped());

    let second = sql!(
        "CREATE TABLE t (name STRING NOT NULL, amount INT NOT NULL, note STRING NOT NULL) WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'csv');
         EXECUTE STATEMENT SET BEGIN
           INSERT INTO notes SELECT note, SUM(amount) FROM t GROUP BY note;
           INSERT INTO totals SELECT name, SUM(amount) FROM t GROUP BY name;
         END",
        path: PathBuf = scratch.path("in"),
        totals: Change<Sale> = &mut totals,
        notes: Change<Sale> = &mut notes,
    );
    second.with_checkpoints(scratch.checkpoints()).assume_stored().run_blocking().unwrap();
    assert_eq!(
        [totals, notes].map(|changes| changes.last().unwrap().row.amount),
        [4_501_500, 4_501_499]
    );
}

#[test]
fn one_more_insert_does_not_excuse_new_state_in_an_old_one() {
    let (_warnings, scratch) = (quietly(), Scratch::new());
    let (handle, mut rows) = (std::sync::OnceLock::<typed_table::Handle>::new(), Vec::new());
    let sales = || (1..=3000).map(|amount| Sale { name: "Ann".into(), amount });
    let first = sql!("INSERT INTO o SELECT * FROM t", t: Sale = sales(), o: Sale = |_| handle.wait().stop());
    handle.set(first.handle()).unwrap();
    assert!(first.with_checkpoints(scratch.checkpoints()).run_blocking().unwrap().was_stopped());

    let second = sql!(
        "EXECUTE STATEMENT SET BEGIN
           INSERT INTO o SELECT DISTINCT * FROM t;
           INSERT INTO o SELECT name, -amount FROM t;
         END",
        t: Sale = sales(),
        o: Sale = &mut rows,
    );
    let error =
        second.with_checkpoints(scratch.checkpoints()).assume_stored().run_blocking().unwrap_err();
    assert!(error.to_string().contains("is new, and has missed the rows so far"), "{error}");
}

#[test]
fn a_statement_does_not_take_the_place_of_one_that_has_finished() {
    let (scratch, mut rows) = (Scratch::new(), Vec::new());
    sql!("INSERT INTO o VALUES ('Ann', 1)", o: Sale = &mut rows)
        .with_checkpoints(scratch.checkpoints())
        .assume_stored()
        .run_blocking()
        .unwrap();
    let longer = sql!("INSERT INTO o VALUES ('Bo', 2); INSERT INTO o VALUES ('Ann', 1)", o: Sale = &mut rows);
    let error =
        longer.with_checkpoints(scratch.checkpoints()).assume_stored().run_blocking().unwrap_err();
    assert!(
        error.to_string().contains("it has finished, with other rows for `o`") && rows.len() == 1,
        "{error}"
    );
}

#[test]
fn branches_keep_their_state_when_their_filters_change() {
    let scratch = Scratch::new();
    let first = sql!("SELECT 'a', COUNT(*) FROM t WHERE amount > 0 UNION ALL SELECT 'b', COUNT(*) FROM t WHERE amount > 2", t: Sale = four_sales());
    assert_eq!(scratch.run(first, 4).unwrap()[4..], ["+U[a, 3]", "+I[b, 1]"]);
    let second = sql!("SELECT 'a', COUNT(*) FROM t WHERE amount > 2 UNION ALL SELECT 'b', COUNT(*) FROM t WHERE amount > 3", t: Sale = four_sales());
    assert_eq!(
        scratch.run(second, TO_THE_END).unwrap(),
        ["-U[a, 3]", "+U[a, 4]", "-U[b, 1]", "+U[b, 2]"]
    );
}

#[test]
fn all_of_an_expression_counts_and_no_name_or_order_of_parameters() {
    macro_rules! resumes {
        ($($sql:literal, $a:ident = $first:literal, $b:ident = $second:literal;)*) => {{
            let scratch = Scratch::new();
            [$(scratch.run(sql!($sql, t: Sale = four_sales(), $a: i32 = $first, $b: i32 = $second), 1).is_ok()),*]
        }};
    }
    let outcomes = resumes! {
        "SELECT SUM(amount * :f + :g) FROM t GROUP BY TRIM(LEADING 'A' FROM name)", f = 1, g = 100;
        "SELECT SUM(amount * :f + :g) FROM t GROUP BY TRIM(TRAILING 'A' FROM name)", f = 1, g = 100;
        "SELECT SUM(amount * :f + :g) FROM t GROUP BY TRIM(LEADING 'A' FROM name)", g = 1, f = 100;
        "SELECT SUM(amount * :x + :y) FROM t GROUP BY TRIM(LEADING 'A' FROM name)", y = 100, x = 1;
    };
    assert_eq!(outcomes, [true, false, false, true]);
}
