//! Large state stands in blobs beside the manifest.

use std::fs;
use std::path::PathBuf;

use typed_table::ErrorKind;
use typed_table::prelude::*;

use super::{Scratch, TO_THE_END, numbered};

const KEYS: i64 = 40_000;

/// Only the first `KEYS` rows change the state.
fn query() -> Query<impl PlanOf<(i64,)>> {
    let keys = (0..KEYS).map(|key| (key * 1000, true));
    sql!(
        "SELECT DISTINCT id FROM t WHERE is_held UNION ALL SELECT id FROM t WHERE NOT is_held" => (i64,),
        t(id, is_held): (i64, bool) = numbered(keys.chain((1..=3).map(|id| (id, false))).collect()),
    )
}

fn blobs(scratch: &Scratch) -> Vec<PathBuf> {
    let is_blob =
        |path: &PathBuf| path.file_name().unwrap().as_encoded_bytes().starts_with(b"blob-");
    scratch.saved().into_iter().filter(is_blob).collect()
}

#[test]
fn later_checkpoints_share_a_blob_and_its_damage_is_named() {
    let scratch = Scratch::new();
    scratch.run(query(), KEYS as usize - 1000).unwrap();
    let first = blobs(&scratch);
    assert_eq!(scratch.run(query(), 1000).unwrap().len(), 1000);
    let second = blobs(&scratch);
    assert!(
        first.len() == 1 && first == second,
        "the new keys fit the manifest: {first:?} {second:?}"
    );

    let (blob, whole) = (&second[0], fs::read(&second[0]).unwrap());
    fs::write(blob, [&whole[1..], &whole[..1]].concat()).unwrap();
    for cause in ["the checksum of this blob is wrong", "this blob is missing"] {
        let error = scratch.run(query(), TO_THE_END).unwrap_err();
        assert_eq!((error.kind(), error.file()), (ErrorKind::Checkpoint, Some(&**blob)));
        assert!(error.reason().contains(cause), "{error}");
        let _ = fs::remove_file(blob);
    }

    fs::write(blob, whole).unwrap();
    assert_eq!(scratch.run(query(), 1).unwrap(), ["+I[1]"]);
    assert_eq!(scratch.run(query(), 1).unwrap(), ["+I[2]"]);
    assert_eq!(blobs(&scratch), first);
}
