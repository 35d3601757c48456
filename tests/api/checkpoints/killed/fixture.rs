//! Copies of the folders in `format_1_killed`, whose README says how they were made.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use typed_table::Checkpoints;

/// A part's name starts with the time of its run, which must be in the past on every machine.
const RUN_TIMES: [&str; 2] = ["part-17", "part-10"];

pub struct KilledJob {
    pub base: PathBuf,
    _scratch: tempfile::TempDir,
}

impl KilledJob {
    pub fn new(name: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let recorded = format!("/tmp/{}", "x".repeat(195));
        let base = format!("{:x<200}", scratch.path().join("x").display().to_string());
        let fixtures =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/api/checkpoints/format_1_killed");
        for folder in ["checkpoints/job-1", "out"] {
            let copy = Path::new(&base).join(folder);
            fs::create_dir_all(&copy).unwrap();
            for file in names(&fixtures.join(name).join(folder)) {
                let mut bytes = fs::read(fixtures.join(name).join(folder).join(&file)).unwrap();
                if file.starts_with("checkpoint-") {
                    patch(&mut bytes, [[&recorded, &base], RUN_TIMES]);
                }
                fs::write(copy.join(file.replace(RUN_TIMES[0], RUN_TIMES[1])), bytes).unwrap();
            }
        }
        Self { base: base.into(), _scratch: scratch }
    }

    pub fn checkpoints(&self) -> Checkpoints {
        Checkpoints::new(self.base.join("checkpoints")).interval(Duration::MAX)
    }

    /// The sums in the part files that have their final names, and those in the hidden ones.
    pub fn sums(&self) -> [Vec<i64>; 2] {
        let out = self.base.join("out");
        [false, true].map(|is_hidden| {
            let parts = names(&out).into_iter().filter(|name| name.starts_with('.') == is_hidden);
            let text: String =
                parts.map(|name| fs::read_to_string(out.join(name)).unwrap()).collect();
            text.lines().map(|line| line.parse().unwrap()).collect()
        })
    }
}

fn names(directory: &Path) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Replaces texts with others of the same lengths, and makes the checksum right again.
fn patch(checkpoint: &mut [u8], replacements: [[&str; 2]; 2]) {
    for [old, new] in replacements {
        while let Some(at) = checkpoint.windows(old.len()).position(|text| text == old.as_bytes()) {
            checkpoint[at..at + old.len()].copy_from_slice(new.as_bytes());
        }
    }
    let ((body, checksum), mut crc) =
        (checkpoint.split_last_chunk_mut().unwrap(), flate2::Crc::new());
    crc.update(body);
    *checksum = crc.sum().to_le_bytes();
}
