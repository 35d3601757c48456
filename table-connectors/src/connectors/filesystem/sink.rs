//! Encodes rows, and decides when a part file is complete.

use std::path::{Component, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use super::{Location, descriptor as filesystem};
use futures_timer::Delay;
use table_core::{ChangeKind, Datum};
use table_runtime::Result;
use table_runtime::io::background::Remote;
use table_runtime::io::sink::{BACKLOG_LIMIT, Flush, Guarantee, JobRun, RowSink, Sink};
use table_runtime::io::source::{JobStart, Scan, Written};

use super::parts::Parts;
use crate::codec::{self, Encoder};

/// A timer is set for at most this long, and then anew.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub struct FileSink {
    encoder: Encoder,
    parts: Remote<Parts>,
    policy: RollingPolicy,
    backlog: Vec<u8>,
    /// The places in the backlog where a part ends.
    cuts: Vec<usize>,
    open: Option<OpenPart>,
    timer: Option<Delay>,
    root: PathBuf,
}

struct RollingPolicy {
    size: u64,
    age: Duration,
    inactivity: Duration,
}

struct OpenPart {
    size: u64,
    started: Instant,
    /// `None` if it has had a row since the last flush.
    quiet_since: Option<Instant>,
}

impl RowSink for FileSink {
    type Setup = Location;

    const GUARANTEE: Guarantee = Guarantee::ExactlyOnce { protocol: "part files" };

    fn declare_setup(location: &Location, start: &mut JobStart) {
        start.written.push(Written::Parts(location.path.clone()));
    }

    fn destination(location: &Location) -> Option<String> {
        let parts = location.path.components().filter(|part| *part != Component::CurDir);
        Some(parts.collect::<PathBuf>().display().to_string())
    }

    fn open(
        Location { path, options }: &Location,
        scan: &Scan,
        run: Option<&JobRun>,
    ) -> Result<Self> {
        let encoder = Encoder::new(options, codec::fields(&scan.columns))?;
        let mut parts = Remote::new(Parts::new(path.clone(), run));
        parts.start(Parts::make_directory);
        let policy = RollingPolicy {
            size: options.size(filesystem::FILE_SIZE).unwrap_or(u64::MAX),
            age: options.duration(filesystem::ROLLOVER).unwrap_or(Duration::MAX),
            inactivity: options.duration(filesystem::INACTIVITY).unwrap_or(Duration::MAX),
        };
        Ok(Self {
            encoder,
            parts,
            policy,
            backlog: Vec::new(),
            cuts: Vec::new(),
            open: None,
            timer: None,
            root: path.clone(),
        })
    }

    fn write(&mut self, kind: ChangeKind, row: &[Datum]) -> Result<()> {
        let start = self.backlog.len();
        let begun =
            if self.open.is_none() { self.encoder.begin(&mut self.backlog) } else { Ok(()) };
        let (before, row) = (self.backlog.len(), row.iter().collect::<Vec<_>>());
        if let Err(error) = begun.and_then(|()| self.encoder.record(kind, &row, &mut self.backlog))
        {
            self.backlog.truncate(start);
            return Err(error.in_file(&self.root));
        }
        let open = self.open.get_or_insert_with(|| OpenPart {
            size: 0,
            started: Instant::now(),
            quiet_since: None,
        });
        (open.size, open.quiet_since) = (open.size + (self.backlog.len() - before) as u64, None);
        if open.size >= self.policy.size {
            self.cut()?;
        }
        Ok(())
    }
}

impl FileSink {
    fn cut(&mut self) -> Result<()> {
        self.timer = None;
        if self.open.take().is_some() {
            self.encoder.finish(&mut self.backlog).map_err(|error| error.in_file(&self.root))?;
            self.cuts.push(self.backlog.len());
        }
        Ok(())
    }

    /// Ends the open part if its time is up, and else has the job woken when it may be.
    fn keep_time(&mut self, cx: &mut Context<'_>) -> Result<()> {
        while let Some(open) = &mut self.open {
            let quiet = open.quiet_since.get_or_insert_with(Instant::now).elapsed();
            let left = self
                .policy
                .age
                .saturating_sub(open.started.elapsed())
                .min(self.policy.inactivity.saturating_sub(quiet));
            if left.is_zero() {
                return self.cut();
            }
            if Pin::new(self.timer.get_or_insert_with(|| Delay::new(left.min(LONGEST_WAIT))))
                .poll(cx)
                .is_pending()
            {
                break;
            }
            self.timer = None;
        }
        Ok(())
    }

    fn poll_write_all(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        ready!(self.parts.poll_idle(cx))?;
        if !(self.backlog.is_empty() && self.cuts.is_empty()) {
            let (bytes, cuts) = (std::mem::take(&mut self.backlog), std::mem::take(&mut self.cuts));
            self.parts.start(move |parts| {
                let mut start = 0;
                for cut in cuts {
                    parts.write(&bytes[start..cut])?;
                    parts.complete()?;
                    start = cut;
                }
                parts.write(&bytes[start..])
            });
        }
        self.parts.poll_idle(cx)
    }
}

impl Sink for FileSink {
    #[inline]
    fn backlog(&self) -> usize {
        self.backlog.len()
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>, occasion: Flush) -> Poll<Result<()>> {
        match occasion {
            Flush::Checkpoint | Flush::End => self.cut()?,
            Flush::Busy | Flush::Idle => self.keep_time(cx)?,
            Flush::Failure => {}
        }
        match self.poll_write_all(cx) {
            Poll::Pending if occasion == Flush::Busy && self.backlog.len() < BACKLOG_LIMIT => {
                Poll::Ready(Ok(()))
            }
            outcome => outcome,
        }
    }

    fn poll_prepare(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Vec<u8>>>> {
        self.parts.poll_idle(cx).map_ok(|()| self.parts.get_mut().and_then(Parts::prepare))
    }

    fn poll_commit(&mut self, cx: &mut Context<'_>, prepared: &[u8]) -> Poll<Result<()>> {
        let prepared = prepared.to_vec();
        self.parts.poll_call(cx, move |parts| parts.commit(&prepared))
    }

    fn poll_abort(&mut self, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.parts.poll_call(cx, Parts::abort)
    }
}
