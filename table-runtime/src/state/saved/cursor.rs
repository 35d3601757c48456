//! Reads several runs as one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use std::path::Path;

use super::run::RunReader;
use super::{RecordId, Run};
use crate::Result;

/// Gives the newest record of each id in each chain, by their ids.
pub struct Cursor<'a> {
    directory: &'a Path,
    /// Within a chain, the newest comes first.
    inputs: Vec<Input<'a>>,
    /// The input that comes first, after the id at which it stands or one before that.
    front: Option<(RecordId, usize)>,
    /// The same for the others.
    heads: BinaryHeap<Reverse<(RecordId, usize)>>,
    /// The last id, and its chain.
    last: Option<(RecordId, usize)>,
}

struct Input<'a> {
    reader: RunReader<'a>,
    chain: usize,
    /// Whether the reader has a record that has not been given.
    is_ready: bool,
}

/// An id, and the record that has it or else `None` for a deletion.
type Record<'a> = (RecordId, Option<&'a [u8]>);

impl<'a> Cursor<'a> {
    /// Each chain has its oldest run first. A run is not read before its first id is reached.
    pub fn new(directory: &'a Path, chains: &[&'a [Run]]) -> Self {
        let (mut inputs, mut heads) = (Vec::new(), BinaryHeap::new());
        for (chain, runs) in chains.iter().enumerate() {
            for run in runs.iter().rev() {
                heads.push(Reverse((run.first, inputs.len())));
                inputs.push(Input { reader: RunReader::new(run), chain, is_ready: false });
            }
        }
        let front = heads.pop().map(|head| head.0);
        Self { directory, inputs, front, heads, last: None }
    }

    pub fn read(&mut self) -> Result<Option<Record<'_>>> {
        Ok(self.next_input()?.map(|(id, input)| (id, self.inputs[input].reader.record())))
    }

    /// The next id, and the input that stands at its record.
    #[inline]
    fn next_input(&mut self) -> Result<Option<(RecordId, usize)>> {
        loop {
            let Some((id, number)) = self.front else { return Ok(None) };
            let input = &mut self.inputs[number];
            input.is_ready = !input.is_ready;
            if input.is_ready {
                let next = input.reader.advance(self.directory)?;
                self.move_front(number, next);
            } else if self.last.replace((id, input.chain)) != self.last {
                return Ok(Some((id, number)));
            }
        }
    }

    /// Visits the records that are left, without the deletions.
    pub fn for_each(mut self, visit: &mut dyn FnMut(RecordId, &[u8]) -> Result<()>) -> Result<()> {
        while let Some((mut id, number)) = self.next_input()? {
            // Up to the next id of another input, this one needs no heap.
            let end = self.heads.peek().map(|Reverse((id, _))| *id);
            let input = &mut self.inputs[number];
            let next = loop {
                input.reader.record().map_or(Ok(()), |record| visit(id, record))?;
                match input.reader.advance(self.directory)? {
                    Some(next) if end.is_none_or(|end| next < end) => id = next,
                    next => break next,
                }
            };
            input.is_ready = true;
            self.move_front(number, next);
        }
        Ok(())
    }

    /// The first input has gone on to this id, or has ended.
    #[inline]
    fn move_front(&mut self, input: usize, next: Option<RecordId>) {
        self.front = match next.map(|id| (id, input)) {
            None => self.heads.pop().map(|head| head.0),
            Some(own) => match self.heads.peek_mut() {
                Some(mut head) if head.0 < own => Some(std::mem::replace(&mut head.0, own)),
                _ => Some(own),
            },
        };
    }
}
