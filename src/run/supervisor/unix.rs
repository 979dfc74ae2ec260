//! Signals, sessions and process groups. A child's id is also that of its group.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::{io, thread};

use nix::sys::signal::{self, SigHandler, Signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, setsid};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use super::{Supervisor, interrupt_once};

const KILLING: &str = "killing the running commands";
const WAITING: &str = "interrupted: waiting for the running commands to stop (Ctrl-\\ kills them)";

pub(super) fn listen(
    supervisor: Arc<Supervisor>,
    say: impl Fn(&str) + Send + Sync + 'static,
) -> io::Result<()> {
    // A container's first process often reaps no orphans, which would then count as survivors for ever.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true).ok();

    let mut interrupts = vec![SIGINT, SIGTERM];
    // SAFETY: ignoring a signal installs no handler.
    let on_hangup = unsafe { signal::signal(Signal::SIGHUP, SigHandler::SigIgn) }?;
    // Under `nohup` a hangup was ignored already, and must stay so.
    if !matches!(on_hangup, SigHandler::SigIgn) {
        interrupts.push(SIGHUP);
    }
    let mut signals = Signals::new(interrupts.iter().chain(&[SIGQUIT, SIGTSTP]))?;
    for signal in interrupts {
        signal_hook::flag::register(signal, Arc::clone(&supervisor.interrupted))?;
    }

    // Writing can block on a full pipe, and the next signal must not wait for that.
    let (sender, messages) = mpsc::channel();
    thread::spawn(move || {
        for message in messages {
            say(message);
        }
    });
    thread::spawn(move || {
        for signal in &mut signals {
            match signal {
                SIGTSTP => suspend_all(&supervisor),
                SIGQUIT => {
                    kill_all(&supervisor);
                    sender.send(KILLING).ok();
                }
                _ => {
                    interrupt_all(&supervisor);
                    sender.send(WAITING).ok();
                }
            }
        }
    });
    Ok(())
}

/// Ctrl-Z: stops the children and then us, and lets them go on when we do.
fn suspend_all(supervisor: &Supervisor) {
    let children = supervisor.children();
    for &id in children.keys() {
        send(id, Signal::SIGSTOP);
    }
    signal::raise(Signal::SIGSTOP).ok();
    for &id in children.keys() {
        send(id, Signal::SIGCONT);
    }
}

fn kill_all(supervisor: &Supervisor) {
    let children = supervisor.children();
    supervisor.interrupted.store(true, Ordering::SeqCst);
    for &id in children.keys() {
        send(id, Signal::SIGKILL);
    }
}

fn interrupt_all(supervisor: &Supervisor) {
    let mut children = supervisor.children();
    supervisor.interrupted.store(true, Ordering::SeqCst);
    for (&id, state) in children.iter_mut() {
        interrupt_once(id, state);
    }
}

/// Makes the child lead a session of its own.
pub(super) fn isolate(command: &mut Command) -> &mut Command {
    let start_session = || {
        setsid()?;
        Ok(())
    };
    // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
    unsafe { command.pre_exec(start_session) }
}

/// Always SIGINT, whatever we received: Terraform's providers ignore it and finish their calls, but die of SIGTERM.
pub(super) fn interrupt(id: u32) {
    send(id, Signal::SIGINT);
    // A process that is stopped takes no signal until it goes on.
    send(id, Signal::SIGCONT);
}

pub(super) fn kill(child: &mut Child) {
    send(child.id(), Signal::SIGKILL);
}

/// Whether any process is left in the group of a child that has ended.
pub(super) fn has_survivors(id: u32) -> bool {
    // A negative id names the whole group.
    let members = Pid::from_raw(-id.cast_signed());
    // A member that has ended still counts until it is reaped.
    while let Ok(status) = waitpid(members, Some(WaitPidFlag::WNOHANG)) {
        if status == WaitStatus::StillAlive {
            break;
        }
    }
    signal::kill(members, None).is_ok()
}

fn send(id: u32, signal: Signal) {
    // The group may just have ended.
    signal::killpg(Pid::from_raw(id.cast_signed()), signal).ok();
}
