//! Joins what `SET` says of checkpoints to the settings from Rust.

use std::time::Duration;

use super::history::JOB;
use super::{Checkpoints, Outline, Recovery};
use crate::state::StateBackend;

impl Checkpoints {
    /// The settings of the job that has this number: those from Rust, or else those of `SET`.
    pub(crate) fn of_job(from_rust: Option<(Self, usize)>, outline: &Outline) -> Option<Self> {
        let (mut settings, number) = from_rust.or_else(|| {
            let interval = outline.interval.map_or(Self::DEFAULT_INTERVAL, |millis| {
                Duration::from_millis(millis.unsigned_abs())
            });
            let settings = Self::new(outline.directory?)
                .interval(interval)
                .retain(outline.retained.unwrap_or(1));
            Some((settings, outline.number))
        })?;
        settings.directory.push(format!("{JOB}{number}"));
        settings.job = number as u64;
        settings.resume_from = settings.resume_from.or(outline.resume_from.map(str::to_owned));
        settings.recovery = settings.recovery.with_settings(outline);
        Some(settings)
    }
}

impl Recovery {
    /// Adds what the job's `SET` statements allow.
    pub(crate) fn with_settings(mut self, outline: &Outline) -> Self {
        self.allow_drop(outline.dropped);
        self.replays |= outline.replays;
        self.watermark_reset = self.watermark_reset.or(outline.watermark_reset);
        self
    }
}

impl Outline {
    /// What `SET` says of the job's state, if it says anything.
    pub(crate) fn state_backend(&self) -> Option<StateBackend> {
        let directory = self.state_directory.map(Into::into);
        let backend = StateBackend {
            is_on_disk: self.state_is_on_disk,
            memory_limit: self.memory_limit,
            directory,
        };
        Some(backend).filter(|backend| *backend != StateBackend::default())
    }
}
