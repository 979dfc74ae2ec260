//! Signals, sessions and process groups. A child's id is also that of its group.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::{io, thread};

use nix::sys::signal::{self, SigHandler, Signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, setsid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use super::{Supervisor, interrupt_once};

pub(super) fn listen(
    supervisor: Arc<Supervisor>,
    say: impl Fn(&str) + Send + Sync + 'static,
) -> io::Result<()> {
    // A container's first process often reaps no orphans, which would then count as survivors for ever.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true).ok();

    // SAFETY: ignoring a signal installs no handler.
    let under_nohup = matches!(
        unsafe { signal::signal(Signal::SIGHUP, SigHandler::SigIgn) }?,
        SigHandler::SigIgn
    );
    let interrupts = || {
        [SIGINT, SIGTERM]
            .into_iter()
            .chain((!under_nohup).then_some(SIGHUP))
    };
    let mut signals = Signals::new(interrupts().chain([SIGQUIT, SIGTSTP]))?;
    for signal in interrupts() {
        signal_hook::flag::register(signal, Arc::clone(&supervisor.interrupted))?;
    }

    // Writing can block on a full pipe, and the next signal must not wait for that.
    let (tell, told) = std::sync::mpsc::channel();
    thread::spawn(move || told.into_iter().for_each(say));
    thread::spawn(move || {
        for signal in &mut signals {
            let mut children = supervisor.children();
            if signal == SIGTSTP {
                children.keys().for_each(|&id| send(id, Signal::SIGSTOP));
                signal::raise(Signal::SIGSTOP).ok();
                children.keys().for_each(|&id| send(id, Signal::SIGCONT));
                continue;
            }
            supervisor.interrupted.store(true, Ordering::SeqCst);
            if signal == SIGQUIT {
                children.keys().for_each(|&id| send(id, Signal::SIGKILL));
                tell.send("killing the running commands").ok();
            } else {
                children
                    .iter_mut()
                    .for_each(|(&id, already)| interrupt_once(id, already));
                tell.send(
                    "interrupted: waiting for the running commands to stop (Ctrl-\\ kills them)",
                )
                .ok();
            }
        }
    });
    Ok(())
}

pub(super) fn isolate(command: &mut Command) -> &mut Command {
    // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) }
}

/// Always SIGINT, whatever we received: Terraform's providers ignore it and finish their calls, but die of SIGTERM.
pub(super) fn interrupt(id: u32) {
    send(id, Signal::SIGINT);
}

pub(super) fn kill(child: &mut Child) {
    send(child.id(), Signal::SIGKILL);
}

/// Whether any process is left in the group of a child that has ended.
pub(super) fn has_survivors(id: u32) -> bool {
    let members = Pid::from_raw(-id.cast_signed());
    while waitpid(members, Some(WaitPidFlag::WNOHANG))
        .is_ok_and(|status| status != WaitStatus::StillAlive)
    {}
    signal::kill(members, None).is_ok()
}

fn send(id: u32, signal: Signal) {
    // The group may just have ended.
    signal::killpg(Pid::from_raw(id.cast_signed()), signal).ok();
}
