//! The sending ends of all exchanges of one copy of a graph.

use std::cell::{Cell, OnceCell};

use super::backpressure::PIECE_BYTES;
use super::batch::Batch;
use super::packet::{Packet, Payload, Piece};
use super::stamp::Stamper;
use super::{ExchangeSpec, Layout, Replica};
use crate::Result;
use crate::flow::time::Now;

/// The sending end of an exchange, whatever the type of its rows.
pub trait Writer {
    /// It is called before any row. Rows that could be combined go one by one if `is_exact`.
    fn open(&self, spec: &ExchangeSpec, workers: usize, is_exact: bool);

    /// Sets the worker for the rows that may go to any.
    fn spread_to(&self, _worker: usize) {}

    /// Buffers what it has held back until the end of the epoch, and returns the size of those rows.
    fn end_epoch(&self, stamper: &Stamper) -> usize;

    /// Gives each batch that is not empty, with the worker that it is for.
    fn take(&self, give: &mut dyn FnMut(usize, Batch));
}

/// A graph's writers, which generated code lists in the order of [`Layout::exchanges`].
pub trait Writers {
    fn each(&self, visit: &mut dyn FnMut(usize, &dyn Writer));
}

/// Takes a piece that has filled up in the middle of an epoch, with the stamp of its last message.
/// It may wait for room.
pub(super) type Downstream = Box<dyn Fn(Piece, Vec<u64>) -> Result<()> + Send>;

/// Operators borrow it shared, so that the row that fills one buffer can flush them all. A receiver
/// can only go on once it has all messages up to some stamp, from every exchange.
pub struct Exchanges<W: ?Sized = dyn Writers> {
    pub(super) stamper: Stamper,
    buffered_bytes: Cell<usize>,
    opened: OnceCell<Opened>,
    pub writers: W,
}

struct Opened {
    layout: &'static Layout,
    now: Option<Now>,
    downstream: Downstream,
}

impl<W> Exchanges<W> {
    pub fn new(writers: W) -> Self {
        let (stamper, buffered_bytes, opened) = Default::default();
        Self { stamper, buffered_bytes, opened, writers }
    }

    /// An input's record, or a signal before it, is about to enter the graph.
    #[inline(always)]
    pub fn begin(&self, first_word: u64) {
        self.stamper.begin(first_word);
    }
}

impl Exchanges {
    /// `graph` is the one that they belong to.
    pub(super) fn open(
        &self,
        graph: &dyn Replica,
        (worker, workers): (usize, usize),
        is_exact: bool,
        downstream: Downstream,
    ) {
        let (layout, now) = (graph.layout(), graph.context().now().cloned());
        self.stamper.worker.set(worker);
        self.opened.get_or_init(|| Opened { layout, now, downstream });
        self.writers.each(&mut |number, writer| {
            writer.open(&layout.exchanges[number], workers, is_exact);
            writer.spread_to(worker);
        });
    }

    /// Counts what a writer has just buffered, and sends a piece if that is enough. No writer may be borrowed.
    #[inline(always)]
    pub(super) fn note_buffered(&self, bytes: usize) -> Result<()> {
        self.buffered_bytes.update(|before| before + bytes);
        if self.buffered_bytes.get() < PIECE_BYTES { Ok(()) } else { self.send_piece() }
    }

    #[cold]
    fn send_piece(&self) -> Result<()> {
        (self.opened().downstream)(self.take_piece(), self.stamper.last_stamp())
    }

    fn opened(&self) -> &Opened {
        self.opened.get().expect("a graph's exchanges are opened before it is cut at them")
    }

    /// Takes all that is buffered.
    pub(super) fn take_piece(&self) -> Piece {
        let Opened { layout, now, .. } = self.opened();
        let (mut packets, millis) = (Vec::new(), now.as_ref().map_or(0, Now::millis));
        self.writers.each(&mut |exchange, writer| {
            writer.take(&mut |worker, batch| {
                let batch = Payload::Batch(Batch { exchange, millis, ..batch });
                packets.push(Packet::new(worker, layout.exchanges[exchange].level, batch));
            });
        });
        Piece { packets, bytes: self.buffered_bytes.take() }
    }

    /// Takes the last piece of an epoch.
    pub(super) fn end_epoch(&self) -> Piece {
        self.stamper.move_to_end_of_epoch();
        self.writers.each(&mut |_, writer| {
            self.buffered_bytes.update(|before| before + writer.end_epoch(&self.stamper));
        });
        self.stamper.begin_epoch();
        self.take_piece()
    }
}
