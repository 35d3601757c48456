//! The settings of the state backend and of checkpoints, from `SET` to a job.

use table_planner::bindings::{Bindings, Features};
use table_planner::physical::Job;
use table_planner::source::Source;

/// The job of a query with state after these statements, or the text of the first error.
fn compile(statements: &str, features: Features) -> Result<Job, String> {
    let script = format!(
        "{statements}
         CREATE TABLE t (k INT) WITH ('connector' = 'filesystem', 'path' = 't', 'format' = 'csv');
         SELECT k, COUNT(*) AS n FROM t GROUP BY k"
    );
    let bindings = Bindings { features, ..crate::bindings() };
    match table_planner::compile(&Source::file("test.sql", &script), &bindings) {
        Ok(mut compiled) => Ok(compiled.jobs.remove(0)),
        Err(errors) => Err(errors[0].without_snippet()),
    }
}

fn set(key: &str, value: &str) -> Result<Job, String> {
    compile(&format!("SET '{key}' = '{value}';"), Features::ALL)
}

#[track_caller]
fn assert_refused(key: &str, value: &str, message: &str) {
    let error = set(key, value).map(drop).unwrap_err();
    assert!(error.contains(message), "'{value}': {error}");
}

#[test]
fn flinks_backends_are_in_memory_or_on_disk() {
    let heap_factory = "org.apache.flink.runtime.state.hashmap.HashMapStateBackendFactory";
    let disk_factory = "org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackendFactory";
    for key in ["state.backend.type", "state.backend"] {
        for name in ["hashmap", "HashMap", "memory", "filesystem", "jobmanager", heap_factory] {
            assert!(!set(key, name).unwrap().state_storage.is_on_disk, "{name}");
        }
        for name in ["disk", "rocksdb", "RocksDB", "forst", disk_factory] {
            assert!(set(key, name).unwrap().state_storage.is_on_disk, "{name}");
        }
        assert_refused(key, "rockdb", "unknown state backend 'rockdb'");
        assert_refused(key, "com.example.disk", "write 'hashmap' for state in memory, or 'disk'");
    }
}

#[test]
fn state_on_disk_names_the_feature_that_it_needs() {
    let features = Features { parallel: true, disk: false };
    let backend = |name| compile(&format!("SET 'state.backend.type' = '{name}';"), features);
    for name in ["disk", "rocksdb", "forst"] {
        let error = backend(name).unwrap_err();
        assert!(error.contains("state on disk needs the `disk` feature"), "{error}");
        assert!(error.contains("cargo add typed-table --features disk"), "{error}");
    }
    assert!(backend("hashmap").is_ok());
    assert!(compile("SET 'state.memory-limit' = '1 g'; RESET;", Features::default()).is_ok());
}

#[test]
fn a_memory_limit_is_a_size_above_zero() {
    let key = "state.memory-limit";
    let sizes = [("32 MB", 32 << 20), ("32mb", 32 << 20), ("1 g", 1 << 30), ("4096", 4096)];
    for (size, bytes) in sizes {
        assert_eq!(set(key, size).unwrap().state_storage.memory_limit, Some(bytes));
    }
    for zero in ["0", "0 MB"] {
        assert_refused(key, zero, "a memory limit must be above zero");
    }
    for nonsense in ["much", "MB", "-1", "1.5 GB", "32 MBs", "99999999999 TB"] {
        assert_refused(key, nonsense, "this is no size");
    }
}

#[test]
fn the_directory_of_state_is_a_local_one() {
    let directory = |key, value| set(key, value).unwrap().state_storage.directory.unwrap();
    assert_eq!(directory("state.backend.local-dir", "state/a,b"), "state/a,b");
    assert_eq!(directory("state.backend.local-dir", "file:///var/state"), "/var/state");
    assert_eq!(
        directory("state.backend.rocksdb.localdir", "/ssd1/state,/ssd2/state"),
        "/ssd1/state"
    );
    assert_eq!(directory("state.backend.forst.local-dir", "/ssd1/state"), "/ssd1/state");
    assert_refused("state.backend.local-dir", "s3://bucket/state", "the file system `s3`");
}

#[test]
fn at_least_one_checkpoint_is_retained() {
    for key in ["execution.checkpointing.num-retained", "state.checkpoints.num-retained"] {
        assert_eq!(set(key, "3").unwrap().checkpoints.retained, Some(3));
        for count in ["0", "-1", "all"] {
            assert_refused(key, count, "this setting takes a number of checkpoints, 1 or more");
        }
    }
}

#[test]
fn the_checkpoint_to_resume_from_is_passed_on_as_it_is() {
    for name in ["before upgrade", "file:///var/checkpoints/7"] {
        let job = set("execution.state-recovery.path", name).unwrap();
        assert_eq!(job.checkpoints.resume_from.as_deref(), Some(name));
    }
}

#[test]
fn flinks_other_keys_are_ignored_and_slips_are_not() {
    for key in [
        "state.backend.async",
        "state.backend.incremental",
        "state.backend.local-recovery",
        "state.backend.rocksdb.log.dir",
        "state.backend.forst.log.dir",
        "state.backend.forst.cache.dir",
        "state.savepoints.dir",
        "execution.checkpointing.incremental",
        "execution.state-recovery.claim-mode",
    ] {
        assert!(set(key, "true").is_ok(), "{key}");
    }
    assert_refused("state.memory.limit", "1 g", "did you mean 'state.memory-limit'?");
    assert_refused("state.backend.localdir", "state", "did you mean 'state.backend.local-dir'?");
}

const ALL_SET: &str = "
    SET 'state.backend.type' = 'disk';
    SET 'state.memory-limit' = '32 MB';
    SET 'state.backend.local-dir' = 'state';
    SET 'execution.checkpointing.num-retained' = '3';
    SET 'execution.state-recovery.path' = 'monday';";

#[test]
fn reset_brings_back_the_defaults() {
    let settings = |statements: &str| {
        let Job { state_storage, checkpoints, .. } = compile(statements, Features::ALL).unwrap();
        format!("{state_storage:?} {checkpoints:?}")
    };
    assert_eq!(settings(&format!("{ALL_SET} RESET;")), settings(""));
    for line in ALL_SET.trim().lines() {
        let key = line.split('\'').nth(1).unwrap();
        let without = settings(&ALL_SET.replace(line, ""));
        assert_ne!(settings(ALL_SET), without, "{key}");
        assert_eq!(settings(&format!("{ALL_SET} RESET '{key}';")), without, "{key}");
    }
}

#[test]
fn none_of_them_enters_the_identity_of_state() {
    let identities = |statements| {
        let parts = compile(statements, Features::ALL).unwrap().parts.into_iter();
        parts.filter_map(|part| part.identity).map(|own| format!("{own:?}")).collect::<Vec<_>>()
    };
    assert!(!identities("").is_empty());
    assert_eq!(identities(ALL_SET), identities(""));
}
