//! Which steps of a table's scans run once for all of them.

use table_planner::bindings::{Bindings, Features};
use table_planner::physical::Job;
use table_planner::source::Source;

fn job(settings: &str, view: &str, inserts: &[&str]) -> Job {
    let inserts: String = inserts.iter().map(|query| format!("INSERT INTO o {query};")).collect();
    let script = format!(
        "{settings}
         CREATE TABLE t (k INT, n INT) WITH ('connector' = 'filesystem', 'path' = 't', 'format' = 'csv');
         CREATE TABLE o (n INT) WITH ('connector' = 'print');
         CREATE VIEW v AS {view};
         EXECUTE STATEMENT SET BEGIN {inserts} END"
    );
    let bindings = Bindings { features: Features::ALL, ..crate::bindings() };
    table_planner::compile(&Source::file("test.sql", &script), &bindings).unwrap().jobs.remove(0)
}

fn forks(job: &Job) -> Vec<(&str, usize)> {
    let forks = job.nodes.iter().filter(|node| node.consumers.len() > 1);
    forks.map(|node| (node.label.as_str(), node.consumers.len())).collect()
}

const VIEW: &str = "SELECT * FROM t WHERE 10 / k > 1";

#[test]
fn the_filter_of_a_view_runs_once_and_each_insert_keeps_its_own() {
    let job = job("", VIEW, &["SELECT k FROM v", "SELECT MAX(n) FROM v WHERE n > 0"]);
    assert_eq!(
        job.explain,
        "\
Sink(o, print; n) [append-only]
  Calc(WHERE (10 / k) > 1) [shared]
    Scan(t; k, n)
Sink(o, print; n) [updating]
  GroupAggregate(by []; max = MAX(n)) [updating]
    Calc(WHERE n > 0)
      Calc(WHERE (10 / k) > 1) [shared]
        Scan(t; k, n)
"
    );
}

#[test]
fn nothing_is_shared_that_a_reader_could_notice() {
    let (twice, between) =
        (["SELECT k FROM v"; 2], ["SELECT k FROM v", "SELECT k FROM t", "SELECT k FROM v"]);
    assert_eq!(forks(&job("", VIEW, &twice)).len(), 1);
    for job in [
        job("", VIEW, &between),
        job("", "SELECT * FROM t WHERE RAND() < 0.5", &twice),
        job("SET 'table.exec.on-error' = 'set-aside';", VIEW, &twice),
    ] {
        assert_eq!(forks(&job), [], "{}", job.explain);
    }
}

#[test]
fn one_more_reader_changes_no_identity() {
    let identity = |inserts: &[&str]| {
        let parts = job("", VIEW, inserts).parts.into_iter();
        let own =
            parts.filter(|part| part.kind.is_operator_with_state()).find_map(|part| part.identity);
        own.map(|own| (own.exact, own.loose, own.branch)).unwrap()
    };
    assert_eq!(
        identity(&["SELECT MAX(n) FROM v"]),
        identity(&["SELECT k FROM v", "SELECT MAX(n) FROM v"])
    );
}
