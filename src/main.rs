use std::process::ExitCode;

/// Parsing on several threads allocates heavily, and the system's allocator is slower at that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    tfaffected::main(std::env::args_os())
}
