//! Whether a job that may have changed can go on with the outputs of its checkpoint.

use table_core::fingerprint;

use super::manifest::{Contents, Named};
use super::matching::Objection;

/// What a checkpoint says of a job's outputs.
#[derive(Default)]
pub struct Outputs {
    /// The table of each `INSERT`, or an empty name for the result, and the identity of its rows.
    pub sinks: Vec<(String, u64)>,
    /// One for each of those. Format 1 has none.
    pub details: Vec<OutputDetails>,
    /// The name of each sink's table that is a directory or a topic, and that directory or topic.
    pub destinations: Vec<(String, String)>,
    /// A hash of all that the job computes, with every filter and parameter.
    pub job: u64,
}

pub struct OutputDetails {
    pub columns: Vec<Named>,
    /// The positions of the columns that identify a row.
    pub key: Option<Vec<usize>>,
    pub updates: bool,
    /// See [`OutputOutline`](super::OutputOutline).
    pub timing: u64,
    pub filters: u64,
    pub rows: u64,
}

impl Outputs {
    /// The place of a table's `INSERT`, if it has just one.
    pub fn only_insert(&self, table: &str) -> Option<usize> {
        let mut own = (0..self.sinks.len()).filter(|&at| self.sinks[at].0 == table);
        own.next().filter(|_| own.next().is_none())
    }

    /// The details of today's output `sink` in `old`. A table's `INSERT`s are taken in their order.
    pub fn former<'a>(&self, sink: usize, old: &'a Self) -> Option<&'a OutputDetails> {
        let table = &self.sinks[sink].0;
        let earlier = self.sinks[..sink].iter().filter(|(own, _)| own == table).count();
        let mut own = old.sinks.iter().zip(&old.details).filter(|((own, _), _)| own == table);
        own.nth(earlier).map(|(_, details)| details)
    }
}

/// For a query that only inserts, and that another reads: that one may hold what it has given so far.
pub fn redefinitions(old: &OutputDetails, new: &OutputDetails) -> Vec<Objection> {
    let has_same_width = old.columns.len() == new.columns.len();
    let redefined = new.columns.iter().enumerate().filter(|(at, column)| {
        let by_name = || old.columns.iter().find(|own| own.name == column.name);
        let by_position = old.columns.get(*at).filter(|_| has_same_width);
        by_position.into_iter().chain(by_name()).any(|former| former.identity != column.identity)
    });
    let objection = |(_, Named { name, identity }): (usize, &Named)| {
        let difference = format!(
            "the column `{name}` is computed in another way now, and the query that reads it has had the old values"
        );
        Objection::new(*identity, difference)
    };
    let other_rows = (old.rows != new.rows).then(|| {
        let difference =
            "a query gives other rows now, and the query that reads it has had the old ones";
        Objection::new(new.rows, difference.to_owned())
    });
    other_rows.into_iter().chain(redefined.map(objection)).collect()
}

/// What a message calls the sink of this table.
pub fn describe_sink(table: &str) -> String {
    if table.is_empty() { "its result".to_owned() } else { format!("`{table}`") }
}

/// `retracts` says whether a table gets retractions of rows from before the checkpoint, and `is_put_right` whether it
/// gets the difference between its old rows and its new ones.
pub fn objections(
    (old, has_finished): (&Outputs, bool),
    new: &Outputs,
    is_put_right: impl Fn(&str) -> bool,
    retracts: impl Fn(&str) -> bool,
) -> Vec<Objection> {
    const RUN_AGAIN: &str = "to run it again, remove its directory";

    // An id is that of one change, so that a setting which is left in place allows no later one.
    let id_of = |text: String| fingerprint(text.as_bytes());
    let mut objections = Vec::new();
    for sink @ (name, identity) in old.sinks.iter().filter(|sink| !new.sinks.contains(sink)) {
        let (id, rows) = (id_of(name.clone()), describe_sink(name));
        objections.extend(if new.sinks.iter().all(|(own, _)| *own != sink.0) {
            Some(Objection::new(id, format!("it no longer gives rows to {rows}")))
        } else if has_finished {
            // Another statement may have come to stand in this one's place, and would be taken for done.
            Some(Objection::new(
                id,
                format!("it has finished, with other rows for {rows}; {RUN_AGAIN}"),
            ))
        } else {
            let difference = format!(
                "{rows} now has other columns, conditions or parameter values, \
                 so the job would retract rows that it has never given"
            );
            (retracts(name) && !is_put_right(name))
                .then(|| Objection::new(id_of(format!("{name} {identity}")), difference))
        });
    }
    for destination @ (name, place) in &old.destinations {
        let is_kept = new.sinks.iter().any(|(own, _)| own == name);
        if is_kept && !new.destinations.contains(destination) && (has_finished || retracts(name)) {
            let harm = match has_finished {
                true => format!("and the job has finished; {RUN_AGAIN}"),
                false => "which has the rows that the job will retract".to_owned(),
            };
            let difference = format!("`{name}` no longer goes to {place}, {harm}");
            objections.push(Objection::new(id_of(format!("{name} {place}")), difference));
        }
    }
    if objections.is_empty() && has_finished && old.job != new.job {
        let difference = format!(
            "it has finished, with other filters, parameter values or `INSERT`s; {RUN_AGAIN}"
        );
        objections.push(Objection::new(old.job, difference));
    }
    objections
}

/// For a query that only assigns windows, and leaves it to the query that reads it to hold them open.
pub fn other_windows(saved: &Contents, new: &Outputs) -> Vec<Objection> {
    let changed = saved.outputs.sinks.iter().filter(|sink| !new.sinks.contains(sink));
    let difference = "a query that it reads now gives windows of another length, or other columns, \
                      and the windows that are open would lack rows";
    changed.map(|(_, identity)| Objection::new(*identity, difference.to_owned())).collect()
}
