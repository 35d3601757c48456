//! Compares storage engines under the load of a write-back cache: each key is looked up, and the
//! changed ones are written in batches. Run it with `cargo run --release`.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use lsm_tree::compaction::Leveled;
use lsm_tree::{AbstractTree, AnyTree, Cache, Config, SeqNo, SequenceNumberCounter};
use redb::{Database, Durability, ReadableDatabase, ReadableTable, TableDefinition};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Key = [u8; 8];

const ACCESSES: u64 = 2_000_000;
const BATCH: usize = 16_000;
const VALUE: [u8; 250] = [7; 250];
const CACHE_BYTES: usize = 8 << 20;

trait Engine: Sized {
    fn open(directory: &Path) -> Result<Self>;
    /// Returns how many of the keys it has.
    fn read(&self, keys: &[Key]) -> Result<usize>;
    fn write(&self, sorted_keys: &[Key]) -> Result<()>;
}

struct Lsm(AnyTree, SequenceNumberCounter);

impl Engine for Lsm {
    fn open(directory: &Path) -> Result<Self> {
        let numbers = SequenceNumberCounter::default();
        let cache = Arc::new(Cache::with_capacity_bytes(CACHE_BYTES as u64));
        let config = Config::new(directory, numbers.clone(), Default::default()).use_cache(cache);
        Ok(Self(config.open()?, numbers))
    }

    fn read(&self, keys: &[Key]) -> Result<usize> {
        keys.iter().map(|key| Ok(usize::from(self.0.get(key, SeqNo::MAX)?.is_some()))).sum()
    }

    fn write(&self, sorted_keys: &[Key]) -> Result<()> {
        for key in sorted_keys {
            self.0.insert(key, VALUE, self.1.next());
        }
        self.0.flush_active_memtable(SeqNo::MAX)?;
        Ok(self.0.compact(Arc::new(Leveled::default().with_l0_threshold(8)), SeqNo::MAX)?)
    }
}

struct Redb(Database);

const TABLE: TableDefinition<'_, &[u8], &[u8]> = TableDefinition::new("state");

impl Engine for Redb {
    fn open(directory: &Path) -> Result<Self> {
        let file = directory.join("state");
        let engine = Self(Database::builder().set_cache_size(CACHE_BYTES).create(file)?);
        engine.write(&[]).map(|()| engine)
    }

    fn read(&self, keys: &[Key]) -> Result<usize> {
        let table = self.0.begin_read()?.open_table(TABLE)?;
        keys.iter().map(|key| Ok(usize::from(table.get(&key[..])?.is_some()))).sum()
    }

    fn write(&self, sorted_keys: &[Key]) -> Result<()> {
        let mut transaction = self.0.begin_write()?;
        transaction.set_durability(Durability::None)?;
        let mut table = transaction.open_table(TABLE)?;
        for key in sorted_keys {
            table.insert(&key[..], &VALUE[..])?;
        }
        drop(table);
        Ok(transaction.commit()?)
    }
}

fn measure<E: Engine>(name: &str, distinct_keys: u64) -> Result<()> {
    let (directory, mut random) = (tempfile::tempdir()?, fastrand::Rng::with_seed(1));
    let (engine, start, mut hits) = (E::open(directory.path())?, Instant::now(), 0);
    for _ in 0..ACCESSES / BATCH as u64 {
        let mut keys: Vec<Key> =
            (0..BATCH).map(|_| random.u64(..distinct_keys).to_le_bytes()).collect();
        hits += engine.read(&keys)?;
        keys.sort_unstable();
        engine.write(&keys)?;
    }
    println!("{name:9} {distinct_keys:>11} keys  {hits:>8} hits  {:.1?}", start.elapsed());
    Ok(())
}

fn main() -> Result<()> {
    for distinct_keys in [10_000_000_000, 500_000] {
        measure::<Lsm>("lsm-tree", distinct_keys)?;
        measure::<Redb>("redb", distinct_keys)?;
    }
    Ok(())
}
