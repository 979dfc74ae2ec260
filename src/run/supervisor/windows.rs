//! On Windows the console itself gives Ctrl-C to every child, so we only outlive it and pass nothing on.

use std::io;
use std::process::{Child, Command};
use std::sync::Arc;

use signal_hook::consts::SIGINT;

use super::Supervisor;

pub(super) fn listen(
    supervisor: Arc<Supervisor>,
    _say: impl Fn(&str) + Send + Sync + 'static,
) -> io::Result<()> {
    signal_hook::flag::register(SIGINT, Arc::clone(&supervisor.interrupted))?;
    Ok(())
}

pub(super) fn isolate(command: &mut Command) -> &mut Command {
    command
}

/// One child of a console cannot be interrupted alone. One that is out of time is killed when its grace ends.
pub(super) fn interrupt(_id: u32) {}

pub(super) fn kill(child: &mut Child) {
    child.kill().ok();
}

pub(super) fn has_survivors(_id: u32) -> bool {
    false
}
