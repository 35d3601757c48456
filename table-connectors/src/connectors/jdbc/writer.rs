//! Writes each batch in one transaction, on the sink's thread.

use table_core::connector::Direction;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, Result};

use super::batch::Batch;
use super::ledger::{DUPLICATE, Ledger};
use super::statements::{OTHER_KEY, Statements, Step};
use crate::database::{Attempt, Failure, Link, RealTable, Session, TableName, lines};

pub struct Writer {
    link: Link,
    name: TableName,
    table: RealTable,
    ledger: Option<Ledger>,
    /// Whether a commit whose outcome is unknown may be made again, even if it appends.
    may_repeat: bool,
}

impl Writer {
    pub fn new(link: Link, name: TableName, may_repeat: bool) -> Self {
        Self { link, name, table: RealTable::default(), ledger: None, may_repeat }
    }

    /// Fails unless the table is as it is declared.
    pub fn check(&mut self, scan: &Scan, needs_ledger: bool) -> Result<()> {
        let Self { link, name, .. } = self;
        (self.table, self.ledger) = link.retrying(|link| {
            let table = name.describe(link.session()?)?;
            table.refuse(&table.differences(scan, Direction::Write))?;
            let ledger = needs_ledger
                .then(|| Ledger::beside(&table, link.server.dialect, link.session()?))
                .transpose()?;
            Ok((table, ledger))
        })?;
        Ok(())
    }

    pub fn commit(&mut self, batch: &Batch) -> Result<()> {
        let Self { link, table, ledger, may_repeat, .. } = self;
        link.retrying(|link| {
            let (dialect, session) = (link.server.dialect, link.session()?);
            let statements = Statements::new(dialect, table, batch)?;
            statements.check_times(&batch.rows)?;
            if batch.stamp.is_some() && ledger.is_none() {
                *ledger = Some(Ledger::beside(table, dialect, session)?);
            }
            session.run("BEGIN")?;
            if let Some((ledger, stamp)) = ledger.as_ref().zip(batch.stamp.as_ref())
                && !ledger.enter(stamp, session)?
            {
                return session.run("ROLLBACK");
            }
            match statements.run_all(batch, session) {
                // Only the order of the keys can make a batch fail that succeeds row by row.
                Err(refusal @ Failure::Refused { .. }) => {
                    write_row_by_row(&statements, batch, session)?;
                    if batch.key.is_empty() {
                        return Err(refusal);
                    }
                }
                written => written?,
            }
            let is_repeatable = *may_repeat || batch.stamp.is_some() || !batch.key.is_empty();
            session.run("COMMIT").map_err(|failure| match failure {
                Failure::Transient(cause) if !is_repeatable => Failure::fatal(format!(
                    "it is not known whether the last rows were committed: {cause}; a job with checkpoints finds that out"
                )),
                other => other,
            })
        })
    }
}

/// Writes the batch again, in a new transaction, and fails with the row that the server refuses. A row whose unique
/// value another still has waits until that one has been written.
fn write_row_by_row(
    statements: &Statements<'_>,
    batch: &Batch,
    session: &mut dyn Session,
) -> Attempt<()> {
    session.run("ROLLBACK")?;
    session.run("BEGIN")?;
    let mut attempt = |step, lines: &[&str]| {
        session.run("SAVEPOINT attempt")?;
        let refusal = match statements.run(step, lines, session) {
            Err(Failure::Refused { code, message }) => Some((code, message)),
            written => written.map(|()| None)?,
        };
        if refusal.is_some() {
            session.run("ROLLBACK TO SAVEPOINT attempt")?;
        }
        session.run("RELEASE SAVEPOINT attempt").map(|()| refusal)
    };
    for (step, all) in [(Step::Delete, &batch.deleted_keys), (Step::Write, &batch.rows)] {
        let mut chunks = Vec::from_iter(statements.chunks(all));
        while !chunks.is_empty() {
            let (count, mut waiting) = (chunks.iter().map(Vec::len).sum::<usize>(), Vec::new());
            for chunk in chunks {
                if chunk.len() > 1 && attempt(step, &chunk)?.is_none() {
                    continue;
                }
                for line in chunk {
                    let Some((code, message)) = attempt(step, &[line])? else { continue };
                    let error = refusal(step, line, &code, &message);
                    if batch.key.is_empty() || !(DUPLICATE.contains(&&*code) || code == OTHER_KEY) {
                        return Err(error.into());
                    }
                    waiting.push((line, error));
                }
            }
            if waiting.len() == count {
                return Err(waiting.swap_remove(0).1.into());
            }
            // The other way round, a chain of such rows takes one more pass and not one for each.
            chunks = waiting.iter().rev().map(|(line, _)| vec![*line]).collect();
        }
    }
    Ok(())
}

fn refusal(step: Step, line: &str, code: &str, message: &str) -> Error {
    let what = match step {
        Step::Delete => "to delete the key",
        Step::Write => "the row",
    };
    let why = match code {
        OTHER_KEY => {
            "it would overwrite a row with another key, which has one of its unique values or differs only in \
                      letter case or accents; for the latter, give the key's column `COLLATE utf8mb4_bin`"
        }
        _ => message,
    };
    Error::new(
        ErrorKind::Output,
        format!("the server refuses {what} {}: {why}", lines::shown(line)),
    )
}
