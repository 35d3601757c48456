//! The splits of another crate's connector.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use table_core::persist::Persist;
use table_runtime::io::background::{Background, Worker};
use table_runtime::io::source::describe::{counted, opaque};
use table_runtime::io::source::{Checkpointed, Positions, Saved, Split, SplitEnumerator};
use table_runtime::{Error, ErrorKind, Result};

use super::thread::{Event, Position, Table};

pub struct NamedSplit {
    pub(super) name: String,
    pub(super) position: Position,
    /// `None` until it is read, and after its end.
    pub(super) events: Option<Worker<Event>>,
}

impl Split for NamedSplit {
    type Position = Position;

    fn id(&self) -> String {
        self.name.clone()
    }

    fn position(&self) -> Position {
        self.position.clone()
    }

    fn seek(&mut self, position: Position) {
        self.position = position;
    }
}

pub struct Enumerator {
    table: Arc<Table>,
    listing: Worker<Vec<String>>,
    /// Whether a checkpoint is wanted as soon as the splits are open, since a reader of an endless table
    /// may start at its latest record.
    fixes_start: bool,
    /// `None` until they have been listed.
    names: Option<std::vec::IntoIter<String>>,
    /// Describes a split that has records beyond the positions of the checkpoint.
    unread: Option<Worker<String>>,
    /// For each split that it has given, how many records were read at the last acknowledgement.
    acknowledged: BTreeMap<String, u64>,
    acknowledgements: Background,
}

impl Enumerator {
    pub(super) fn new(table: Arc<Table>, fixes_start: bool) -> Self {
        let listed = table.clone();
        let listing =
            Worker::new(1, move |handover| listed.splits().map(|names| _ = handover.give(names)));
        Self {
            table,
            listing,
            fixes_start,
            names: None,
            unread: None,
            acknowledged: BTreeMap::new(),
            acknowledgements: Background::default(),
        }
    }
}

impl SplitEnumerator for Enumerator {
    type Split = NamedSplit;

    fn poll_split(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<NamedSplit>>> {
        let names = match &mut self.names {
            Some(names) => names,
            none => {
                none.insert(ready!(self.listing.poll_next(cx))?.unwrap_or_default().into_iter())
            }
        };
        let name = names.next();
        self.acknowledged.extend(name.clone().map(|name| (name, 0)));
        Poll::Ready(Ok(name.map(|name| NamedSplit { name, position: (0, None), events: None })))
    }
}

impl Checkpointed for Enumerator {
    fn restore(&mut self, saved: Saved<'_>, positions: &mut Positions) -> Result<()> {
        let (old, new) = (saved.load::<String>()?, self.table.origin()?);
        if old != new {
            let cause = format!("it has read {old}, and now reads {new}");
            return Err(Error::new(ErrorKind::Checkpoint, cause));
        }
        self.fixes_start = false;
        let (table, positions) = (self.table.clone(), positions.clone());
        self.unread = self.table.code.can_rewind.then(|| {
            Worker::new(1, move |handover| {
                for name in table.splits()? {
                    if table.has_record(&name, &positions.get(&name)?.unwrap_or_default())? {
                        let _ =
                            handover.give(format!("{} has more records", table.place(&name, None)));
                        break;
                    }
                }
                Ok(())
            })
        });
        Ok(())
    }

    fn is_settled(&self) -> bool {
        !self.fixes_start || self.names.is_some()
    }

    fn save(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.table.origin().map(|origin| origin.store(out))
    }

    fn describe_positions(&self, positions: &Positions) -> Vec<(String, String)> {
        let describe = |(name, (records, position)): (&str, Position)| {
            let mut text = counted(records, "record");
            if let Some(bytes) = position.filter(|bytes| !bytes.is_empty()) {
                text = format!("{text}, position {}", opaque(&bytes));
            }
            (name.to_owned(), text)
        };
        positions.with_ids().map(describe).collect()
    }

    fn commit(&mut self, positions: &Positions) {
        for (name, acknowledged) in &mut self.acknowledged {
            if let Ok(Some((records, Some(position)))) = positions.get::<Position>(name)
                && std::mem::replace(acknowledged, records) != records
            {
                let (table, name) = (self.table.clone(), name.clone());
                // The job does not wait for it.
                drop(self.acknowledgements.run(move || {
                    (table.code.acknowledge)(&table.options, &name, &position);
                    Ok(())
                }));
            }
        }
    }

    fn poll_unread(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<String>>> {
        let Some(unread) = &mut self.unread else { return Poll::Ready(Ok(None)) };
        let found = ready!(unread.poll_next(cx));
        self.unread = None;
        Poll::Ready(found)
    }
}
