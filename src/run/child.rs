//! One program in one root, from its start to the last of its output.

use std::io::{self, ErrorKind, PipeWriter, Read};

use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use super::supervisor::Supervisor;

/// How often a quiet child is checked on.
const TICK: Duration = Duration::from_millis(5);

/// How long a child that is out of time may take to stop after its interrupt, before it is killed.
const GRACE: Duration = Duration::from_secs(10);

/// How long to wait for more output after a child ends. A daemon that it started may hold the pipe for ever.
const LINGER: Duration = Duration::from_secs(1);

/// Output in flight is at most this many chunks of this size; beyond that, the child waits.
const CHUNKS: usize = 8;
const CHUNK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stream {
    Out,
    Err,
}

/// How a child's standard streams are connected.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wiring {
    /// It reads our standard input. Otherwise it reads nothing.
    pub(super) inherits_input: bool,
    pub(super) output: Output,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Output {
    /// One pipe for both streams, which keeps their order. It all arrives as [`Stream::Out`].
    Merged,
    /// Each stream is either inherited from us or has a pipe of its own.
    Apart {
        inherits_out: bool,
        inherits_err: bool,
    },
}

impl Wiring {
    /// No input, and a pipe for each stream.
    pub(super) const PIPED: Self = Self {
        inherits_input: false,
        output: Output::Apart {
            inherits_out: false,
            inherits_err: false,
        },
    };
}

#[derive(Debug)]
pub(super) enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// An interrupt came before the start.
    Prevented,
    /// It could not be started or watched, for this reason.
    Broken(String),
}

impl Ending {
    pub(super) fn code(&self) -> Option<i32> {
        if let Self::Exited(status) = self {
            status.code()
        } else {
            None
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(f, "exit {code}"),
                None => status.fmt(f),
            },
            Self::TimedOut => f.write_str("timed out"),
            Self::Prevented => f.write_str("interrupted"),
            Self::Broken(reason) => f.write_str(reason),
        }
    }
}

/// Runs `command` to its end, handing its output to `sink` as it comes.
pub(super) fn execute(
    supervisor: &Supervisor,
    command: Command,
    wiring: Wiring,
    deadline: Option<Instant>,
    sink: impl FnMut(Stream, &[u8]),
) -> Ending {
    if command.get_current_dir().is_some_and(|dir| !dir.is_dir()) {
        return Ending::Broken("the root is not in the work tree: check it out first".to_owned());
    }
    let program = command.get_program().display().to_string();
    match watch(supervisor, command, wiring, deadline, sink) {
        Ok(ending) => ending,
        Err(error) if error.kind() == ErrorKind::NotFound => Ending::Broken(format!(
            "`{program}` was not found: install it, or check its name and PATH"
        )),
        Err(error) => Ending::Broken(format!("cannot run `{program}`: {error}")),
    }
}

type Chunk = (Stream, Vec<u8>);

fn watch(
    supervisor: &Supervisor,
    mut command: Command,
    wiring: Wiring,
    deadline: Option<Instant>,
    mut sink: impl FnMut(Stream, &[u8]),
) -> io::Result<Ending> {
    let chunks = connect(&mut command, wiring)?;
    let Some(mut child) = supervisor.spawn(&mut command)? else {
        return Ok(Ending::Prevented);
    };
    // The command holds our copies of the pipes' writing ends, which would keep the pipes open.
    drop(command);

    let mut timed_out = false;
    let status = loop {
        match chunks.recv_timeout(TICK) {
            Ok((stream, bytes)) => sink(stream, &bytes),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => thread::sleep(TICK),
        }
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if let Some(deadline) = deadline
            && let Some(overdue) = Instant::now().checked_duration_since(deadline)
        {
            timed_out = true;
            if overdue < GRACE {
                child.interrupt();
            } else {
                child.kill();
            }
        }
    };
    // The supervisor must not signal a process id that the system may now reuse.
    drop(child);

    drain(&chunks, sink);
    if timed_out {
        Ok(Ending::TimedOut)
    } else {
        Ok(Ending::Exited(status))
    }
}

/// Passes on what is still in the pipes of a child that has ended.
///
/// Time spent in `sink` does not count against [`LINGER`], so a slow reader of our own output loses
/// nothing.
fn drain(chunks: &Receiver<Chunk>, mut sink: impl FnMut(Stream, &[u8])) {
    let mut time_left = LINGER;
    while !time_left.is_zero() {
        let waiting_since = Instant::now();
        let Ok((stream, bytes)) = chunks.recv_timeout(time_left) else {
            break;
        };
        time_left = time_left.saturating_sub(waiting_since.elapsed());
        sink(stream, &bytes);
    }
}

fn connect(command: &mut Command, wiring: Wiring) -> io::Result<Receiver<Chunk>> {
    let (sender, chunks) = mpsc::sync_channel(CHUNKS);
    if wiring.inherits_input {
        command.stdin(Stdio::inherit());
    } else {
        command.stdin(Stdio::null());
    }
    match wiring.output {
        Output::Merged => {
            let pipe = pipe_to(Stream::Out, sender)?;
            command.stdout(pipe.try_clone()?).stderr(pipe);
        }
        Output::Apart {
            inherits_out,
            inherits_err,
        } => {
            if !inherits_out {
                command.stdout(pipe_to(Stream::Out, sender.clone())?);
            }
            if !inherits_err {
                command.stderr(pipe_to(Stream::Err, sender)?);
            }
        }
    }
    Ok(chunks)
}

fn pipe_to(stream: Stream, sender: SyncSender<Chunk>) -> io::Result<PipeWriter> {
    let (mut reader, writer) = io::pipe()?;
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            match reader.read(&mut buffer) {
                Ok(length @ 1..) => {
                    // Reading goes on when nobody listens, since a closed pipe would kill the writer.
                    sender.send((stream, buffer[..length].to_vec())).ok();
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => break,
            }
        }
    })?;
    Ok(writer)
}
