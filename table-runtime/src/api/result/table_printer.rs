//! The output that prints changes as a table.

use std::task::{Context, Poll};

use table_core::{ChangeKind, Schema, Value};
use unicode_width::UnicodeWidthStr;

use crate::Result;
use crate::execution::Output;
use crate::flow::Receiver;
use crate::io::sink::{Backpressure, Flush, Sink};
use crate::io::stdout::Stdout;

/// Rows are held back so that the columns can be made as wide as their values. A busy query
/// prints them once this many are held, or once it has been asked to flush this often.
const HOLD_LIMIT: usize = 1000;
/// Rows that take this much memory are printed without waiting for a flush.
const HELD_BYTES_LIMIT: usize = 4 << 20;

pub(crate) struct TablePrinter {
    header: Vec<String>,
    right_aligned: Vec<bool>,
    /// Empty until the header is printed.
    widths: Vec<usize>,
    held: Vec<Vec<String>>,
    held_bytes: usize,
    flushes_put_off: usize,
    is_closed: bool,
    stdout: Stdout,
}

impl TablePrinter {
    pub fn new(schema: &Schema) -> Self {
        let columns = schema.columns().iter();
        let named = columns.map(|c| (printable(c.name()), c.data_type().kind.is_numeric()));
        let (header, right_aligned) = [("op".to_owned(), false)].into_iter().chain(named).unzip();
        Self {
            header,
            right_aligned,
            widths: Vec::new(),
            held: Vec::new(),
            held_bytes: 0,
            flushes_put_off: 0,
            is_closed: false,
            stdout: Stdout::new(std::io::stdout()),
        }
    }

    fn hold(&mut self, cells: &[String]) -> Result<()> {
        self.held.push(cells.iter().map(|cell| printable(cell)).collect());
        self.held_bytes += cells.iter().map(|cell| size_of::<String>() + cell.len()).sum::<usize>();
        if self.held_bytes >= HELD_BYTES_LIMIT {
            self.print_held()?;
        }
        Ok(())
    }

    /// A value that is wider than its column starts a new header, and is never cut short.
    fn print_held(&mut self) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        let needed = |column: usize| {
            let cells = held.iter().chain([&self.header]).map(|row| row[column].width());
            cells.chain(self.widths.get(column).copied()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.header.len()).map(needed).collect();
        if widths != self.widths {
            self.widths = widths;
            self.print_rule();
            self.print_line(&self.header.clone());
            self.print_rule();
        }
        (self.held_bytes, self.flushes_put_off) = (0, 0);
        // One wide value pads every line, so the text can be far larger than the cells.
        held.iter().try_for_each(|row| {
            self.print_line(row);
            self.stdout.block_if_overfull()
        })
    }

    fn print_rule(&mut self) {
        let out = self.stdout.text();
        out.extend(self.widths.iter().map(|width| format!("+{}", "-".repeat(width + 2))));
        out.push_str("+\n");
    }

    fn print_line(&mut self, cells: &[String]) {
        let out = self.stdout.text();
        for ((cell, width), &right_aligned) in
            cells.iter().zip(&self.widths).zip(&self.right_aligned)
        {
            let padding = " ".repeat(width - cell.width());
            let [left, right] = if right_aligned { [&padding, cell] } else { [cell, &padding] };
            out.extend(["| ", left, right, " "]);
        }
        out.push_str("|\n");
    }
}

/// Line ends would break the table, and other control characters would drive the terminal.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

impl<R: Value> Receiver<R> for TablePrinter {
    fn row(&mut self, kind: ChangeKind, row: R::Ref<'_>) -> Result<()> {
        let mut cells = vec![kind.to_string()];
        R::print_cells(row, &mut cells);
        self.hold(&cells)
    }
}

impl Sink for TablePrinter {
    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        let has_rows = !self.held.is_empty() || !self.widths.is_empty();
        match occasion {
            Flush::Busy if self.held.len().max(self.flushes_put_off) < HOLD_LIMIT => {
                self.flushes_put_off += 1;
            }
            Flush::Busy | Flush::Idle | Flush::Checkpoint if has_rows => self.print_held()?,
            Flush::End | Flush::Failure
                if !self.is_closed && (has_rows || occasion == Flush::End) =>
            {
                self.is_closed = true;
                self.print_held()?;
                if has_rows {
                    self.print_rule();
                }
            }
            _ => {}
        }
        self.stdout.poll_flush(cx, occasion)
    }
}

impl<R: Value> Output<R> for TablePrinter {
    fn sink(&mut self) -> Option<&mut dyn Sink> {
        Some(self)
    }

    #[inline]
    fn has_outgoing(&self) -> bool {
        self.stdout.is_full()
    }

    fn poll_deliver(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.stdout.poll_room(cx)
    }
}
