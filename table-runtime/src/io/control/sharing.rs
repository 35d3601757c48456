//! What a set of queries knows of one shared input or query, whatever its rows are.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::flow::lock;
use crate::io::source::Backlog;

pub struct Sharing {
    /// Whether it is a query whose rows update. A reader that has missed some cannot take the rest.
    pub updates: bool,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    /// The name under which the set has what gives the rows. `None` until that set starts.
    pub feeder: Option<&'static str>,
    /// How many rows and watermarks it has given in this run.
    pub given: u64,
    pub flow: Flow,
    pub backlog: Backlog,
    /// Whether it is a query that does not watch its inputs for silence.
    pub ignores_silence: bool,
    /// `None` for one that has been dropped.
    pub readers: Vec<Option<Reader>>,
}

/// Why there are no further rows.
#[derive(Default, Clone, Copy, PartialEq)]
pub enum Flow {
    /// Their source has not been asked, so the wait is no silence.
    #[default]
    Paused,
    Quiet,
    Ended,
}

#[derive(Default)]
pub struct Reader {
    /// The number of the next row or watermark that it takes.
    pub position: u64,
    pub has_ended: bool,
    /// Whether its query is in the set.
    pub is_open: bool,
}

impl Sharing {
    pub fn new(updates: bool) -> Self {
        Self { updates, state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl State {
    /// The position of the reader that is furthest behind.
    pub fn slowest(&self) -> u64 {
        self.readers.iter().flatten().map(|reader| reader.position).min().unwrap_or(self.given)
    }

    fn reader(&mut self, number: usize) -> &mut Reader {
        self.readers[number].as_mut().expect("its cursor lives")
    }
}

/// One reader's place in a [`Sharing`]. The others no longer wait for it once it is dropped.
pub struct Cursor(pub Reading);

/// Names a [`Cursor`].
#[derive(Clone)]
pub struct Reading {
    pub sharing: Arc<Sharing>,
    number: usize,
}

impl Reading {
    /// Whether it has rows to take, or the end.
    pub fn has_backlog(&self) -> bool {
        let state = self.sharing.state();
        let is_behind = |own: &Reader| {
            own.position < state.given || state.flow == Flow::Ended && !own.has_ended
        };
        state.readers[self.number].as_ref().is_some_and(is_behind)
    }
}

impl Cursor {
    pub fn new(sharing: &Arc<Sharing>) -> Self {
        let mut state = sharing.state();
        let position = state.given;
        state.readers.push(Some(Reader { position, ..Reader::default() }));
        Self(Reading { sharing: sharing.clone(), number: state.readers.len() - 1 })
    }

    pub fn with<T>(&self, change: impl FnOnce(&mut Reader) -> T) -> T {
        change(self.0.sharing.state().reader(self.0.number))
    }

    pub fn position(&self) -> u64 {
        self.with(|own| own.position)
    }

    /// With `has_all`, it returns why there is no more.
    pub fn move_to(&self, position: u64, has_all: bool) -> Option<Flow> {
        let mut state = self.0.sharing.state();
        let flow = has_all.then_some(state.flow);
        let own = state.reader(self.0.number);
        (own.position, own.has_ended) = (position, flow == Some(Flow::Ended));
        flow
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        self.0.sharing.state().readers[self.0.number] = None;
    }
}
