//! The table in which a commit of appended rows notes itself, so that no run makes it a second time.

use crate::database::{Attempt, ColumnType, Dialect, Failure, RealTable, Session, TableName};

const NAME: &str = "typed_table_commits";

/// The codes for a key that is there already.
pub const DUPLICATE: [&str; 2] = ["23505", "1062"];

/// Names one batch among all that any job writes.
#[derive(Clone)]
pub struct Stamp {
    pub job: String,
    pub run: u64,
    /// The number of the sink in its run, and that of the batch there.
    pub sink: u64,
    pub batch: u64,
}

table_core::persist! { [] Stamp { job, run, sink, batch } }

pub struct Ledger {
    dialect: Dialect,
    quoted: String,
}

impl Ledger {
    /// That of the table's schema. It is created if it is not there.
    pub fn beside(table: &RealTable, dialect: Dialect, session: &mut dyn Session) -> Attempt<Self> {
        let name = TableName { schema: Some(table.schema.clone()), table: NAME.to_owned() };
        let quoted = format!("{}.{NAME}", dialect.quote(&table.schema));
        if session.describe(&name)?.is_none() {
            let sql = format!(
                "CREATE TABLE {quoted} (job VARCHAR(32) NOT NULL, run BIGINT NOT NULL, sink BIGINT NOT NULL, \
                 batch BIGINT NOT NULL, PRIMARY KEY (job, run, sink, batch))"
            );
            // Another sink may have been quicker.
            if let Err(failure) = session.run(&sql)
                && session.describe(&name)?.is_none()
            {
                let cure = format!(
                    "have an owner run `{sql}`, and let the user select, insert and delete there"
                );
                return Err(
                    failure.explained("create the table that makes appending exactly once", &cure)
                );
            }
        }
        Ok(Self { dialect, quoted })
    }

    /// Within a transaction. Returns `false` if the batch has been committed, and the transaction is then of no use.
    /// If another process is committing it, this waits for the outcome.
    pub fn enter(&self, stamp: &Stamp, session: &mut dyn Session) -> Attempt<bool> {
        let (numbers, number) = (
            [stamp.run, stamp.sink, stamp.batch].map(|own| own.to_string()),
            ColumnType::Integer { bits: 64, is_signed: true },
        );
        let parameters: Vec<_> = [(Some(&*stamp.job), &ColumnType::Text)]
            .into_iter()
            .chain(numbers.iter().map(|own| (Some(&**own), &number)))
            .collect();
        let explained = |failure: Failure| {
            failure.explained(
                "note the commit",
                &format!("let the user select, insert and delete in {}", self.quoted),
            )
        };
        let insert = format!(
            "INSERT INTO {} (job, run, sink, batch) VALUES {}",
            self.quoted,
            self.dialect.placeholders(1, 4, 0)
        );
        match session.execute(&insert, &parameters) {
            Err(failure) if failure.has_code(&DUPLICATE) => return Ok(false),
            inserted => inserted.map_err(explained)?,
        }
        // Only the batches of a job's last checkpoint are ever committed again.
        let [job, run, sink, batch] =
            [0, 1, 2, 3].map(|earlier| self.dialect.placeholders(1, 1, earlier));
        let delete = format!(
            "DELETE FROM {} WHERE job = {job} AND (run <> {run} OR sink = {sink} AND batch < {batch})",
            self.quoted
        );
        session.execute(&delete, &parameters).map(|()| true).map_err(explained)
    }
}
