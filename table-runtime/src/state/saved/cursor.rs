//! Reads several runs as one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::path::Path;

use super::run::RunReader;
use super::{RecordId, Run};
use crate::Result;

/// Gives the newest record of each id in each chain, by their ids.
pub struct Cursor<'a> {
    directory: &'a Path,
    /// Within a chain, the newest comes first.
    inputs: Vec<Input<'a>>,
    /// The id at which each input stands, or one before it.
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
        Self { directory, inputs, heads, last: None }
    }

    pub fn read(&mut self) -> Result<Option<Record<'_>>> {
        let (id, input) = loop {
            let Some(mut head) = self.heads.peek_mut() else { return Ok(None) };
            let (id, number) = head.0;
            let input = &mut self.inputs[number];
            input.is_ready = !input.is_ready;
            if input.is_ready {
                match input.reader.advance(self.directory)? {
                    Some(next) => head.0.0 = next,
                    None => drop(PeekMut::pop(head)),
                }
            } else if self.last.replace((id, input.chain)) != self.last {
                break (id, number);
            }
        };
        Ok(Some((id, self.inputs[input].reader.record())))
    }

    /// Visits the records that are left, without the deletions.
    pub fn for_each(mut self, visit: &mut dyn FnMut(RecordId, &[u8]) -> Result<()>) -> Result<()> {
        while let Some((id, record)) = self.read()? {
            record.map_or(Ok(()), |record| visit(id, record))?;
        }
        Ok(())
    }
}
