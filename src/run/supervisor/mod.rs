//! Stands between interrupts and the children, so that each child gets exactly one.
//!
//! Terraform saves its state on a first interrupt and abandons it on a second. A process cannot tell whether a signal
//! was sent to it alone or to its whole group, so passing signals on to a child in our group would sometimes double
//! them. Each child therefore leads a session of its own, which neither Ctrl-C nor a signal to our group reaches, and
//! hears of an interrupt only from here. A session, unlike a background group, may still read the terminal that it
//! inherits as standard input, so prompts work.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::collections::HashMap;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Context;

#[derive(Default)]
pub(super) struct Supervisor {
    /// Set by the signal handler itself, so nothing starts while the listening thread wakes.
    interrupted: Arc<AtomicBool>,
    /// The running children, by process id.
    children: Mutex<HashMap<u32, ChildState>>,
}

#[derive(Clone, Copy, PartialEq)]
enum ChildState {
    Running,
    /// It has had its one interrupt.
    Interrupted,
}

impl Supervisor {
    /// Takes over the process's signals for the rest of its life. `say` tells the user what an interrupt did.
    pub(super) fn install(say: impl Fn(&str) + Send + Sync + 'static) -> anyhow::Result<Arc<Self>> {
        let supervisor = Arc::new(Self::default());
        system::listen(Arc::clone(&supervisor), say).context("cannot listen for interrupts")?;
        Ok(supervisor)
    }

    pub(super) fn interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }

    /// Starts `command`, unless an interrupt came first.
    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Option<Supervised<'_>>> {
        // Held throughout, so that an interrupt either prevents the child or finds it listed.
        let mut children = self.children();
        if self.interrupted() {
            return Ok(None);
        }
        let child = system::isolate(command).spawn()?;
        children.insert(child.id(), ChildState::Running);
        Ok(Some(Supervised {
            supervisor: self,
            child,
        }))
    }

    fn children(&self) -> MutexGuard<'_, HashMap<u32, ChildState>> {
        self.children.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn interrupt_once(id: u32, state: &mut ChildState) {
    if *state == ChildState::Running {
        *state = ChildState::Interrupted;
        system::interrupt(id);
    }
}

/// A running child, with all that it starts.
pub(super) struct Supervised<'a> {
    supervisor: &'a Supervisor,
    child: Child,
}

impl Supervised<'_> {
    pub(super) fn interrupt(&self) {
        if let Some(state) = self.supervisor.children().get_mut(&self.child.id()) {
            interrupt_once(self.child.id(), state);
        }
    }

    pub(super) fn kill(&mut self) {
        system::kill(&mut self.child);
    }

    /// How the child ended, if it has. After an interrupt, all that it started must have ended too: a wrapper script
    /// may die at once while its Terraform still writes the state.
    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        let Some(status) = self.child.try_wait()? else {
            return Ok(None);
        };
        let id = self.child.id();
        let state = self.supervisor.children().get(&id).copied();
        if state == Some(ChildState::Interrupted) && system::has_survivors(id) {
            return Ok(None);
        }
        Ok(Some(status))
    }
}

impl Drop for Supervised<'_> {
    fn drop(&mut self) {
        self.supervisor.children().remove(&self.child.id());
    }
}
