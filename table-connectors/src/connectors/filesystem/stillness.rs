//! Tells whether a watched file may still be being written.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::listing::{Listed, Name};
use super::stamp::Stamp;

/// A file that has not changed for this long is taken to be complete.
pub const STILL_AFTER: Duration = Duration::from_secs(5);

/// A file that goes on changing for this long may be a log, which is never still.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// What the last scan has seen of the files that were not read to their end.
#[derive(Default)]
pub struct Stillness {
    /// `None` before the first scan.
    sightings: Option<HashMap<Name, Sighting>>,
}

struct Sighting {
    stamp: Stamp,
    /// `None` if it is still.
    still_at: Option<Instant>,
    first_seen: Instant,
}

impl Stillness {
    /// The file system's clock may be another machine's. So the age that it gives counts only in the
    /// first scan, which has nothing else to go by.
    pub fn note(&mut self, files: &[&Listed]) {
        let (earlier, now) = (self.sightings.take(), Instant::now());
        let sighting = |file: &Listed| {
            let seen = earlier.as_ref().map(|seen| seen.get(&file.name));
            let still_at = match seen {
                _ if !file.facts.is_file() => None,
                None => Some(now + STILL_AFTER.saturating_sub(file.stamp.age())),
                Some(Some(seen)) if seen.stamp == file.stamp => seen.still_at,
                Some(_) => Some(now + STILL_AFTER),
            };
            let first_seen = seen.flatten().map_or(now, |seen| seen.first_seen);
            Sighting { stamp: file.stamp, still_at: still_at.filter(|at| *at > now), first_seen }
        };
        self.sightings =
            Some(files.iter().map(|file| (file.name.clone(), sighting(file))).collect());
    }

    /// When the file will be still, unless it changes. `None` if it was at the last scan.
    pub fn still_at(&self, file: &Listed) -> Option<Instant> {
        self.sighting(file)?.still_at
    }

    pub fn is_still(&self, file: &Listed) -> bool {
        self.still_at(file).is_none()
    }

    /// Whether it has been unfinished for so long that it may never be still.
    pub fn is_overdue(&self, file: &Listed) -> bool {
        self.sighting(file).is_some_and(|sighting| sighting.first_seen.elapsed() > LONGEST_WAIT)
    }

    fn sighting(&self, file: &Listed) -> Option<&Sighting> {
        self.sightings.as_ref()?.get(&file.name)
    }
}
