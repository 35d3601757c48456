//! A piece of a checkpoint is damaged, missing or torn.

use std::fs;

use typed_table::prelude::*;
use typed_table::{ErrorKind, StateBackend, durable_channel};

use super::Scratch;
use super::increments::with_totals;
use crate::trials::backends;

fn total(scratch: &Scratch, backend: StateBackend) -> i64 {
    with_totals(scratch.checkpoints(), backend, async |keys, rows| {
        keys.send_all([]).await.unwrap();
        rows().iter().map(|row| row.1).sum()
    })
}

#[test]
fn each_damaged_or_missing_piece_is_named_and_nothing_else_is_touched() {
    for backend in backends(256 << 10) {
        let (scratch, random) = (Scratch::new(), &mut fastrand::Rng::with_seed(1));
        with_totals(scratch.checkpoints(), backend.clone(), async |keys, _| {
            for part in 0..3 {
                keys.send_all((0..6000).map(|key| (part * 6000 + key,))).await.unwrap();
            }
        });
        // The manifest then has one checkpoint.
        assert_eq!(total(&scratch, backend.clone()), 18_000);
        let start = || {
            let query = sql!("SELECT k, COUNT(*) FROM t GROUP BY k" => (i32, i64), t(k): (i32,) = durable_channel::<(i32,)>().1);
            query
                .with_checkpoints(scratch.checkpoints())
                .with_state_backend(backend.clone())
                .materialize()
                .1
                .run_blocking()
        };
        let files = scratch.saved();
        assert!(files.len() > 3, "{files:?}");
        for path in &files {
            let whole = fs::read(path).unwrap();
            let mut flipped = whole.clone();
            flipped[random.usize(..whole.len())] ^= 1 << random.u8(..8);
            let cut = whole[..random.usize(..whole.len())].to_vec();
            let missing = path.to_str().unwrap().contains("blob-").then_some(None);
            for bytes in [Some(flipped), Some(cut), Some(Vec::new())].into_iter().chain(missing) {
                bytes
                    .map_or_else(|| fs::remove_file(path), |bytes| fs::write(path, bytes))
                    .unwrap();
                let listed = scratch.checkpoints().list().unwrap().pop().unwrap();
                for error in [start().unwrap_err(), listed.inspect().unwrap_err()] {
                    assert_eq!(
                        (error.kind(), error.file()),
                        (ErrorKind::Checkpoint, Some(&**path)),
                        "{error}"
                    );
                }
            }
            fs::write(path, whole).unwrap();
        }
        assert_eq!(total(&scratch, backend), 18_000);
    }
}

#[test]
fn blobs_without_their_manifest_are_not_taken_for_a_new_job() {
    let scratch = Scratch::new();
    with_totals(scratch.checkpoints(), StateBackend::memory(), async |keys, _| {
        keys.send_all((0..6000).map(|key| (key,))).await.unwrap();
    });
    let (manifest, files) =
        (scratch.checkpoints().list().unwrap().pop().unwrap().path, scratch.saved().len());
    fs::remove_file(manifest).unwrap();

    let query = sql!("SELECT k, COUNT(*) FROM t GROUP BY k" => (i32, i64), t(k): (i32,) = [(1,)]);
    let error =
        query.with_checkpoints(scratch.checkpoints()).materialize().1.run_blocking().unwrap_err();
    assert_eq!(
        (error.kind(), error.file()),
        (ErrorKind::Checkpoint, Some(&*scratch.path("checkpoints/job-1")))
    );
    assert!(error.reason().contains("its manifest is missing"), "{error}");
    assert_eq!(scratch.saved().len(), files - 1);
}

/// A power cut while a checkpoint is appended leaves any part of it, under the name of the one before.
#[test]
fn a_torn_checkpoint_is_passed_over_unless_it_was_confirmed() {
    let scratch = Scratch::new();
    let [(old_path, old), (new_path, new)] =
        with_totals(scratch.checkpoints(), StateBackend::memory(), async |keys, _| {
            let mut manifests = Vec::new();
            for key in 0..2 {
                keys.send((key,)).await.unwrap();
                let path = scratch.checkpoints().list().unwrap().pop().unwrap().path;
                manifests.push((path.clone(), fs::read(path).unwrap()));
            }
            manifests.try_into().unwrap()
        });
    assert!(new.starts_with(&old));
    let only = |path, bytes: &[u8]| {
        scratch.saved().iter().for_each(|other| fs::remove_file(other).unwrap());
        fs::write(path, bytes).unwrap();
    };
    for length in (old.len()..new.len()).step_by(17).chain([new.len() - 1, new.len()]) {
        only(&old_path, &new[..length]);
        assert_eq!(total(&scratch, StateBackend::memory()), 1 + i64::from(length == new.len()));
    }
    only(&new_path, &new[..new.len() - 1]);
    let error = scratch.checkpoints().list().unwrap()[0].inspect().unwrap_err();
    assert_eq!(error.file(), Some(&*new_path));
}
