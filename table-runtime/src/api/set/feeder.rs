//! Reads an input from Rust into a hub.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Poll};

use table_core::table::Columns;
use table_core::{Change, ChangeKind, Datum, Lend};

use crate::api::source::{
    Pick, ReadAhead, Resumable, Unreadable, ViaChanges, ViaChannel, ViaQuery, ViaStream,
};
use crate::execution::set::{Event, Feeder, Hub, Pace};
use crate::flow::Watermark;
use crate::io::control::Controls;
use crate::io::control::sharing::Flow;
use crate::io::source::{AnySource, AsSplitSource, ReadStatus, ReaderOutput, SplitReader};
use crate::{Result, Summary};

/// How many items of one input a round takes.
const ROUND: usize = 1024;

/// The `Via` of an input whose items are Rust values. An iterator is left out: a restart tells by its columns whether it
/// has the same rows, and a set does not know those.
#[diagnostic::on_unimplemented(
    message = "a set shares only a channel, a stream or a query, and this is a collection or a connector",
    note = "bind a reference to a collection in each query, or make it a stream with `futures::stream::iter`",
    note = "read a connector in a named query, and call `.share()` on that"
)]
pub trait GivesItems {}

macro_rules! gives_items {
    ($($via:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl GivesItems for $via {}
    )*};
}

gives_items!(ViaChannel, ViaStream, Resumable<(), (), ()>, ReadAhead<()>, ViaQuery, ViaChanges);

/// Picks no column, and keeps the struct. Each reader picks its own.
pub struct WholeItem;

impl<T: Columns<Row: Clone + 'static>> Pick<T> for WholeItem {
    type Row = ();

    fn pick(_: &T::Row) -> Result<impl Lend<Value = ()>, Unreadable> {
        Ok(())
    }

    fn add_data(_: &T::Row, _: &mut Vec<Datum>) {}

    fn keep(item: &T::Row) -> Option<Box<dyn Any>> {
        Some(Box::new(item.clone()))
    }
}

pub struct InputFeeder<S, R> {
    source: S,
    hub: Arc<Hub<R>>,
    gathered: Gathered<R>,
}

struct Gathered<R> {
    events: VecDeque<Event<R>>,
    /// It takes no more than this many, unless the last is half an update.
    wanted: usize,
    has_open_update: bool,
}

impl<R: 'static> ReaderOutput<()> for Gathered<R> {
    fn push(&mut self, _: ChangeKind, (): ()) -> Result<()> {
        Ok(())
    }

    fn push_item(&mut self, kind: ChangeKind, item: Box<dyn Any>) {
        let row = item.downcast().expect("the hub has the type of its input");
        self.events.push_back(Event::Row(Change::new(kind, *row)));
        self.has_open_update = kind == ChangeKind::UpdateBefore;
    }

    fn wants_more(&self) -> bool {
        self.events.len() < self.wanted + usize::from(self.has_open_update)
    }

    fn push_watermark(&mut self, watermark: Watermark) -> Result<()> {
        self.events.push_back(Event::Watermark(watermark));
        Ok(())
    }
}

impl<S: AsSplitSource<()>, R: 'static> InputFeeder<S, R> {
    pub fn new(source: S, hub: Arc<Hub<R>>) -> Self {
        Self {
            source,
            hub,
            gathered: Gathered { events: VecDeque::new(), wanted: 0, has_open_update: false },
        }
    }

    /// These inputs have one split.
    fn read(&mut self, wanted: usize, cx: &mut Context<'_>) -> Result<Flow> {
        let source = self.source.source_mut().map_err(Clone::clone)?;
        source.assign(cx)?;
        self.gathered.wanted = wanted;
        Ok(match source.reader.poll_rows(&mut source.assigner.splits, cx, &mut self.gathered)? {
            Poll::Ready(ReadStatus::MoreAvailable) => Flow::Paused,
            Poll::Ready(ReadStatus::Finished) => {
                source.assigner.finish();
                self.gathered.has_open_update = false;
                Flow::Ended
            }
            Poll::Pending => Flow::Quiet,
        })
    }
}

impl<S: AsSplitSource<()> + Send, R: Send + 'static> Feeder for InputFeeder<S, R> {
    fn source(&mut self) -> Result<&mut dyn AnySource> {
        self.source.source_mut().map(|source| source as _).map_err(Clone::clone)
    }

    fn feed(&mut self, pace: Pace, cx: &mut Context<'_>) -> Result<Flow> {
        let mut flow = Flow::Paused;
        if pace == Pace::Freely {
            flow = self.read(ROUND, cx)?;
        }
        while flow == Flow::Paused && self.gathered.events.len() < ROUND && !self.is_settled() {
            flow = self.read(self.gathered.events.len() + 1, cx)?;
        }
        self.hub.fill(|| Ok(self.gathered.events.pop_front())).map(|()| flow)
    }

    fn is_settled(&mut self) -> bool {
        !self.gathered.has_open_update && self.source().is_ok_and(|source| source.is_settled())
    }

    fn controls(&self) -> Controls {
        let mut controls = Controls::default();
        self.source.source().iter().for_each(|source| source.reader.controls(&mut controls));
        controls
    }

    fn report(&self, summary: &mut Summary) {
        self.source.source().iter().for_each(|source| source.reader.report(summary));
    }
}
