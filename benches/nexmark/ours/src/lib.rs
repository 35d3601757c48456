//! What the binaries that run scripts have in common.

use std::time::Duration;

use typed_table::{Checkpoints, Program};

/// Scripts by their names.
pub type Scripts = &'static [(&'static str, fn() -> Program)];

/// With the feature `parallel`, it runs on two workers. `options` is empty,
/// `--checkpoints DIRECTORY` for a checkpoint each second, or with the feature `disk`,
/// `--disk DIRECTORY MEGABYTES` for state on disk within that much memory.
pub fn script(scripts: Scripts, name: &str, options: &[String]) -> Program {
    let (_, make) =
        scripts.iter().find(|(own, _)| *own == name).unwrap_or_else(|| panic!("no query {name}"));
    let program = make();
    #[cfg(feature = "parallel")]
    let program = program.with_parallelism(2);
    match options {
        [] => program,
        [option, directory] if option == "--checkpoints" => {
            program.with_checkpoints(Checkpoints::new(directory).interval(Duration::from_secs(1)))
        }
        #[cfg(feature = "disk")]
        [option, directory, megabytes] if option == "--disk" => {
            let limit = megabytes.parse::<u64>().expect("the limit is a number") << 20;
            let backend = typed_table::StateBackend::disk();
            program.with_state_backend(backend.directory(directory).memory_limit(limit))
        }
        _ => panic!("this build has no options {options:?}"),
    }
}
