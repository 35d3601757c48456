//! The blocking side of a file source.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use table_runtime::{Error, Result};

const CHUNK_BYTES: u64 = 256 * 1024;

pub struct Reader {
    /// What is still to be opened, the next last.
    waiting: Vec<PathBuf>,
    open: Option<(PathBuf, File)>,
}

pub struct Chunk {
    /// The file, if this is its first chunk.
    pub starts: Option<PathBuf>,
    pub bytes: Vec<u8>,
    pub is_last: bool,
}

impl Reader {
    pub fn new(root: PathBuf) -> Self {
        Self { waiting: vec![root], open: None }
    }

    /// `None` after the last file.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        let is_first = self.open.is_none();
        let Some((path, mut file)) =
            self.open.take().map_or_else(|| self.open_next(), |open| Ok(Some(open)))?
        else {
            return Ok(None);
        };
        let mut bytes = Vec::with_capacity(CHUNK_BYTES as usize);
        file.by_ref()
            .take(CHUNK_BYTES)
            .read_to_end(&mut bytes)
            .map_err(failed("read the file", &path))?;
        let chunk = Chunk {
            starts: is_first.then(|| path.clone()),
            is_last: (bytes.len() as u64) < CHUNK_BYTES,
            bytes,
        };
        self.open = (!chunk.is_last).then_some((path, file));
        Ok(Some(chunk))
    }

    fn open_next(&mut self) -> Result<Option<(PathBuf, File)>> {
        while let Some(path) = self.waiting.pop() {
            if !path.is_dir() {
                let file = File::open(&path).map_err(failed("open the file", &path))?;
                return Ok(Some((path, file)));
            }
            self.waiting.extend(
                visible_entries(&path)
                    .map_err(failed("list the directory", &path))?
                    .into_iter()
                    .rev(),
            );
        }
        Ok(None)
    }
}

/// As in Flink, a name that starts with `.` or `_` is a file that is not ready or holds no data.
fn visible_entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if !matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn failed<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| Error::io(action, error).in_file(path, None)
}
