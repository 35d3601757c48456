//! Joins what `SET` says of checkpoints to the settings from Rust.

use std::time::Duration;

use super::{Checkpoints, Outline, Recovery};

impl Checkpoints {
    /// The settings of the job that has this number: those from Rust, or else those of `SET`.
    pub(crate) fn of_job(from_rust: Option<(Self, usize)>, outline: &Outline) -> Option<Self> {
        let (mut settings, number) = from_rust.or_else(|| {
            let interval = outline.interval.map_or(Self::DEFAULT_INTERVAL, |millis| {
                Duration::from_millis(millis.unsigned_abs())
            });
            Some((Self::new(outline.directory?).interval(interval), outline.number))
        })?;
        settings.directory.push(format!("job-{number}"));
        settings.recovery = settings.recovery.with_settings(outline);
        Some(settings)
    }
}

impl Recovery {
    /// Adds what the job's `SET` statements allow.
    pub(crate) fn with_settings(mut self, outline: &Outline) -> Self {
        self.allow_drop(outline.dropped);
        self.watermark_reset = self.watermark_reset.or(outline.watermark_reset);
        self
    }
}
