//! Holds the rows of a shared input or query until each of its readers has taken them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use table_core::Change;

use crate::Result;
use crate::flow::{Watermark, lock};
use crate::io::control::sharing::{Cursor, Flow, Sharing};

pub enum Event<R> {
    Row(Change<R>),
    Watermark(Watermark),
}

pub struct Hub<R> {
    pub(crate) sharing: Arc<Sharing>,
    /// The number of the first event, and the events that some reader has still to take.
    events: Mutex<(u64, VecDeque<Event<R>>)>,
}

impl<R> Hub<R> {
    pub(crate) fn new(updates: bool) -> Arc<Self> {
        Arc::new(Self { sharing: Arc::new(Sharing::new(updates)), events: Mutex::default() })
    }

    /// Adds the events that `next` gives. Outside a set that runs, nobody would take them, so they are dropped.
    pub(crate) fn fill(&self, mut next: impl FnMut() -> Result<Option<Event<R>>>) -> Result<()> {
        let ((first, events), mut state) = (&mut *lock(&self.events), self.sharing.state());
        let taken = state.slowest() - *first;
        events.drain(..taken as usize);
        *first += taken;
        while let Some(event) = next()? {
            if state.feeder.is_some() {
                events.push_back(event);
                state.given += 1;
            }
        }
        Ok(())
    }

    pub(crate) fn subscribe(self: &Arc<Self>) -> Subscriber<R> {
        Subscriber { cursor: Cursor::new(&self.sharing), hub: self.clone() }
    }
}

/// One reader of a hub.
pub struct Subscriber<R> {
    hub: Arc<Hub<R>>,
    pub(crate) cursor: Cursor,
}

impl<R> Subscriber<R> {
    /// Lends `take` the next events while it returns `true`. Returns how the hub stands once all are taken, or else `None`.
    pub(crate) fn read(
        &self,
        mut take: impl FnMut(&Event<R>) -> Result<bool>,
    ) -> Result<Option<Flow>> {
        let ((first, events), start) = (&*lock(&self.hub.events), self.cursor.position());
        let mut next = start;
        let mut unread = events.range((start - first) as usize..);
        let wants_more = loop {
            let Some(event) = unread.next() else { break true };
            next += 1;
            if !take(event)? {
                break false;
            }
        };
        Ok(self.cursor.move_to(next, wants_more))
    }
}
