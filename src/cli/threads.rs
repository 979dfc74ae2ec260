//! The threads that the work runs on.

use std::{env, thread};

use anyhow::{Result, bail};

/// Room for the deepest evaluation that the limits allow.
const STACK_BYTES: usize = 32 << 20;
const MOST_THREADS: usize = 16;

/// Runs `work` on a large stack, and gives rayon's threads the same.
///
/// A panic becomes an error like any other, because an empty `$(…)` would make Terragrunt run everything.
pub(super) fn on_large_stacks<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let mut pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    if env::var_os("RAYON_NUM_THREADS").is_none() {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        pool = pool.num_threads(cores.min(MOST_THREADS));
    }
    // A program that calls this twice keeps the first pool.
    pool.build_global().ok();

    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)?;
        match worker.join() {
            Ok(result) => result,
            Err(_) => bail!("tfaffected has a fault of its own; the message above says where"),
        }
    })
}
